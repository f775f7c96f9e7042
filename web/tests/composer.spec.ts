/** Circuits built by hand, and drawings that can be read. */

import type { Locator, Page } from "@playwright/test";

import { begin, button, expect, inspect, play, test } from "./harness";

const cell = (page: Page, name: string | RegExp) => page.getByRole("button", { name });
const gate = (page: Page, name: string) =>
  page.getByRole("group", { name: "Gates" }).getByLabel(name, { exact: true });
const editor = (page: Page) => page.getByLabel("Your OpenQASM");
const settled = (page: Page) =>
  expect(page.locator(".composer")).toHaveAttribute("aria-busy", "false");
const amplitudes = (page: Page) => page.locator(".composer .amplitudes tbody tr");

async function drag(page: Page, from: Locator, to: Locator) {
  await settled(page);
  await from.hover();
  await page.mouse.down();
  await to.hover();
  await page.mouse.up();
}

/** Picks a gate, and then its wires in the last column, all by the keyboard. */
async function type(page: Page, name: string, ...wires: number[]) {
  await settled(page);
  await gate(page, name).press("Enter");
  await page.locator('.place[tabindex="0"]').focus();
  for (const wire of wires) {
    for (const key of "Right Right Right Right Up Up".split(" "))
      await page.keyboard.press(`Arrow${key}`);
    for (let row = 0; row < wire; row++) await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
  }
}

async function step(page: Page, lesson: string, number: number) {
  await page.goto(`#/lessons/${lesson}?seed=0`);
  await button(page, `Step ${number}`).click();
}

async function passes(page: Page) {
  await button(page, "Check").click();
  await expect(page.locator(".verdict.right")).toBeVisible();
}

test("a split is built by dragging, and the text and the state follow", async ({ page }) => {
  await step(page, "circuit", 2);
  await drag(page, gate(page, "T†"), cell(page, "c3, at the end"));
  await drag(page, gate(page, "√iSWAP"), cell(page, "b4, at the end"));
  await drag(page, gate(page, "SWAP"), cell(page, "c3, gate 2"));
  await drag(page, cell(page, "b4, gate 2, SWAP"), cell(page, "d4, gate 2"));
  await expect(editor(page)).toHaveValue(/\ntdg c3;\nswap c3, d4;\nsqrt_iswap b4, d4;\n$/);
  await expect(amplitudes(page)).toHaveText([/b4.*\(1\+i\)\/2.*50%/, /d4.*\(1−i\)\/2.*50%/]);
  await expect(page.getByRole("img", { name: "Board: b4 50%, d4 50%" })).toBeVisible();
  await passes(page);
  await inspect(page, "composer-split");

  // Gates change places, and one that is dragged away goes.
  await drag(page, cell(page, "c3, gate 1, T†"), cell(page, "d4, at the end"));
  await expect(editor(page)).toHaveValue(/\nswap c3, d4;\nsqrt_iswap b4, d4;\ntdg d4;\n$/);
  await expect(page.locator(".verdict")).toHaveCount(0);
  await drag(page, cell(page, "d4, gate 3, T†"), gate(page, "H"));
  await expect(editor(page)).toHaveValue(/\nsqrt_iswap b4, d4;\n$/);
});

test("a split and a capture are built by the keyboard", async ({ page }) => {
  await step(page, "circuit", 2);
  await type(page, "T†", 0);
  await type(page, "SWAP", 0, 2);
  await type(page, "√iSWAP", 1, 2);
  await passes(page);
  await button(page, "Next step").click();
  await type(page, "CCX", 0, 1, 2);
  await type(page, "CX", 2, 1);
  await type(page, "CX", 2, 0);
  await type(page, "S", 1);
  await settled(page);
  await page.keyboard.press("Delete");
  await expect(editor(page)).toHaveValue(/cx c3, a5;\n$/);
  await type(page, "S", 2);
  await expect(amplitudes(page)).toHaveText([/\|100⟩c3 i100%/]);
  await passes(page);
});

test("a capture and a slide are built by dragging gates and controls", async ({ page }) => {
  await step(page, "slide", 4);
  await drag(page, gate(page, "SWAP"), cell(page, "a4, at the end"));
  await drag(page, gate(page, "iSWAP"), cell(page, "a1, at the end"));
  await expect(amplitudes(page)).toHaveText([/a4, taken i100%/]);
  await button(page, "a4 starts occupied").click();
  await expect(amplitudes(page)).toHaveText([/\|010⟩a4 i100%/]);
  await passes(page);
  await button(page, "Step 2").click();
  await expect(page.locator(".prose math")).toBeVisible();
  await drag(page, gate(page, "iSWAP"), cell(page, "a1, at the end"));
  await drag(page, gate(page, "Control on 0"), cell(page, "a4, gate 1"));
  await expect(editor(page)).toHaveValue(/negctrl @ iswap a4, a1, a6;/);
  await passes(page);
});

