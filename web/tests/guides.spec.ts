/** Learning each game from the page: its rules, and its scenario. */

import { begin, button, click, expect, holds, inspect, moves, play, square, test } from "./harness";

const guideOf = (page) => page.getByRole("region", { name: "Guide" });

async function open(page, title: string) {
  await page.goto("");
  await button(page, new RegExp(`^${title}`)).click();
  await expect(guideOf(page)).toBeVisible();
}

/** Makes a move by hand, and waits for Black's reply. */
async function round(page, gesture: string) {
  const count = await moves(page).count();
  await play(page, gesture);
  await expect(moves(page)).toHaveCount(count + 2);
}

test("every game has its rules, with boards, on the first page, in the dialog and at the board", async ({
  page,
}) => {
  await page.goto("");
  const buttons = button(page, /^How to play/);
  await expect(buttons).toHaveCount(6);
  for (const opener of await buttons.all()) {
    await opener.click();
    const rules = page.getByRole("dialog");
    await expect(rules).toContainText("win");
    await expect(rules).not.toContainText(/ketboard show|\*\*|\.md/);
    await expect(rules.locator(".picture").first()).toBeVisible();
    for (const board of await rules.locator(".picture").all())
      await expect(board.locator(".piece").first()).toBeAttached();
    await button(page, "Close").click();
  }
  await page.goto("#/new/eigen-chess");
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /^How to play/ })
    .click();
  await expect(page.getByText("Two chess boards, A and B")).toBeVisible();
  await inspect(page, "rules");
  await page.keyboard.press("Escape");
  await begin(page, "eigen-chess");
  await button(page, /^How to play/).click();
  await expect(page.getByText("Two chess boards, A and B")).toBeVisible();
});

for (const [title, gestures, ending] of [
  ["A piece in two places", ["Split c3 d4 b4", "d4 f6"], /finds White's piece on (b4|d4)\./],
  [
    "A capture that may have happened",
    ["Split c3 b4 d4", "e1 d2"],
    /finds Black's piece on c3|on d4 and Black's piece on a5/,
  ],
  [
    "Two halves make a whole",
    ["Split b1 c3 a3", "Merge c3 a3 b1", "Split b1 c3 a3", "c3 e4", "e4 c3", "Merge c3 a3 b1"],
    /Nothing arrives on b1. It is now on a3 for certain/,
  ],
  [
    "Two moves, and only one happens",
    ["Pair g1 f3 e2 e4", "Pair e4 d5 a2 a3"],
    /measurement picks the pawn from (e4|a2)/,
  ],
  [
    "One knight on two boards",
    ["Pair g1 f3 g1 h3", "Pair f3 h4 h3 g5", "Collapse g5 h4"],
    /is whole on h4/,
  ],
  ["Looking into a cloud", ["b1 d1", "d1 d8"], /Found: the king on/],
  ["Hidden is not quantum", ["d5 e5", "e5 b5"], /from e5 to b5.* it was there all along/],
] as const) {
  test(`the scenario: ${title}`, async ({ page }) => {
    await open(page, title);
    for (const gesture of gestures.slice(0, -1)) await round(page, gesture);
    await play(page, gestures.at(-1));
    await expect(guideOf(page)).toContainText(ending);
    await expect(guideOf(page).getByRole("link")).toBeVisible();
    await inspect(page, `scenario-${title.split(" ")[1]}`);
  });
}

test("the guide can play for you, shows phases, and replies again after an undo", async ({
  page,
}) => {
  await open(page, "Two halves make a whole");
  await guideOf(page).getByRole("button").dblclick();
  await expect(moves(page)).toHaveCount(2);
  await holds(page, "a3", "white knight 50% at 0°");
  await button(page, "Undo").click();
  await expect(moves(page)).toHaveCount(0);
  await round(page, "Split b1 a3 c3");

  await open(page, "A piece in two places");
  await round(page, "Split c3 b4 d4");
  await expect(guideOf(page)).toContainText("Click d4, and point at f6");
  await click(page, "d4");
  await square(page, "f6").hover();
  await expect(page.locator(".forecast")).toContainText("Is White's piece on d4?");
});
