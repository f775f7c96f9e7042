/** Each game, played by hand through what makes it special. */

import {
  begin,
  button,
  click,
  drag,
  expect,
  holds,
  inspect,
  moves,
  option,
  play,
  square,
  test,
} from "./harness";

test("checkers: split, entangle and measure", async ({ page }) => {
  await begin(page, "checkers");
  await click(page, "c3 c3");
  await expect(square(page, "d4")).toHaveAccessibleName("d4, split target");
  await play(page, "d4 b4");
  await holds(page, "b4", "white man 50%");
  await drag(page, "b6", "a5");
  await expect(moves(page)).toHaveCount(2);
  await play(page, "g3 h4", "a5 c3");
  await square(page, "a5").hover();
  await expect(page.locator(".forecast")).toContainText("if it is found here: c3 0%, d4 100%");

  await click(page, "b2");
  await square(page, "b2").click();
  await click(page, "d2");
  await square(page, "b4").hover();
  await expect(page.locator(".forecast")).toContainText("Is Black's piece on c3?");
  await inspect(page, "checkers");
  await play(page, "b4");
  const story = page.getByRole("region", { name: "Measurement" });
  await expect(story).toContainText("sim returned");
  // The bitstring's ones are the squares that the outcome leaves occupied.
  const ones = await story.locator(".bitstring .one small").allTextContents();
  const outcome = (await moves(page).last().getAttribute("title"))!.split("@")[1];
  expect(ones.sort()).toEqual(outcome.split("+").sort());
  await holds(page, "a5", outcome === "c3" ? "" : "black man");
  await button(page, "Its circuit").click();
  await expect(button(page, "Back to the position")).toBeVisible();
  await inspect(page, "checkers-measured");
});

test("split chess: a merge's preview shows its interference", async ({ page }) => {
  await begin(page, "split-chess");
  await play(page, "Split b1 a3 c3", "e7 e5", "c3 e4", "a7 a6", "e4 c3", "Split g8 f6 h6");
  await button(page, "Merge").click();
  await click(page, "a3 c3");
  await square(page, "b5").hover();
  await expect(page.locator(".forecast li")).toHaveText([
    /a3.*0%was 50%/,
    /c3.*100%was 50%/,
    /^b50%/,
  ]);
  await inspect(page, "split-chess");
  await play(page, "b5");
  await holds(page, "c3", "white knight");
  await play(page, "f6 e4", "c3 e4");
  await holds(page, "e4", "white knight");
  await play(page, "h7 h6");
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText(
    "Is h6 unoccupied?",
  );
});

test("paired chess: a pair, a gathering and a capture", async ({ page }) => {
  await begin(page, "paired-chess");
  await play(page, "Pair g1 h3 g1 f3", "Pair e7 e5 d7 d5");
  await holds(page, "h3", "white knight 50%");
  await inspect(page, "paired-chess");
  await play(page, "Move h3 g5");
  await expect(moves(page).last()).toHaveAttribute("title", "Ng5");
  await play(page, "Pair d8 g5 a7 a6");
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText("Which half");
});

test("EigenChess: ghosts, a threat, a collapse and a resolution", async ({ page }) => {
  await begin(page, "eigen-chess", {
    fen: "4k3/8/8/4n3/8/5N2/8/R3K3 w",
    fen_b: "4k3/8/8/4N1n1/8/8/8/4K2R w",
  });
  await holds(page, "e5", "black knight on board A, white knight on board B");
  await expect(page.getByRole("img", { name: "Board A, with ghosts on a1, f3, e5" })).toBeVisible();
  await play(page, "Collapse f3 e5");
  await expect(square(page, "e5")).toHaveAccessibleName("e5, white knight, black knight displaced");
  await play(page, "e5 g5");
  await holds(page, "g5", "black knight");
  await play(page, "e8 d8", "Pair a1 a8 h1 h2");
  await holds(page, "d8", "black king, threat");
  await inspect(page, "eigen-chess");
});

test("cloud chess: clouds, cards and a turn of measurements", async ({ page }) => {
  await begin(page, "cloud-chess");
  await play(page, "e2 e4", "e7 e5");
  await expect(page.locator(".tally")).toContainText("Uncertain pieces13Bits22.6");
  await expect(page.locator(".piece-cards > li")).toHaveCount(13);
  await expect(square(page, "e5")).toHaveAccessibleName(/black pawn 59%/);
  await inspect(page, "cloud-chess");
  await button(page, /^queen d8/).hover();
  await expect(square(page, "e5")).not.toHaveAccessibleName(/pawn/);
  await page.getByLabel("Piece cards").uncheck();
  await expect(page.locator(".piece-cards")).toHaveCount(0);
  await play(page, "g1 f3");
  await expect(page.getByRole("region", { name: "Measurement" })).toContainText(
    "Where is Black's king from e8?",
  );
  await inspect(page, "cloud-chess-measured");
});

