/** What surrounds a game: its history, links, files, circuits and noise lab. */

import { execFileSync } from "node:child_process";

import {
  begin,
  button,
  click,
  downloaded,
  expect,
  holds,
  inspect,
  KETBOARD,
  moves,
  option,
  play,
  square,
  test,
} from "./harness";

const file = (name: string, buffer: Buffer) => ({ name, mimeType: "text/plain", buffer });

test("the dialog remembers its settings, and restores the defaults", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.goto("");
  await expect(page.locator(".cover .piece").last()).toBeVisible();
  await inspect(page, "home");
  await page.getByRole("link", { name: /Quantum checkers/ }).click();
  await option(page, "size").fill("99");
  await button(page, "Start").click();
  await expect(page.getByRole("alert")).toContainText("from 4 to 16");
  await inspect(page, "dialog");
  await begin(page, "checkers", { size: "16", level: "1" });
  await expect(page.locator("[data-square]")).toHaveCount(256);
  await page.getByRole("link", { name: "New" }).click();
  await button(page, "Close").click();
  await expect(page.locator("[data-square]")).toHaveCount(256);
  await page.getByRole("link", { name: "New" }).click();
  await page.reload();
  await expect(option(page, "size")).toHaveValue("16");
  await button(page, "Restore defaults").click();
  await expect(option(page, "size")).toHaveValue("");
  await expect(option(page, "level")).toHaveValue("3");
});

test("a reload and a restart lose nothing, and a watcher follows", async ({
  page,
  context,
  server,
  expectedErrors,
}) => {
  await begin(page, "checkers");
  await play(page, "Split c3 b4 d4");
  await button(page, "Share").click();
  const watcher = await context.newPage();
  await watcher.goto(await page.getByLabel(/Watch only/).inputValue());
  await holds(watcher, "d4", "white man 50%");
  await expect(watcher.locator(".square.live")).toHaveCount(0);
  await page.reload();
  await holds(page, "d4", "white man 50%");

  expectedErrors.push(/ERR_(CONNECTION|EMPTY|SOCKET)/);
  await server.kill();
  await expect(page.getByRole("alert").first()).toContainText("cannot be reached");
  await server.start();
  await expect(page.locator(".standing .problem")).toHaveCount(0);
  await play(page, "f6 g5");
  await holds(watcher, "g5", "black man");
  await page.getByRole("link", { name: "Play" }).click();
  await expect(page.locator(".recent")).toContainText("after 2 moves");
});

test("step, undo, hint, flip, save, load and link", async ({ page }) => {
  await begin(page, "checkers", { Black: "search:20ms" });
  await play(page, "Split c3 b4 d4");
  await expect(moves(page)).toHaveCount(2);
  await button(page, "First position").click();
  await holds(page, "c3", "white man");
  await page.keyboard.press("ArrowRight");
  await holds(page, "b4", "white man 50%");
  await button(page, "Back to the game").click();
  await button(page, "Hint").click();
  await expect(page.locator(".arrows .hint").first()).toBeVisible();
  await button(page, "Flip").click();
  await expect(page.locator("[data-square]").first()).toHaveAttribute("data-square", "h1");
  const saved = await downloaded(page, "Save");
  const played = await moves(page).allTextContents();
  const shown = JSON.parse(
    String(execFileSync(KETBOARD, ["show", "--file", "-", "--json"], { input: saved })),
  );
  expect(shown.squares.b4).toBeCloseTo(0.5);
  await button(page, "Share").click();
  const link = await page.getByLabel(/This position/).inputValue();
  await inspect(page, "share");
  await button(page, "Close").click();
  await button(page, "Undo").click();
  await holds(page, "c3", "white man");
  await expect(moves(page)).toHaveCount(0);

  await page.goto(link);
  await button(page, "Start").click();
  await expect(moves(page)).toHaveText(played);
  // Another game's dialog takes it too, and in Windows's encoding.
  await page.goto("#/new/split-chess");
  await page
    .getByLabel("Load a game")
    .setInputFiles(file("game.json", Buffer.from(`\ufeff${saved}`, "utf16le")));
  await expect(page.getByRole("dialog")).toContainText("after 2 moves");
  await button(page, "Start").click();
  await expect(moves(page)).toHaveText(played);
});

test("markup in a loaded record stays text", async ({ page, expectedErrors }) => {
  expectedErrors.push(/status of 400/);
  const markup = "<img src=x onerror=alert(1)>";
  const measurements = [
    { move: 3, outcome: "b4", backend: markup, job: "<b>7</b>", bitstring: "01" },
  ];
  const record = {
    format: 1,
    game: "checkers",
    moves: ["c3^b4d4", "f6-e5", "d4xf6@b4"],
    measurements,
    backend: "ibm:ibm_fez",
    agents: { black: "cmd:false" },
  };
  await page.goto("#/new/checkers");
  await page
    .getByLabel("Load a game")
    .setInputFiles(file("<i>bad", Buffer.from(JSON.stringify({ ...record, game: markup }))));
  await expect(page.getByRole("alert")).toContainText(
    `Cannot read <i>bad. There is no game \`${markup}`,
  );
  await page
    .getByLabel("Load a game")
    .setInputFiles(file("game.json", Buffer.from(JSON.stringify(record))));
  await page.getByLabel("Black").selectOption("human");
  await expect(page.getByRole("dialog")).toContainText("after 3 moves");
  await button(page, "Start").click();
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText(
    `${markup} (job <b>7</b>) returned`,
  );
  await expect(page.locator("main img, main i")).toHaveCount(0);
  await expect(page.getByRole("region", { name: "Game" })).toContainText("on sim");
});

