/** Every lesson, completed on the page and then graded from its download. */

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { button, click, downloaded, expect, inspect, KETBOARD, test } from "./harness";

const check = (...words: string[]) => String(execFileSync(KETBOARD, ["check", ...words]));

async function answer(page: Page, task, text: string) {
  if (task.kind === "move") {
    for (const [made, move] of text.split(" ").entries()) {
      if (made) await expect(page.locator(".square.last").first()).toBeVisible();
      if (move.includes("^")) await button(page, /^\w\d\^/.test(move) ? "Split" : "Merge").click();
      await click(page, move.match(/[a-h]\d/g)!.join(" "));
    }
    return;
  }
  if (task.kind === "experiment") {
    const { backend, controls } = JSON.parse(text);
    await page.getByLabel("Backend").selectOption(backend);
    for (const { name, label, kind } of task.controls.filter(({ name }) => name in controls)) {
      const field = page.getByLabel(label, { exact: true });
      await (kind === "switch"
        ? field.setChecked(controls[name] === "true")
        : field.fill(controls[name]));
    }
    return button(page, "Run").click();
  }
  await (task.kind === "choice"
    ? page.getByRole("radio").nth(Number(text)).check()
    : page.getByLabel(/Your (answer|OpenQASM)/).fill(text));
  await button(page, "Check").click();
}

for (const id of readdirSync("../workflows/lessons").map((name) => name.replace(".toml", ""))) {
  test(`the lesson ${id}`, async ({ page, server }) => {
    const { answers } = JSON.parse(check(id, "--key", "--seed", "5"));
    const { steps } = await (await page.request.get(`api/lessons/${id}/5`)).json();
    await page.goto(`#/lessons/${id}?seed=5`);
    for (const { number, task } of steps) {
      await answer(page, task, answers[number]);
      await expect(page.locator(".verdict.right")).toBeVisible();
      if (number === steps.length - 1) await inspect(page, `lesson-${id}`);
      if (number < steps.length) await button(page, "Next step").click();
    }
    await page.reload();
    await expect(page.getByText("You have completed this lesson")).toBeVisible();
    await page.getByLabel(/Your name/).fill("Student 1");
    writeFileSync(join(server.home, "answers.json"), await downloaded(page, "Download answers"));
    expect(check(id, join(server.home, "answers.json"), "--csv")).toContain(
      `,Student 1,5,${steps.length},${steps.length},`,
    );
  });
}

test("a wrong program is marked in place, or shown an input that fails", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 400/);
  await page.goto("#/lessons");
  await expect(page.locator(".tile")).toHaveCount(13);
  await inspect(page, "lessons");
  await page.getByRole("link", { name: /Write the circuit/ }).click();
  const editor = page.getByLabel("Your OpenQASM");
  const starter = await editor.inputValue();
  const [from, to] = [...starter.matchAll(/^qubit (\w+);/gm)].map((found) => found[1]);
  await editor.fill(`${starter}swop ${from}, ${to};`);
  await button(page, "Check").click();
  await expect(page.locator(".editor mark")).toHaveText(/^swop/);
  await inspect(page, "program-marked");
  // The odds are right, and only the phase is not.
  await editor.fill(`${starter}swap ${from}, ${to};`);
  await button(page, "Check").click();
  await expect(page.locator(".verdict.wrong dd")).toHaveText([
    "0.7071|00⟩ + 0.7071|01⟩",
    "0.7071|00⟩ + 0.7071i|10⟩",
    "0.7071|00⟩ + 0.7071|10⟩",
  ]);
  await expect(button(page, "Next step")).toHaveCount(0);
  await inspect(page, "program-wrong");
});

test("a teacher's lesson is served, with its markup as text", async ({ page, server }) => {
  const folder = join(server.home, "labs");
  mkdirSync(folder);
  const step =
    'text = "Is <img src=x> *text*? ![A dot](dot.svg)"\nhint = "$x^2$"\nchoice.right = "<b>Yes</b>"\nchoice.wrong = ["No"]';
  writeFileSync(
    join(folder, "week 1.toml"),
    `title = "<i>Week 1</i>"\nsummary = "Ours."\n[[step]]\n${step}`,
  );
  writeFileSync(
    join(folder, "dot.svg"),
    '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>',
  );
  await server.kill();
  await server.start("--lessons", folder);
  await page.goto("#/lessons");
  await page.getByRole("link", { name: "<i>Week 1</i>" }).click();
  await expect(page.locator(".prose")).toHaveText("Is <img src=x> text?");
  await expect(page.getByAltText("A dot")).toHaveJSProperty("naturalWidth", 7);
  await page.getByLabel("No", { exact: true }).check();
  await button(page, "Check").click();
  await expect(page.locator(".verdict math msup")).toBeVisible();
  await page.getByLabel("<b>Yes</b>").check();
  await button(page, "Check").click();
  await expect(page.getByText("You have completed this lesson")).toBeVisible();
});

