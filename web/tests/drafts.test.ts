// No text is lost without a word.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { becomes, eventually, says, siteUrl, Visit, visit } from "./driver";
import { deadTail, lateLoad, twoLoads, WAITS } from "./inputs";

const draftOf = (mirx: Visit) => mirx.page.evaluate(() => history.state as number);

/** The draft is written once the history names it. */
const saved = (mirx: Visit) => mirx.page.waitForFunction(() => typeof history.state === "number");

/** Another tab of the same browser, which opens the latest draft. */
async function anotherTab({ page }: Visit) {
  const tab = new Visit(await page.context().newPage());
  await tab.page.goto(siteUrl());
  await tab.settled();
  return tab;
}

async function append(mirx: Visit, text: string) {
  await mirx.editor.focus();
  await mirx.page.keyboard.press("ControlOrMeta+End");
  await mirx.page.keyboard.insertText(text);
}

test("a draft survives a reload, a link and a damaged link", async (t) => {
  const mirx = await visit(t);
  const link = await mirx.share();
  await mirx.paste(twoLoads);
  await saved(mirx);
  await mirx.page.reload();
  await becomes(mirx.functionName, "two_loads");

  const middle = link.length - 100;
  const damaged = link.slice(0, middle) + (link[middle] === "A" ? "B" : "A") + link.slice(middle + 1);
  for (const [address, complaint] of [
    [link.slice(0, middle), /cut off/],
    [damaged, /damaged/],
  ] as const) {
    await mirx.page.goto(address);
    await says(mirx.page.getByRole("alert"), complaint);
    await mirx.page.reload();
    await says(mirx.page.getByRole("alert"), complaint);
    await becomes(mirx.functionName, "two_loads");
  }

  await mirx.page.goto(link);
  await becomes(mirx.functionName, "axpy");
  await mirx.pass(WAITS).uncheck();
  await mirx.page.goto(siteUrl());
  await becomes(mirx.functionName, "two_loads");
});

test("two tabs that edit one draft each keep their text", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  await saved(first);
  const second = await anotherTab(first);
  await becomes(second.functionName, "two_loads");

  await second.paste(deadTail);
  await first.page.bringToFront();
  await first.paste(lateLoad);
  await eventually(async () => assert.notEqual(await draftOf(first), await draftOf(second)));
  for (const [tab, name] of [
    [second, "dead_tail"],
    [first, "late_load"],
  ] as const) {
    await tab.page.bringToFront();
    await tab.page.reload();
    await becomes(tab.functionName, name);
  }

  await first.choose("Open", "dead_tail");
  await becomes(first.functionName, "dead_tail");
});

test("without storage the page works, and says that the text is not saved", async (t) => {
  const mirx = await visit(t, {
    prepare: (page) => page.addInitScript(() => {
      for (const name of ["indexedDB", "localStorage"]) {
        Object.defineProperty(window, name, {
          get() {
            throw new DOMException("Access is denied", "SecurityError");
          },
        });
      }
    }),
  });
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await says(mirx.page.getByRole("alert"), /not being saved.*denied/);
});

test("a tab that is left alone keeps its text when another edits their draft", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  await saved(first);
  const second = await anotherTab(first);
  await append(second, "# second");
  await eventually(async () => assert.notEqual(await draftOf(first), await draftOf(second)));

  await first.page.reload();
  await says(first.editor, /two_loads/);
  assert.doesNotMatch(await first.editor.innerText(), /# second/);
  await says((await anotherTab(first)).editor, /# second/);
});

test("a text that is pasted over stays among the drafts", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.choose("Open", "two_loads");
  await mirx.paste(deadTail);
  await becomes(mirx.functionName, "dead_tail");
  await mirx.choose("Open", "two_loads");
  await becomes(mirx.functionName, "two_loads");
});

test("full storage is reported until there is room again", async (t) => {
  const mirx = await visit(t, { address: "#example=counting" });
  const browser = await mirx.page.context().newCDPSession(mirx.page);
  const { origin } = new URL(siteUrl());
  await browser.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await mirx.paste(`${twoLoads}# ${randomBytes(100_000).toString("hex")}\n`);
  await says(mirx.page.getByRole("alert"), /not being saved.*quota/i);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);

  await browser.send("Storage.overrideQuotaForOrigin", { origin });
  await append(mirx, "# room");
  await becomes(() => mirx.page.getByRole("alert").count(), 0);
  await saved(mirx);
  await mirx.page.reload();
  await becomes(mirx.functionName, "two_loads");
});

test("a draft is saved again after the site's data is cleared", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await saved(mirx);
  const cleared = await draftOf(mirx);
  const browser = await mirx.page.context().newCDPSession(mirx.page);
  await browser.send("Storage.clearDataForOrigin", { origin: new URL(siteUrl()).origin, storageTypes: "indexeddb" });
  await eventually(async () => {
    await append(mirx, "#");
    assert.notEqual(await draftOf(mirx), cleared);
  });
  await becomes((await anotherTab(mirx)).functionName, "two_loads");
});
