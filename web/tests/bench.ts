// The page's part of `cargo xtask bench`: `node bench.js KEYSTROKE_FILE LARGE_FILE` prints its figures as JSON.
//
// Both files are MIR with a RUN line. A time runs from the browser's stamp on a real key event until the main thread
// has painted the frame in which the diff shows the result.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import type { ElementHandle, Page } from "playwright-core";
import { startSite } from "./site";

const KEYSTROKES = 200;
/** From a painted result to the next key. */
const TYPING_PAUSE_MS = 100;
const PASTES = 3;
/** The network, or the page, counts as quiet after this long. */
const QUIET_MS = 2000;

const [keystrokeText, largeText] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));
assert.ok(keystrokeText && largeText, "usage: bench.js KEYSTROKE_FILE LARGE_FILE");
const site = await startSite();

/** The page, loaded in a new profile. */
async function open() {
  const page = await site.browser.newPage({
    viewport: { width: 1440, height: 800 },
    permissions: ["clipboard-read", "clipboard-write"],
  });
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  await page.waitForSelector(".row[aria-selected=true]");
  return page;
}

function percentile(share: number, values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}

/** Presses a key, and returns the milliseconds until the selected row of the diff is painted with another text. */
async function timeKey(page: Page, key: string) {
  const timer = await page.evaluateHandle(() => {
    const row = ".row[aria-selected=true] code";
    const before = document.querySelector(row)?.textContent;
    let pressed = NaN;
    addEventListener("keydown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
    const elapsed = new Promise<number>((resolve) => {
      // A message that is posted while a frame is made arrives once it is painted.
      const { port1, port2 } = new MessageChannel();
      port1.addEventListener("message", () => resolve(performance.now() - pressed));
      port1.start();
      const observer = new MutationObserver(() => {
        const now = document.querySelector(row)?.textContent;
        if (now === undefined || now === before) return;
        observer.disconnect();
        requestAnimationFrame(() => port2.postMessage(undefined));
      });
      const all = { subtree: true, childList: true, characterData: true, attributes: true };
      observer.observe(document.querySelector(".diff-rows") ?? document, all);
    });
    return { elapsed };
  });
  await page.keyboard.press(key);
  return timer.evaluate(({ elapsed }) => elapsed);
}

async function paste(page: Page, text: string) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.getByRole("textbox", { name: "Input" }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await sleep(QUIET_MS);
  const elapsed = await timeKey(page, "ControlOrMeta+v");
  const shown = await page.getByRole("combobox", { name: "Function" }).inputValue();
  assert.ok(shown && text.includes(shown), "the diff is not of the pasted text");
  await sleep(QUIET_MS);
  return elapsed;
}

async function downloadBytes() {
  const page = await open();
  for (let count = 0; count < site.sent.length; await sleep(QUIET_MS)) count = site.sent.length;
  await page.close();
  return site.sent.reduce((sum, body) => sum + gzipSync(body, { level: 9 }).length, 0);
}

/** Types a digit into the offset of a load in the middle of the text, and deletes it, by turns. */
async function keystrokes(text: string) {
  const page = await open();
  await paste(page, text);
  await page.locator(".input-pane .cm-scroller").evaluate((editor) => editor.scrollTo(0, editor.scrollHeight / 2));
  await sleep(QUIET_MS);
  const load = page.locator(".input-pane .cm-line", { hasText: /_(LOAD|READ)\w* .*, \d+,/ }).last();
  await load.locator(".t-number").first().click({ position: { x: 1, y: 5 } });
  await sleep(QUIET_MS);
  const times = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    times.push(await timeKey(page, count % 2 ? "Backspace" : "1"));
    await sleep(TYPING_PAUSE_MS);
  }
  await page.close();
  return times;
}

interface Target {
  element: ElementHandle<Element>;
  x: number;
  y: number;
}

/** Looked up beforehand, since Playwright's own searches run on the page's main thread. */
async function target(page: Page, selector: string): Promise<Target> {
  const element = await page.waitForSelector(selector);
  const box = await element.boundingBox();
  assert.ok(box, `${selector} is not on the screen`);
  return { element, x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** Turns the wheel over a pane, by a few rows and by many, and then jumps as a drag of its scroll bar would. */
async function scroll(page: Page, { element, x, y }: Target) {
  await page.mouse.move(x, y);
  for (const pixels of [100, 1000, -300]) {
    for (let turn = 0; turn < 30; turn++) {
      await page.mouse.wheel(0, pixels);
      await sleep(16);
    }
  }
  for (const share of [0.9, 0.3, 0.6, 1, 0]) {
    await element.evaluate((pane, to) => pane.scrollTo(0, to * pane.scrollHeight), share);
    await sleep(200);
  }
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** In microseconds. */
  dur?: number;
  args: { name?: string };
}

/** From Chromium's own trace, since a page is told only of tasks over 50 ms. */
async function longestTask(page: Page) {
  const diff = await target(page, ".diff-scroller");
  const editor = await target(page, ".input-pane .cm-scroller");
  const play = await target(page, "button[aria-label=Play]");
  await site.browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline"] });
  await scroll(page, diff);
  await scroll(page, editor);
  await page.mouse.click(play.x, play.y);
  await sleep(8000);
  const events: TraceEvent[] = JSON.parse(String(await site.browser.stopTracing())).traceEvents;
  const mainThreads = events.filter((event) => event.args.name === "CrRendererMain");
  const isOnMain = (event: TraceEvent) => mainThreads.some(({ pid, tid }) => pid === event.pid && tid === event.tid);
  const tasks = events.filter((event) => event.name === "RunTask" && isOnMain(event));
  assert.ok(tasks.length > 0, "the trace has no task of the main thread");
  return tasks.reduce((longest, task) => Math.max(longest, task.dur ?? 0), 0) / 1000;
}

try {
  const download = await downloadBytes();
  const typing = await keystrokes(keystrokeText);
  const pastes = [];
  let longest = NaN;
  while (pastes.length < PASTES) {
    const page = await open();
    pastes.push(await paste(page, largeText));
    if (pastes.length === PASTES) longest = await longestTask(page);
    await page.close();
  }
  const figures = {
    keystroke_p95_ms: percentile(0.95, typing),
    paste_ms: percentile(0.5, pastes),
    longest_task_ms: longest,
    download_bytes: download,
  };
  console.log(JSON.stringify(figures, (_, value) => (typeof value === "number" ? Number(value.toFixed(1)) : value)));
} finally {
  await site.close();
}
