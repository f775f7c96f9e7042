/** Each test gets a server of its own, and fails on any console error or request to another host. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };
export const KETBOARD = resolve("..", process.env.CARGO_TARGET_DIR ?? "target", "debug/ketboard");

export class Server {
  home = mkdtempSync(join(tmpdir(), "ketboard-"));
  url = "";
  command = KETBOARD;
  process?: ChildProcess;

  async start(...flags: string[]) {
    const port = this.url ? new URL(this.url).port : "0";
    const env = { ...process.env, KETBOARD_HOME: this.home, AWS_EC2_METADATA_DISABLED: "true" };
    this.process = spawn(this.command, ["serve", "--port", port, "--seed", "1", ...flags], {
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.url = String((await once(this.process.stdout!, "data"))[0]).trim();
  }

  async kill() {
    this.process!.kill("SIGKILL");
    await once(this.process!, "exit");
  }
}

export const test = base.extend<{ server: Server; expectedErrors: RegExp[] }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  server: async ({}, use) => {
    const server = new Server();
    await server.start();
    await use(server);
    await server.kill();
    rmSync(server.home, { recursive: true });
  },
  baseURL: ({ server }, use) => use(server.url),
  // A browser logs each refused request, so a test that provokes one says so here.
  expectedErrors: [
    async ({ context, server }, use) => {
      const errors = [];
      const expected = [];
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (error) => errors.push(String(error.error())));
      context.on(
        "request",
        (request) => request.url().includes(server.url) || errors.push(request.url()),
      );
      await use(expected);
      expect(errors.filter((error) => !expected.some((pattern) => pattern.test(error)))).toEqual(
        [],
      );
      await context.close();
    },
    { auto: true },
  ],
});

export const square = (page: Page, name: string): Locator => page.locator(`[data-square=${name}]`);
export const button = (page: Page, name: string | RegExp): Locator =>
  page.getByRole("button", { name, exact: true });
export const moves = (page: Page): Locator =>
  page.getByRole("list", { name: "Moves" }).getByRole("button");

export const option = (page: Page, name: string): Locator =>
  page.locator(`[data-option=${name}]`).locator("input, select");

export async function click(page: Page, squares: string) {
  for (const name of squares.split(" ")) await square(page, name).click();
}

export async function drag(page: Page, from: string, to: string) {
  await square(page, from).hover();
  await page.mouse.down();
  await square(page, to).hover();
  await page.mouse.up();
}

/** Clicks squares, with a tool if the first word names one, and waits for the move. */
export async function play(page: Page, ...gestures: string[]) {
  for (const gesture of gestures) {
    const count = await moves(page).count();
    const [, tool, squares] = /^([A-Z]\w+)? ?(.*)/.exec(gesture)!;
    if (tool) await button(page, tool).click();
    await click(page, squares);
    await expect(moves(page).nth(count)).toBeAttached();
  }
}

export async function holds(page: Page, name: string, text: string) {
  await expect(square(page, name)).toHaveAccessibleName(text ? `${name}, ${text}` : name);
}

/** Starts a game from the dialog. Both sides are played here unless the `settings` say otherwise. */
export async function begin(page: Page, game: string, settings: Record<string, string> = {}) {
  await page.goto(`#/new/${game}`);
  for (const [label, value] of Object.entries({ Black: "human", ...settings })) {
    const field = /^[a-z]/.test(label)
      ? option(page, label)
      : page.getByRole("dialog").getByLabel(label, { exact: true });
    await ((await field.evaluate((element) => element.tagName)) === "SELECT"
      ? field.selectOption(value)
      : field.fill(value));
  }
  await button(page, "Start").click();
  await expect(square(page, "a1")).toBeVisible();
}

export async function downloaded(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFileSync(await file.path(), "utf8");
}

/** Runs axe, and checks that a phone needs no sideways scrolling. With SCREENSHOTS set to a folder, it keeps pictures there. */
export async function inspect(page: Page, name: string) {
  const size = page.viewportSize()!;
  const folder = process.env.SCREENSHOTS;
  const { violations } = await new AxeBuilder({ page }).analyze();
  expect(
    violations.map(
      ({ id, nodes }) => `${id}: ${nodes.map((node) => node.failureSummary + node.html)}`,
    ),
  ).toEqual([]);
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
  await page.setViewportSize({ width: 375, height: 740 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  if (folder) await page.screenshot({ path: `${folder}/${name}-phone.png`, fullPage: true });
  await page.setViewportSize(size);
}