const handedIn = async (page: Page) =>
  JSON.parse(await downloaded(page, "Download answers")).answers;

async function checkNumber(page: Page, step: number, text: string) {
  await button(page, new RegExp(`^Step ${step}`)).click();
  await answer(page, { kind: "number" }, text);
}

test("a later try keeps a pass, and an edited answer loses its verdict", async ({ page }) => {
  await page.goto("#/lessons/bell-test?seed=0");
  await checkNumber(page, 2, "sqrt(4)");
  await expect(page.locator(".verdict.right")).toBeVisible();
  await page.getByLabel("Your answer").fill("3");
  await expect(page.locator(".verdict")).toHaveCount(0);
  await button(page, "Check").click();
  await expect(page.getByText("Your earlier answer passed")).toBeVisible();

  await button(page, "Step 3").click();
  for (const [angle, verdict] of [
    ["22.5", "right"],
    ["0", "wrong"],
  ]) {
    await page.getByLabel(/Bob's angle/).fill(angle);
    await page.getByLabel(/Shots/).fill("2000");
    await button(page, "Run").click();
    await expect(page.locator(`.verdict.${verdict}`)).toBeVisible();
  }
  const answers = await handedIn(page);
  expect([answers[2], JSON.parse(answers[3]).controls.angle]).toEqual(["sqrt(4)", "22.5"]);
  // An old result comes back with the controls that gave it.
  await button(page, "Step 2, done").click();
  await button(page, "Step 3, done").click();
  await expect(page.getByLabel(/Shots/)).toHaveValue("2000");
  await expect(page.locator(".gauge")).toBeVisible();
});

test("a slow verdict erases nothing, and unchecked answers are handed in", async ({ page }) => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/1/judge", async (route) => (await held, route.continue()));
  await page.goto("#/lessons/bell-test?seed=0");
  await checkNumber(page, 1, "0.85");
  await checkNumber(page, 2, "2");
  await expect(button(page, "Step 2, done")).toBeVisible();
  release();
  await expect(button(page, "Step 1, done")).toBeVisible();
  expect(await handedIn(page)).toEqual({ 1: "0.85", 2: "2" });

  await page.goto("#/lessons/qubit?seed=0");
  await button(page, "Step 2").click();
  await page.getByLabel("Your answer").fill("1");
  await expect(page.getByText("what you have not checked yet, in step 2.")).toBeVisible();
  expect(await handedIn(page)).toEqual({ 2: "1" });
});

test("work under a teacher's link is found again, until another student starts afresh", async ({
  page,
}) => {
  await page.goto("#/lessons/bell-test?seed=7");
  await checkNumber(page, 2, "2");
  await page.getByLabel(/Your name/).fill("Student 1");
  await expect(button(page, "Step 2, done")).toBeVisible();
  await page.goto("#/lessons");
  await page.reload();
  await expect(page.getByText("These are Student 1's marks.")).toBeVisible();
  await page
    .getByRole("link", { name: /Bell test.*1 done/s })
    .last()
    .click();
  await expect(button(page, "Step 2, done")).toBeVisible();
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, "Start afresh as another student").click();
  await expect(button(page, "Step 2")).toBeVisible();
  await expect(page.getByLabel(/Your name/)).toHaveValue("");
  await page.goto("#/lessons/bell-test?seed=7");
  expect(await handedIn(page)).toEqual({});
});

test("a step's board and circuit follow its moves, and say when they cannot", async ({
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  await page.route("**/look", (route) => route.abort(), { times: 1 });
  await page.goto("#/lessons/split?seed=0");
  await expect(page.getByRole("alert")).toContainText("The board cannot be shown");
  await click(page, "c3 d4");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.locator(".verdict.wrong")).toBeVisible();
  await expect(page.getByText("Make the move on the board")).toHaveCount(0);
  await button(page, "Take back c3-d4 and try again").click();
  await page.getByText("This position's circuit").click();
  await answer(page, { kind: "move" }, "c3^b4d4");
  await expect(page.locator(".diagram .caption", { hasText: "1. c3^b4d4" })).toBeVisible();
});
