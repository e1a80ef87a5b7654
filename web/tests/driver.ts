// What the tests do to the page, in a user's terms. Each visit has a new browser profile, and fails its test if
// the page logs an error, as it does for any breach of its Content-Security-Policy.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, type TestContext } from "node:test";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { eventually, PATIENCE_MS } from "./patience";
import { type Site, startSite } from "./site";

export { becomes, eventually } from "./patience";

let site: Site;
/** A folder for the files that tests open. */
let files: string;
before(async () => {
  [site, files] = await Promise.all([startSite(), mkdtemp(join(tmpdir(), "mirx-"))]);
});
after(() => Promise.all([site.close(), rm(files, { recursive: true })]));

export const siteUrl = () => site.url;

export const says = (locator: Locator, pattern: RegExp) =>
  eventually(async () => assert.match((await locator.allInnerTexts()).join("\n"), pattern));

export class Visit {
  constructor(readonly page: Page) {}

  get editor() {
    return this.page.getByRole("textbox", { name: "Input" });
  }

  get diff() {
    return this.page.getByRole("listbox", { name: "Diff" });
  }

  get why() {
    return this.page.getByRole("region", { name: "Why" });
  }

  get audit() {
    return this.page.getByRole("region", { name: "Audit" });
  }

  get lesson() {
    return this.page.getByRole("region", { name: "Lesson" });
  }

  get waveStatus() {
    return this.page.locator(".wave-status");
  }

  get selected() {
    return this.diff.getByRole("option", { selected: true });
  }

  button(name: string | RegExp) {
    return this.page.getByRole("button", { name, exact: true });
  }

  pass(name: string) {
    return this.page.getByRole("checkbox", { name, exact: true });
  }

  /** The names of the passes that are on. */
  passesOn = () => this.page.locator(".stage label:has(:checked)").allTextContents();

  /** Ticks a pass that is folded away, in the list of its phase. */
  async turnOn(phase: "Before" | "After", name: string) {
    await this.button(new RegExp(`^${phase} allocation`)).click();
    await this.pass(name).check();
    await this.page.keyboard.press("Escape");
  }

  picker(name: "GPU" | "Function") {
    return this.page.getByRole("combobox", { name });
  }

  functionName = () => this.picker("Function").inputValue();

  row(text: string | RegExp) {
    return this.diff.getByRole("option").filter({ hasText: text });
  }

  /** Each listed instruction as its change and its opcode, such as `inserted S_WAITCNT`. */
  rows = () =>
    this.diff.locator(".row:is(.instruction, .debug)").evaluateAll((rows) =>
      rows.map((row) => {
        const code = row.querySelector("code")?.textContent ?? "";
        return `${row.getAttribute("data-change")} ${code.replace(/^.*? = (nofpexcept )?/, "").split(" ")[0]}`;
      }),
    );

  changes = async () => (await this.rows()).filter((row) => !row.startsWith("same"));

  /** The decoded waits, in order. */
  waits = async () => (await this.diff.locator(".row .wait").allInnerTexts()).map((wait) => wait.trim());

  async settled() {
    await this.page.waitForSelector("main[aria-busy=false]");
  }

  /** Replaces the text through the clipboard, as a user would. */
  async paste(text: string, editor = this.editor) {
    await this.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
    await editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
    await this.settled();
  }

  async openFile(name: string, text: string) {
    await writeFile(join(files, name), text);
    await this.page.setInputFiles("input[type=file]", join(files, name));
  }

  async choose(menu: string, entry: string) {
    await this.button(menu).click();
    await this.page.locator(".menu-item", { hasText: entry }).click();
  }

  /** Has the open lesson graded. */
  async check(verdict: RegExp) {
    await this.button("Check").click();
    await says(this.lesson.getByRole("status"), verdict);
  }

  clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());

  async share() {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.button("Share").click();
    await eventually(async () => assert.match(await this.clipboard(), /#./));
    return this.clipboard();
  }
}

interface Options extends BrowserContextOptions {
  /** A whole address, or a fragment. */
  address?: string;
  /** Runs before the page is loaded. */
  prepare?: (page: Page) => Promise<unknown>;
  /** Returns without waiting for a result. */
  mayFail?: boolean;
}

export async function visit(test: TestContext, { address = "", prepare, mayFail, ...options }: Options = {}) {
  const context = await site.browser.newContext({
    viewport: { width: 1440, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const errors: string[] = [];
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await prepare?.(page);
  await page.goto(new URL(address, site.url).href);
  const opened = new Visit(page);
  if (!mayFail) await opened.settled();
  return opened;
}
