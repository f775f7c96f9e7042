/** What players meet: words for what happened, offers and endings, loading, slips of the hand, and phones. */

import {
  begin,
  button,
  click,
  downloaded,
  expect,
  holds,
  inspect,
  moves,
  option,
  play,
  square,
  test,
} from "./harness";

const GHOSTS = { fen: "4k3/8/8/4n3/8/5N2/8/R3K3 w", fen_b: "4k3/8/8/4N1n1/8/8/8/4K2R w" };
const prompt = (page) => page.locator(".under [role=status]");
const load = (page, text: string) =>
  page
    .getByLabel("Load a game")
    .setInputFiles({ name: "game", mimeType: "text/plain", buffer: Buffer.from(text) });

async function invite(page, game: string, settings = {}) {
  await begin(page, game, { Black: "guest", ...settings });
  const invitation = await page.getByLabel(/Invitation for Black/).inputValue();
  const guest = await page.context().newPage();
  await guest.goto(invitation);
  await button(guest, "Play Black").click();
  await expect(square(guest, "a1")).toBeVisible();
  return { guest, invitation };
}

test("moves are told in words, now and when stepping back, and a piece says why it cannot move", async ({
  page,
}) => {
  await begin(page, "checkers");
  await click(page, "a1");
  await expect(prompt(page)).toContainText("Every square that it could step to is occupied");
  await click(page, "b6");
  await expect(prompt(page)).toContainText("That piece is Black's.");
  await play(page, "Split c3 b4 d4");
  await expect(moves(page)).toHaveText([/White's piece splits from c3 to b4 and d4\. c3\^b4d4$/]);
  await play(page, "f6 e5");
  await expect(prompt(page)).toContainText("A jump is compulsory.");
  await expect(page.locator(".square.bound")).toHaveAttribute("data-square", "d4");
  await click(page, "g3");
  await expect(prompt(page)).toContainText("g3 cannot move now. A jump is compulsory.");
  await button(page, "Previous move").click();
  await expect(page.getByText("The board is at move 1")).toContainText("splits from c3");

  await begin(page, "paired-chess", { fen: "4k3/8/8/8/8/8/8/R3K3 w" });
  await play(page, "Pair a1 a8 a1 b1");
  await expect(page.locator(".now")).toContainText("Black is in check with chance 50%");
  await holds(page, "e8", "black king, check");
});

test("an undo can be withdrawn, declined or allowed, and a draw agreed", async ({
  page,
  expectedErrors,
}) => {
  const { guest, invitation } = await invite(page, "checkers");
  await expect(button(page, "Ask to undo")).toBeDisabled();
  await play(page, "c3 d4");
  await expect(moves(guest)).toHaveCount(1);
  await expect(button(guest, "Ask to undo")).toBeDisabled();
  await play(guest, "h6 g5");
  await expect(moves(page)).toHaveCount(2);
  await play(page, "a3 b4");
  for (const [seat, answer] of [
    [page, "Withdraw"],
    [guest, "Decline"],
  ]) {
    await button(page, "Ask to undo").click();
    await expect(guest.getByText("White asks to take a move back")).toBeVisible();
    await button(seat, answer).click();
    await expect(guest.getByText("White asks")).toHaveCount(0);
  }
  await button(page, "Ask to undo").click();
  await inspect(guest, "offer");
  await button(guest, "Allow undo").dblclick({ delay: 60 });
  await expect(moves(page)).toHaveCount(2);
  await button(page, "Offer a draw").click();
  await expect(page.getByText("You have offered a draw")).toBeVisible();
  await play(page, "g3 h4");
  await button(guest, "Accept the draw").click();
  await expect(page.locator(".now")).toContainText("drawn: the players agreed to a draw");
  await expect(page.locator(".square.live")).toHaveCount(0);

  expectedErrors.push(/status of 404/);
  await guest.goto(invitation);
  await expect(guest.getByRole("alert")).toContainText("This invitation has been used");
});

test("a resignation ends a hidden game, shows its board, and survives a restart", async ({
  page,
  server,
  expectedErrors,
}) => {
  const { guest } = await invite(page, "hidden-chess", { fen: "r5k1/8/8/8/8/8/8/N6K b" });
  await play(guest, "a8 a1");
  await expect(guest.locator(".tally").getByRole("img").first()).toHaveAccessibleName("knight");
  await expect(guest.locator(".tally")).toContainText("Lead+5");
  await expect(page.locator(".tally")).toContainText("Lead−5");
  await play(page, "h1 h2");
  await expect(moves(page).first()).toContainText("out of sight. White's knight on a1 is taken");
  await button(page, "Resign").dblclick();
  await expect(page.locator(".now")).not.toContainText("wins");
  await button(page, "Yes, resign").click();
  await expect(guest.locator(".now")).toContainText("Black wins: White resigned");
  await expect(moves(page).first()).toContainText("Black's rook moves from a8 to a1");
  await expect(page.locator(".tally")).not.toContainText("Uncertain");
  expectedErrors.push(/ERR_(CONNECTION|EMPTY|SOCKET)/);
  await server.kill();
  await server.start();
  await page.reload();
  await expect(page.locator(".now")).toContainText("White resigned");
});

test("your games have a date and an opponent, and can be removed", async ({ page }) => {
  await begin(page, "checkers", { Black: "guest" });
  await play(page, "c3 d4");
  await page.getByRole("link", { name: "Play" }).click();
  const list = page.locator(".recent li");
  await expect(list).toHaveText([/as White against a guest.*20\d\d.*after 1 moveRemove/]);
  await button(page, /^Remove/).click();
  await expect(list).toHaveCount(0);
  await button(page, "Put it back").click();
  await expect(list).toHaveCount(1);
});

test("a saved game keeps its seats, mode and backend, and a link gives the side to move", async ({
  page,
}) => {
  const settings = { White: "random", "Measure on": "noisy:ibm_fez", "Compile mode": "compact" };
  await begin(page, "checkers", settings);
  await expect(moves(page)).toHaveCount(1);
  const saved = await downloaded(page, "Save");
  await button(page, "Share").click();
  const link = await page.getByLabel(/This position/).inputValue();
  await page.goto("#/new/checkers");
  await button(page, "Restore defaults").click();
  await load(page, saved);
  await expect(page.getByRole("dialog")).toContainText("after 1 move, with Black to move");
  for (const [label, value] of Object.entries({ ...settings, Black: "human" }))
    await expect(page.getByRole("dialog").getByLabel(label, { exact: true })).toHaveValue(value);
  await page.goto(link);
  await button(page, "Start").click();
  await expect(page.locator(".now")).toContainText("Your move");
  await expect(page.locator(".standing")).toContainText("White: Search · Black: you");
  await expect(moves(page)).toHaveCount(1);
});

test("pasted moves take the dialog's options, and a missing outcome is explained", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.goto("#/new/checkers");
  await button(page, "Paste moves").click();
  const text = page.getByLabel(/^Moves, PGN/);
  await text.fill("c3^b4d4 f6-e5 d4xf6");
  await expect(page.getByRole("alert")).toContainText("as in d4xf6@b4 or d4xf6@d4");
  await expect(page.getByRole("alert").locator("samp")).toHaveCSS("font-family", /monospace/);
  await expect(button(page, "Start")).toBeDisabled();
  await inspect(page, "pasted");
  await option(page, "level").selectOption("0");
  await expect(page.getByRole("alert")).toContainText("splits need level 1");
  await text.fill("1. 11-15 22-18");
  await expect(page.getByRole("dialog")).toContainText("after 2 moves");
  await page.getByLabel("Black", { exact: true }).selectOption("human");
  await button(page, "Start").click();
  await expect(moves(page)).toHaveCount(2);
  expect(JSON.parse(await downloaded(page, "Save")).options.level).toBe("0");
});

test("the dialog names its options, keeps to the server's limits, and drops a prior that has no editor", async ({
  page,
}) => {
  await page.goto("#/new/split-chess");
  await expect(page.locator("[data-option=terms]")).toHaveText(/^Most terms.*1 to 4096$/);
  await page.goto("#/new/hidden-chess");
  await option(page, "start").selectOption("double960");
  await button(page, /^king on the g-file/).click();
  await option(page, "start").selectOption("standard");
  await button(page, "Start").click();
  await expect(square(page, "a1")).toBeVisible();
});

test("Escape drops half a pair, and a chosen tool plays no other kind of move", async ({
  page,
}) => {
  await begin(page, "paired-chess");
  await button(page, "Pair").click();
  await click(page, "e2 e4");
  await page.keyboard.press("Escape");
  await play(page, "d2 d4");
  await expect(moves(page)).toHaveAttribute("title", "d2d4");

  await begin(page, "eigen-chess");
  await play(page, "Pair g1 f3 g1 h3", "e7 e5");
  await button(page, "Pair").click();
  await click(page, "h3");
  await expect(prompt(page)).toContainText("Choose board A's move first");
  await click(page, "f3 h4");
  await expect(prompt(page)).toContainText("a piece to move on board B");
  await click(page, "h3");
  await square(page, "g5").hover();
  await expect(page.locator(".forecast li").first()).toBeVisible();
  await expect(page.locator(".board .badge")).toHaveCount(0);
  await expect(moves(page)).toHaveCount(2);
});

test("saving a ghost is told from forfeiting it, and two promotions are chosen in turn", async ({
  page,
}) => {
  await begin(page, "eigen-chess", GHOSTS);
  await play(page, "Collapse f3 e5");
  await expect(page.locator(".under .primary")).toHaveText([
    "Save it on g5",
    "Forfeit it and the ghost on g5",
  ]);
  await inspect(page, "displaced");
  await button(page, /^Forfeit/).click();
  await expect(page.locator(".now")).toContainText("Black's knight is forfeited");

  await begin(page, "paired-chess", { fen: "8/P1P4k/8/8/8/8/8/K7 w" });
  await button(page, "Pair").click();
  await click(page, "a7 a8 c7 c8");
  await expect(page.locator(".under .primary")).toHaveCount(4);
  await button(page, "A rook on a8").click();
  await expect(page.locator(".under .primary")).toHaveCount(4);
  await button(page, "Play a7a8r+c7c8n").click();
  await holds(page, "c8", "white knight 50%");
});

test("a double click starts one game, deals once and takes back one move", async ({
  page,
  expectedErrors,
}) => {
  const sent = [];
  page.on(
    "request",
    (own) =>
      own.method() === "POST" && own.url().includes("api/games") && sent.push(own.postData()),
  );
  await page.goto("#/new/cloud-chess");
  await option(page, "start").selectOption("960");
  await page.getByLabel("Black", { exact: true }).selectOption("human");
  await button(page, "Start").dblclick();
  await expect(button(page, "Undo")).toBeDisabled();
  await button(page, "Play deal").dblclick();
  await expect(moves(page)).toHaveCount(1);
  expect(sent).toHaveLength(2);
  await button(page, /^and 95\d more/).click();
  await expect(page.locator(".measurements .outcomes code")).toHaveCount(960);

  await play(page, "e2 e3", "e7 e6");
  await button(page, "Undo").dblclick({ delay: 80 });
  await expect(moves(page)).toHaveCount(2);
  // The same press from a second tab, which has not yet heard of the first.
  expectedErrors.push(/status of 400/);
  const again = await page.request.post(`api/games/${page.url().split("/").at(-1)}`, {
    data: JSON.parse(sent.at(-1)),
  });
  expect(await again.text()).toContain("nothing more is taken back");
  await expect(moves(page)).toHaveCount(2);
});

test("a watcher who was away sees the new bitstring, and an error goes once it is not true", async ({
  page,
  context,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  await begin(page, "checkers");
  await play(page, "Split c3 b4 d4", "f6 e5", "d4 f6");
  const first = await moves(page).last().getAttribute("title");
  await button(page, "Share").click();
  const watcher = await context.newPage();
  await watcher.goto(await page.getByLabel(/Watch only/).inputValue());
  await button(page, "Close").click();
  await expect(watcher.locator(".decoding")).toContainText("sim returned");
  await watcher.route("**/api/**", (route) => route.abort());
  const game = `api/games/${page.url().split("/").at(-1)}`;
  const act = async (data) => (await page.request.post(game, { data })).json();
  await act({ action: "measure", backend: "noisy:ibm_fez", mode: "faithful" });
  await expect(watcher.getByRole("alert").first()).toContainText("cannot be reached");
  do {
    await act({ action: "undo" });
    await expect(moves(page)).toHaveCount(2);
    await act({ action: "play", move: "d4xf6", at: 2 });
    await expect(moves(page)).toHaveCount(3);
  } while ((await moves(page).last().getAttribute("title")) !== first);
  await watcher.unrouteAll();
  await expect(watcher.locator(".decoding")).toContainText("noisy:ibm_fez returned");

  await page.route(`**/${game}`, (route) => route.abort(), { times: 1 });
  await button(page, "Undo").click();
  await expect(page.locator(".standing .problem")).toContainText("cannot be reached");
  await expect(page.locator(".standing .problem")).toHaveCount(0);
});

test("odds add up, and a move keeps its case", async ({ page }) => {
  await begin(page, "paired-chess", { fen: "4k3/8/8/8/8/3p4/8/R3KB2 w" });
  await play(page, "Pair f1 d3 a1 a2");
  await expect(page.locator(".measurements")).toContainText("f1d3 is played");
  await begin(page, "split-chess", { fen: "7k/8/8/8/8/8/8/R3K3 w" });
  await play(page, "Split a1 a2 b1", "h8 g8", "Split a2 a3 c2", "g8 h8", "Split a3 a4 d3");
  await expect(square(page, "a4").locator(".chance")).toHaveText("12.5%");
});

for (const [name, viewport] of Object.entries({
  upright: { width: 375, height: 667 },
  sideways: { width: 667, height: 375 },
})) {
  test.describe(`on a phone, ${name}`, () => {
    test.use({ viewport, hasTouch: true, isMobile: true });

    test("a tap shows entanglement, and the board and the measurement fit the screen", async ({
      page,
    }) => {
      await page.goto("#/new/checkers?o.fen=W:Wc3,e1,g3:Ba5,h8&moves=c3^b4d4+a5xc3+e1-d2");
      await page.getByLabel("White", { exact: true }).selectOption("human");
      await button(page, "Start").tap();
      await square(page, "c3").tap();
      await expect(page.locator(".forecast")).toContainText("Entangled with it");
      await square(page, "e1").tap();
      await button(page, "Play c3xe1").tap();
      await expect(page.locator(".measurements summary")).toBeInViewport({ ratio: 1 });
      await expect(page.locator(".table .board")).toBeInViewport({ ratio: 1 });
      expect(await page.evaluate(() => scrollY)).toBe(0);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
      await button(page, "Previous move").tap();
      const size = await page
        .locator(".chance")
        .first()
        .evaluate((own) => getComputedStyle(own).fontSize);
      expect(parseFloat(size)).toBeGreaterThanOrEqual(11);
      for (const own of [button(page, "Next move"), moves(page).first(), button(page, "Undo")])
        expect((await own.boundingBox()).height).toBeGreaterThanOrEqual(44);
    });
  });
}
