// The page in Firefox. Playwright needs its own build of that, so Puppeteer drives it, over WebDriver BiDi.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, test, type TestContext } from "node:test";
import { type Browser, type KeyInput, launch, type Page } from "puppeteer-core";
import { link, twoLoads } from "./inputs";
import { becomes, eventually, PATIENCE_MS } from "./patience";
import { type Server, startServer } from "./site";

let firefox: Browser;
let server: Server;
before(async () => {
  firefox = await launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX,
    extraPrefsFirefox: { "dom.events.testing.asyncClipboard": true },
    defaultViewport: { width: 1440, height: 800 },
    timeout: PATIENCE_MS,
  });
  server = await startServer();
});
after(() => Promise.all([firefox?.close(), server?.close()]));

/** With storage of its own. The test fails if the page throws. */
async function visit(t: TestContext, address = server.url) {
  const context = await firefox.createBrowserContext();
  const page = await context.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.goto(address);
  await page.waitForSelector("main[aria-busy=false]");
  return page;
}

const texts = (page: Page, selector: string) =>
  page.$$eval(selector, (elements) => elements.map((element) => element.textContent.trim()));

const hasWaits = (page: Page, waits: string[]) => becomes(() => texts(page, ".row .wait"), waits);

const says = (page: Page, selector: string, pattern: RegExp) =>
  eventually(async () => assert.match((await texts(page, selector)).join("\n"), pattern));

async function shortcut(page: Page, key: KeyInput) {
  const modifier = process.platform === "darwin" ? "Meta" : "Control";
  await page.keyboard.down(modifier);
  await page.keyboard.press(key);
  await page.keyboard.up(modifier);
}

async function pasteTwoLoads(page: Page) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), twoLoads);
  await page.focus("[aria-label=Input]");
  await shortcut(page, "a");
  await shortcut(page, "v");
  await hasWaits(page, ["vmcnt(1)", "lgkmcnt(0)"]);
}

test("in Firefox, the diff and its reasons follow a paste, typing and a toggle", async (t) => {
  const page = await visit(t);
  await pasteTwoLoads(page);
  await says(page, "[aria-label=Why] h3", /vmcnt\(1\).*V_NOT_B32_e32.*\$vgpr2/);

  // From the end of the text to the end of the line of S_NOT.
  for (const key of ["ArrowUp", "ArrowUp", "ArrowUp", "End", "Enter"] as const) await page.keyboard.press(key);
  await page.keyboard.type("    $vgpr5 = V_NOT_B32_e32 $vgpr3, implicit $exec");
  await hasWaits(page, ["vmcnt(1)", "lgkmcnt(0)", "vmcnt(0)"]);
  await page.click(".row:has(+ [aria-selected=true])");
  await says(page, "[aria-label=Why] h3", /vmcnt\(0\).*\$vgpr3/);

  await page.click(".stage input:checked");
  await hasWaits(page, []);
  await says(page, "[aria-label=Audit] li", /\$vgpr2/);
});

test("in Firefox, a draft survives a reload, and a permalink opens elsewhere", async (t) => {
  const author = await visit(t);
  await pasteTwoLoads(author);
  await author.waitForFunction(() => typeof history.state === "number");
  await author.reload();
  await hasWaits(author, ["vmcnt(1)", "lgkmcnt(0)"]);

  await author.click(".row[data-change=inserted] ~ .row[data-change=inserted]");
  await says(author, ".row[aria-selected=true]", /lgkmcnt\(0\)/);
  await author.click("button::-p-text(Share)");
  await says(author, ".toast", /Link copied/);
  const reader = await visit(t, await author.evaluate(() => navigator.clipboard.readText()));
  await hasWaits(reader, ["vmcnt(1)", "lgkmcnt(0)"]);
  await says(reader, ".row[aria-selected=true]", /lgkmcnt\(0\)/);
});

const functionName = (page: Page) => page.$eval("select#function", (select) => select.value);

async function share(page: Page) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await page.click("button::-p-text(Share)");
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await eventually(async () => assert.ok((await copied()).includes("#v1.")));
  return copied();
}

test("in Firefox, back and forward move between an example, a draft and shared views", async (t) => {
  const page = await visit(t);
  const go = (entries: number) => page.evaluate((delta) => history.go(delta), entries);
  await page.click("button::-p-text(Examples)");
  await page.locator("a[href='#example=call-clobber']").click();
  await becomes(() => functionName(page), "caller");
  await pasteTwoLoads(page);
  await share(page);
  await page.click(".stage input:checked");
  await hasWaits(page, []);
  await share(page);

  await go(-1);
  await hasWaits(page, ["vmcnt(1)", "lgkmcnt(0)"]);
  await go(-1);
  await becomes(() => functionName(page), "caller");
  await go(-1);
  await becomes(() => functionName(page), "axpy");
  await go(3);
  await becomes(() => functionName(page), "two_loads");
  await hasWaits(page, []);
});

test("in Firefox, a draft is listed after an example, and a new tab opens on it", async (t) => {
  const page = await visit(t);
  await pasteTwoLoads(page);
  await page.evaluate(() => (location.hash = "example=call-clobber"));
  await becomes(() => functionName(page), "caller");
  await page.click("button::-p-text(Open)");
  await says(page, ".draft", /two_loads/);
  await page.click(".draft .menu-item");
  await hasWaits(page, ["vmcnt(1)", "lgkmcnt(0)"]);

  const tab = await page.browserContext().newPage();
  await tab.goto(server.url);
  await hasWaits(tab, ["vmcnt(1)", "lgkmcnt(0)"]);
});

test("in Firefox, a shortened link is cut off, and one that is too long for it is copied with a warning", async (t) => {
  const page = await visit(t, `${server.url}${link({}, twoLoads).slice(0, 100)}…`);
  await says(page, "[role=alert]", /cut off/);
  await pasteTwoLoads(page);
  const noise = randomBytes(900_000).toString("base64").replace(/.{1,4000}/g, "# $&\n");
  await page.evaluate((text) => navigator.clipboard.writeText(text), noise);
  await shortcut(page, "v");
  await says(page, ".cm-line", /^# \S{1000}/m);
  const long = await share(page);
  await says(page, ".banner", /Firefox opens no link of more than 1 MiB/);
  const opens = (length: number) => page.evaluate((address) => URL.canParse(address), long.slice(0, length));
  assert.deepEqual([await opens(2 ** 20 - 100), await opens(2 ** 20 + 1)], [true, false]);
});