test("hidden chess: a link each, and the truth never reaches the player", async ({
  page,
  context,
}) => {
  const heard: string[] = [];
  page.on(
    "response",
    (response) =>
      response.url().includes("api/") &&
      response.text().then(
        (text) => heard.push(text),
        () => undefined,
      ),
  );
  await begin(page, "hidden-chess", { Black: "guest", fen: "r5k1/8/8/8/8/8/8/7K b" });
  const invitation = await page.getByLabel(/Invitation for Black/).inputValue();
  const guest = await context.newPage();
  await guest.goto(invitation);
  await button(guest, "Play Black").click();
  await expect(page.getByLabel(/Invitation/)).toHaveCount(0);
  await expect(square(guest, "a8")).toBeVisible();
  await play(guest, "a8 f8");
  await holds(guest, "f8", "black rook");
  await holds(page, "f8", "black rook 10%");
  await expect(page.locator(".arrows .maybe")).toHaveCount(10);
  await page.getByLabel("Animate hidden moves").selectOption("repeat");
  await page.reload();
  await expect
    .poll(() =>
      page.evaluate(
        () =>
          document.getAnimations().filter((own) => own.effect!.getTiming().iterations === Infinity)
            .length,
      ),
    )
    .toBe(10);
  await page.emulateMedia({ reducedMotion: "reduce" });
  await page.getByLabel("Animate hidden moves").selectOption("once");
  await expect.poll(() => page.evaluate(() => document.getAnimations().length)).toBe(0);
  await square(page, "f8").hover();
  await expect(page.locator(".square-card tbody tr")).toHaveText(["rook10%100%", "empty90%–"]);
  await inspect(page, "hidden-chess");

  await play(page, "h1 g1");
  await expect(moves(guest)).toHaveCount(2);
  await play(guest, "g8 g7");
  await expect(moves(page)).toHaveCount(3);
  await click(page, "g1");
  await square(page, "f1").hover();
  await expect(page.locator(".forecast")).toContainText("legal with chance 93%");
  await play(page, "f1");
  await expect(page.getByRole("status").first()).toBeVisible();
  await expect(page.locator(".now")).toContainText("from g1 to f1. It is refused");
  await holds(page, "f8", "black rook");
  await expect(button(page, "Save")).toBeDisabled();
  await button(page, "Previous move").click();
  await button(page, "Noise lab").click();
  await expect(page.getByText("Distance, raw")).toBeVisible();
  await button(page, "Share").click();
  await expect(page.getByLabel(/This position/)).toHaveCount(0);
  expect(heard.join()).toContain("g1f1");
  expect(heard.join()).not.toMatch(/a8f8|g8g7|5r2|5rk1/);
});

test("hidden chess: the prior editor, a deal and Stockfish", async ({ page }) => {
  await page.goto("#/new/hidden-chess");
  await option(page, "start").selectOption("double960");
  await button(page, /^king on the g-file/).click();
  await button(page, /^king on the g-file ×3/).click();
  await button(page, /^queen on the c-file/).click();
  await expect(option(page, "prior")).toHaveValue("Kg,Qc:3");
  await expect(button(page, "queen on the c-file ×3 37.5%")).toBeVisible();
  await inspect(page, "prior");
  await expect(page.getByLabel("Black", { exact: true })).toHaveValue("stockfish:0");
  await button(page, "Start").click();
  await button(page, "Play deal").click();
  await holds(page, "g8", "black king");
  await play(page, "e2 e4");
  await expect(moves(page)).toHaveText([/deal$/, /e2e4/, /\?/]);
  await inspect(page, "hidden-chess-960");
});

test("a promotion is chosen, and the keyboard can play it", async ({ page }) => {
  await begin(page, "split-chess", { fen: "7k/P7/8/8/8/8/8/K7 w" });
  await square(page, "a1").focus();
  for (const key of [...Array(6).fill("ArrowUp"), "Enter", "ArrowUp", "Enter"])
    await page.keyboard.press(key);
  await expect(page.locator(".under .primary")).toHaveText([/q$/, /r$/, /b$/, /n$/]);
  await button(page, "Play a7a8n").press("Enter");
  await expect(square(page, "a8")).toBeFocused();
  await holds(page, "a8", "white knight");
  await expect(page.locator(".now[role=status]")).toContainText("from a7 to a8 as a knight");
});

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 375, height: 740 },
    hasTouch: true,
    isMobile: true,
    colorScheme: "dark",
  });

  test("a finger previews a move, and then confirms it", async ({ page }) => {
    await begin(page, "checkers", { Black: "random" });
    await button(page, "Split").tap();
    for (const name of ["c3", "b4", "d4"]) await square(page, name).tap();
    await expect(page.locator(".forecast")).toContainText("b450%");
    await inspect(page, "touch");
    await button(page, "Play c3^b4d4").tap();
    await expect(moves(page)).toHaveCount(2);
  });
});
