/** Every lesson, completed on the page and then graded from its download. */

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { button, click, downloaded, expect, inspect, KETBOARD, test } from "./harness";

const check = (...words: string[]) => String(execFileSync(KETBOARD, ["check", ...words]));

async function answer(page: Page, task, text: string) {
  if (task.kind === "move") {
    if (text.includes("^")) await button(page, /^\w\d\^/.test(text) ? "Split" : "Merge").click();
    return click(page, text.match(/[a-h]\d/g)!.join(" "));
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

test("a wrong program is marked in place, or shown an input that fails", async ({ page }) => {
  await page.goto("#/lessons");
  await expect(page.locator(".tile")).toHaveCount(11);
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
    'text = "Is <img src=x> *text*?"\nchoice.right = "<b>Yes</b>"\nchoice.wrong = ["No"]';
  writeFileSync(
    join(folder, "week 1.toml"),
    `title = "<i>Week 1</i>"\nsummary = "Ours."\n[[step]]\n${step}`,
  );
  await server.kill();
  await server.start("--lessons", folder);
  await page.goto("#/lessons");
  await page.getByRole("link", { name: "<i>Week 1</i>" }).click();
  await expect(page.locator(".prose")).toHaveText("Is <img src=x> text?");
  await page.getByLabel("<b>Yes</b>").check();
  await button(page, "Check").click();
  await expect(page.getByText("You have completed this lesson")).toBeVisible();
});
