/** Games of one's own, served by the Python package's command. */

import { resolve } from "node:path";

import { begin, button, click, expect, holds, inspect, moves, play, test } from "./harness";

test.beforeEach(async ({ server }) => {
  await server.kill();
  server.command = resolve("../.venv/package/bin/ketboard");
  await server.start("--game", "../examples/tic_tac_toe.py", "--game", "tests/marked_up.py");
});

test("tic-tac-toe is played by cells and buttons, with its circuit and noise lab", async ({
  page,
  server,
}) => {
  await page.goto("");
  await expect(page.locator(".cover .cell").first()).toBeVisible();
  await inspect(page, "own-home");
  await begin(page, "tic-tac-toe", { "Measure on": "noisy:ibm_fez" });
  await play(page, "b2 a1");
  await click(page, "c3");
  await button(page, "c3-b2").click();
  await holds(page, "b2", "X 50%, O 25%");
  await expect(page.locator(".panels")).toContainText("b2:O");
  await click(page, "b2");
  await expect(page.locator(".forecast")).toContainText("What is on b2?");
  await inspect(page, "own-game");
  await button(page, "Cancel").click();

  await button(page, "Noise lab").click();
  await expect(page.locator(".panels table")).toContainText("noisy:ibm_fez");
  await play(page, "b2 b2");
  await expect(moves(page).last()).toHaveAttribute("title", /^b2@/);

  // The page is left first, so that it makes no request of a server that is down.
  const address = page.url();
  await page.goto("about:blank");
  await server.kill();
  await server.start("--game", "../examples/tic_tac_toe.py");
  await page.goto(address);
  await expect(moves(page)).toHaveCount(3);
  const [review] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("link", { name: "Review" }).click(),
  ]);
  await expect(review.getByRole("heading", { level: 1 })).toHaveText(
    "A game of tic-tac-toe on noisy:ibm_fez",
  );
});

test("an author's text stays text, and a failure keeps the game", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  const tag = "<img src=x onerror=alert(1)>";
  await page.goto("");
  await page.locator(".cover", { hasText: "<script>alert(2)" }).getByRole("link").click();
  await page.getByLabel("Black", { exact: true }).selectOption("human");
  await button(page, "Start").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("<b>a/b?</b>");
  await button(page, "<u>split</u> it").click();
  await button(page, "fail").click();
  await expect(page.getByRole("alert")).toContainText(`ValueError: ${tag}`);
  await button(page, `${tag}, <i> 50%`).click();
  await expect(page.getByRole("status").first()).toContainText("The game is drawn.");
  await expect(page.locator("main")).toContainText(`What is on ${tag}?`);
  await expect(page.locator("main :is(img, h1 b, i, u, script)")).toHaveCount(0);
});

test("rules that fail while the computer thinks are reported", async ({ page }) => {
  await page.goto("");
  await page.locator(".cover", { hasText: "<script>alert(2)" }).getByRole("link").click();
  await button(page, "Start").click();
  await button(page, "<u>split</u> it").click();
  await expect(page.getByRole("alert")).toContainText("ValueError");
  await expect(page.getByRole("status").first()).toContainText("Black cannot move.");
  await button(page, "Undo").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
});