test("a finger drags gates too", async ({ browser, server }) => {
  const context = await browser.newContext({
    hasTouch: true,
    isMobile: true,
    viewport: { width: 375, height: 740 },
  });
  const page = await context.newPage();
  await page.goto(`${server.url}#/composer`);
  await settled(page);
  await gate(page, "SWAP").scrollIntoViewIfNeeded();
  const middle = async (locator: Locator) => {
    const { x, y, width, height } = (await locator.boundingBox())!;
    return [{ x: x + width / 2, y: y + height / 2 }];
  };
  const [from, to] = [
    await middle(gate(page, "√iSWAP")),
    await middle(cell(page, "c3, at the end")),
  ];
  const screen = await context.newCDPSession(page);
  await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: from });
  await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: to });
  // A finger that lifts at speed is a fling, and the browser takes the next tap as its end.
  await page.waitForTimeout(300);
  await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  await expect(editor(page)).toHaveValue(/gate sqrt_iswap[^]*sqrt_iswap c3, b4;/);
  await settled(page);
  await gate(page, "iSWAP").tap();
  await cell(page, "c3, at the end").tap();
  await cell(page, "d4, at the end").tap();
  await expect(amplitudes(page)).toHaveText([/b4 i\/√2/, /d4 i\/√2/]);
  await context.close();
});

test("the sandbox follows its text, opens a move's circuit and runs it", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/400/);
  await page.goto("#/composer");
  const first = await editor(page).inputValue();
  await editor(page).fill(`${first}// é😀\np(pi/2) c3; h b4;`);
  await cell(page, "c3, gate 2, P(π/2)").click();
  await expect(amplitudes(page)).toHaveText([/c3 i100%/]);
  await page.getByLabel("Angle").fill("pi");
  await page.getByLabel("Angle").press("Enter");
  await expect(editor(page)).toHaveValue(/😀\np\(pi\) c3; h b4;$/);
  await editor(page).fill(`${first}swop c3, b4;`);
  await expect(page.getByText(/Line 8: the gate `swop` is not defined/)).toBeVisible();

  await page.getByLabel("Game").selectOption("split-chess");
  await page.getByLabel("Moves").fill("b1^a3c3 a7a6 c2c4");
  await button(page, "Open their circuit").click();
  await expect(editor(page)).toHaveValue(/ctrl @ iswap c3_clear, c2, c4;/);
  await expect(page.getByRole("img", { name: /a3 50%, c3 50%, c2 50%, c4 50%/ })).toBeVisible();
  await page.getByLabel("Backend").selectOption("noisy:ibm_fez");
  await button(page, "Run").click();
  await expect(page.getByText("On noisy:ibm_fez, simulated.")).toBeVisible();
  await inspect(page, "sandbox");
  await button(page, "Back to the earlier circuit").click();
  await expect(editor(page)).toHaveValue(/swop/);
});

test("a game's circuit has a key, a box that opens, and can keep to a piece or some moves", async ({
  page,
}) => {
  const moves = "b1^a3c3 g8^f6h6 c3^e4b5 a7a6 e4f6@0 f6g4 a3c4 a6a5 c2c3 d7d6 c4^e3e5 h7h5";
  await page.goto(`#/new/split-chess?moves=${encodeURIComponent(moves)}`);
  await page.getByLabel("Black", { exact: true }).selectOption("human");
  await button(page, "Start").click();
  const wires = page.getByRole("list", { name: "Wires" }).getByRole("listitem");
  await expect(page.getByRole("list", { name: "Key" }).first()).toContainText(/: ng4.* \(50%\)/);
  await inspect(page, "circuit-of-a-game");
  await page.locator(".diagram text", { hasText: "the state after move 6" }).click();
  await expect(page.getByLabel("Open the prepared state")).toBeChecked();
  await expect(page.locator(".diagram .state")).toHaveCount(0);
  await page.getByLabel("Piece").selectOption("e3");
  await expect(wires).toHaveText(["a3", "b5", "c4", "e3", "e5"]);
  await page.getByLabel("Piece").selectOption("");
  await page.getByLabel("From move").selectOption("12");
  await expect(wires).toHaveText(["h6", "h7", "h5", "h6 clear"]);
  await button(page, "Open in the composer").click();
  await expect(editor(page)).toHaveValue(/qubit h6_clear;/);
});

test("the noise lab takes a finished merge, and says what its bars and means are", async ({
  page,
}) => {
  await begin(page, "checkers");
  await play(page, "Split c3 b4 d4", "h6 g5", "Merge b4 d4 c5");
  await button(page, "Noise lab").click();
  await expect(page.locator(".histogram")).toContainText("c5");

  await begin(page, "split-chess");
  await play(page, "Split b1 a3 c3", "Split g8 f6 h6");
  await button(page, "Noise lab").click();
  await expect(page.getByRole("list", { name: "Key" }).first()).toContainText(/[01]{2}: Na3/);
  const noise = await page.locator('[data-label="Mean shot noise"]').first().innerText();
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Download the full report").click(),
  ]);
  const report = (await (await file.createReadStream()).toArray()).join("");
  expect(/<td>sim<\/td>(?:<td>.*?<\/td>){4}<td>(.*?)</.exec(report)![1]).toBe(noise);
  await page.setViewportSize({ width: 375, height: 740 });
  const distance = (await page
    .locator('[data-label="Mean distance, raw"] span')
    .first()
    .boundingBox())!;
  expect(distance.x + distance.width).toBeLessThan(375);
});
