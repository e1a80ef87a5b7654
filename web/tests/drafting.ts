// What the tests of drafts and of undo do to the page.

import { becomes, says, siteUrl, Visit } from "./driver";
import { twoLoads } from "./inputs";

/** Too large for local storage, and quick to read. */
export const LARGE = twoLoads + `# ${"padding ".repeat(20)}\n`.repeat(40_000);

export const draftOf = (mirx: Visit) => mirx.page.evaluate(() => history.state as number);

/** The text has a draft once the history names one. */
export const saved = (mirx: Visit) => mirx.page.waitForFunction(() => typeof history.state === "number");

/** Another tab of the same browser, which opens the latest draft. */
export async function anotherTab({ page }: Visit) {
  const tab = new Visit(await page.context().newPage());
  await tab.page.goto(siteUrl());
  await tab.settled();
  return tab;
}

/** Presses keys wherever the focus is. */
export async function press({ page }: Visit, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function append(mirx: Visit, text: string, editor = mirx.editor) {
  await editor.press("ControlOrMeta+End");
  await mirx.page.keyboard.insertText(text);
}

/** The text of each editor of the input, joined. It must be short enough to be drawn whole. */
export const shownText = ({ page }: Visit) =>
  page
    .locator(".input-pane .cm-content")
    .evaluateAll((editors) =>
      editors.map((editor) => [...editor.querySelectorAll(".cm-line")].map((line) => line.textContent).join("\n")),
    )
    .then((texts) => texts.join(""));

/** Opens each draft of the Open menu in turn, and returns what it shows. No two in a row may show the same. */
export async function draftTexts(mirx: Visit) {
  const entries = mirx.page.locator(".menu-list .menu-item").filter({ hasNotText: /^(Empty text|A file…)/ });
  await mirx.page.evaluate(() => (location.hash = "#example=counting"));
  await says(mirx.editor, /axpy/);
  const texts = [await shownText(mirx)];
  for (let index = 0, count = 1; index < count; index++) {
    await mirx.button("Open").click();
    await entries.first().waitFor();
    count = await entries.count();
    await entries.nth(index).click();
    await becomes(async () => (await shownText(mirx)) === texts.at(-1), false);
    texts.push(await shownText(mirx));
  }
  return texts.slice(1);
}