test("a move, a square and a gate light each other, and gates are stepped through", async ({
  page,
}) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await begin(page, "checkers");
  await play(page, "Split c3 b4 d4", "h6 g5", "b4 a5");
  const gates = page.locator(".diagram .item");
  const amplitudes = page.locator(".amplitudes tbody tr");
  await expect(amplitudes).toHaveText([/d4 \(1−i\)\/250%/, /a5 −\(1−i\)\/250%/]);
  await moves(page).nth(2).hover();
  await expect(page.locator(".diagram .item.lit")).toHaveText(["iSWAPiSWAP"]);
  await expect(page.locator(".square.lit")).toHaveCount(2);
  await square(page, "d4").hover();
  await expect(page.locator(".moves .lit")).toHaveText([/c3\^b4d4/]);
  await expect(page.locator(".diagram li.lit")).toHaveText(["d4"]);
  await gates.filter({ hasText: "√iSWAP" }).hover();
  await expect(page.locator(".moves .lit")).toHaveText([/c3\^b4d4/]);
  await expect(square(page, "b4")).toHaveClass(/lit/);
  await gates.filter({ hasText: "T†" }).click();
  await expect(amplitudes).toHaveText([/\|0001⟩c3 \(1−i\)\/√2100%/]);
  await button(page, "Next gate").click();
  await expect(amplitudes).toHaveText([/d4 \(1−i\)\/√2100%/]);
  await page.getByLabel("Phases").check();
  await holds(page, "a5", "white man 50% at 135°");
  await inspect(page, "circuit-dark");

  await button(page, "Device").click();
  await page.getByLabel("Device", { exact: true }).selectOption("ibm_fez");
  await expect(page.locator(".circuit")).toContainText("free of error");
  const printed = execFileSync(KETBOARD, [
    "circuit",
    "checkers",
    "c3^b4d4",
    "h6-g5",
    "b4-a5",
    "--device",
    "ibm_fez",
    "--json",
  ]);
  expect(await downloaded(page, "Download")).toBe(JSON.parse(String(printed)).circuits[0].qasm);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(page, "Copy OpenQASM").click();
  await expect(button(page, "Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain("OPENQASM 3");
});

test("the noise slider raises the share of invalid shots", async ({ page }) => {
  await begin(page, "checkers", { "Measure on": "noisy:ibm_fez" });
  await play(page, "Split c3 b4 d4", "f6 e5");
  await button(page, "Noise lab").click();
  const invalid = async (name: string) =>
    parseFloat(await page.getByRole("row", { name }).getByRole("cell").first().innerText());
  await page.getByLabel(/Simulated noise/).fill("0");
  expect([await invalid("scale=0"), await invalid("#1 sim")]).toEqual([0, 0]);
  await page.getByLabel(/Simulated noise/).fill("10");
  expect(await invalid("scale=10")).toBeGreaterThan(0.04);
  await inspect(page, "lab");
  expect(await downloaded(page, "Download the full report")).toContain(
    "checkers after c3^b4d4 f6-e5",
  );
  await play(page, "d4 f6");
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText(
    "noisy:ibm_fez returned",
  );
});

test("a game whose backend has no shot waits, and can go to another", async ({ page, server }) => {
  await server.kill();
  execFileSync(
    KETBOARD,
    ["bank", "fill", "checkers", "-o", "size=4", "--backend", "noisy:ibm_fez", "--circuits", "1"],
    { env: { KETBOARD_HOME: server.home }, stdio: "ignore" },
  );
  await server.start("--backend", "bank:noisy:ibm_fez");
  await begin(page, "eigen-chess", { "Measure on": "bank:noisy:ibm_fez", collapse: "measure" });
  await play(page, "Pair g1 f3 g1 h3", "e7 e5");
  await button(page, "Collapse").click();
  await click(page, "h3 f3");
  await expect(page.getByRole("region", { name: "Job" })).toContainText("no valid shot");
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText("Not decided yet");
  await inspect(page, "stuck");
  await button(page, "Measure there").click();
  await expect(moves(page).last()).toHaveText(/f3=h3@[fh]3/);
});

test("an experiment in a queue survives another tab and a reload, and can be left", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 409/);
  // This stands in for a provider's queue; tests/python has the server's side.
  let runs = 0;
  let hasLeft = false;
  const queued = { json: { task: "1", status: "place 4 in the queue" } };
  await page.route("**/run", (route) => (runs++, route.fulfill(queued)));
  await page.route("**/tasks/1", async (route) => {
    hasLeft ||= route.request().method() === "DELETE";
    await new Promise((done) => setTimeout(done, 100));
    await route.fulfill(hasLeft ? { status: 409, body: "you have left the queue" } : queued);
  });
  await page.goto("#/lessons/bb84");
  await button(page, "Step 2").click();
  await button(page, "Run").click();
  await expect(page.getByText("place 4 in the queue")).toBeVisible();
  await button(page, "Step 1").click();
  await page.reload();
  await button(page, "Step 2").click();
  await button(page, "Leave the queue").click();
  await expect(page.getByRole("alert")).toHaveText("You have left the queue");
  expect(runs).toBe(1);
});
