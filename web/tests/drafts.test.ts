// No text is lost without a word.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { anotherTab, append, draftOf, draftTexts, LARGE, press, saved } from "./drafting";
import { becomes, eventually, says, siteUrl, type Visit, visit } from "./driver";
import { deadTail, lateLoad, mir, twoLoads, WAITS } from "./inputs";

const numbered = (number: number) => mir(`function_${number}`, "S_ENDPGM 0");

async function reload(mirx: Visit) {
  await mirx.page.reload();
  await mirx.settled();
}

/** The end of the text, of which the editor draws only what is in view. */
async function endsWith(mirx: Visit, pattern: RegExp) {
  await mirx.editor.press("ControlOrMeta+End");
  await says(mirx.editor, pattern);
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

const withYamlError = twoLoads.replace("name: two_loads", "name two_loads");
const variant = twoLoads.replace("$vgpr4", "$vgpr5");

const WAYS_TO_DROP: Record<string, { first?: string; drop: (mirx: Visit) => Promise<unknown>; left: string[] }> = {
  "select all, Delete and paste": {
    drop: (mirx) => press(mirx, "ControlOrMeta+a", "Delete").then(() => mirx.paste(deadTail)),
    left: [deadTail],
  },
  "select all and Delete": { drop: (mirx) => press(mirx, "ControlOrMeta+a", "Delete"), left: [] },
  "select all and a letter": { drop: (mirx) => press(mirx, "ControlOrMeta+a", "x"), left: ["x"] },
  "a cut of all but the first line": {
    drop: (mirx) => press(mirx, "ControlOrMeta+Home", "ArrowRight", "ControlOrMeta+Shift+End", "ControlOrMeta+x"),
    left: ["#"],
  },
  "one line pasted over everything": { drop: (mirx) => mirx.paste("s_endpgm"), left: ["s_endpgm"] },
  "a paste over a YAML error": { first: withYamlError, drop: (mirx) => mirx.paste(deadTail), left: [deadTail] },
  "a paste of nearly the same text": { drop: (mirx) => mirx.paste(variant), left: [variant] },
  "a paste that is undone and redone six times": {
    async drop(mirx) {
      await mirx.paste(deadTail);
      for (let round = 0; round < 6; round++) await press(mirx, "ControlOrMeta+z", "ControlOrMeta+Shift+Z");
    },
    left: [deadTail],
  },
};

for (const [way, { first = twoLoads, drop, left }] of Object.entries(WAYS_TO_DROP)) {
  test(`a draft outlives ${way}`, async (t) => {
    const mirx = await visit(t);
    await mirx.paste(first);
    await drop(mirx);
    await reload(mirx);
    assert.deepEqual(await draftTexts(mirx), [...left, first]);
  });
}

test("twelve pastes in another tab take nothing from this one", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  const second = await anotherTab(first);
  const pasted = Array.from({ length: 12 }, (_, number) => numbered(number));
  for (const text of pasted) await second.paste(text);

  await first.page.bringToFront();
  await reload(first);
  assert.equal(await first.functionName(), "two_loads");
  assert.deepEqual(await draftTexts(first), [...pasted.toReversed(), twoLoads]);
});

test("a tab whose text is empty stays empty, and takes no place", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  const second = await anotherTab(first);
  await second.choose("Open", "Empty text");
  await second.page.getByText("No code to show").waitFor();
  await press(second, "a", "b", "Backspace", "Backspace", "Enter", "Space");
  await reload(second);
  await second.page.getByText("No code to show").waitFor();
  assert.deepEqual(await draftTexts(second), [twoLoads]);
});

test("a text that comes twice has one draft", async (t) => {
  const mirx = await visit(t);
  for (const text of [twoLoads, deadTail, twoLoads]) {
    await mirx.openFile("input.mir", text);
    await says(mirx.editor, text === twoLoads ? /two_loads/ : /dead_tail/);
  }
  assert.deepEqual(await draftTexts(mirx), [twoLoads, deadTail]);
});

test("the second text outlives a paste over it, and the end of the comparison", async (t) => {
  const mirx = await visit(t);
  const second = mirx.page.getByRole("textbox", { name: "Second text" });
  await mirx.paste(twoLoads);
  await mirx.choose("Tools", "Compare with a second text");
  await append(mirx, "# typed", second);
  await mirx.paste(lateLoad, second);
  await mirx.button("Stop comparing").click();
  await reload(mirx);
  assert.equal(await second.count(), 0);
  assert.deepEqual(await draftTexts(mirx), [twoLoads, twoLoads + lateLoad, `${twoLoads}${twoLoads}# typed`]);
});

test("typing in a large text outlives whatever follows it at once", async (t) => {
  // With the clock stopped, the editor holds typing back for good, as it otherwise does for a moment.
  const mirx = await visit(t, { prepare: (page) => page.clock.install() });
  await mirx.openFile("large.mir", LARGE);
  await becomes(mirx.functionName, "two_loads");
  let pauses = 0;
  const type = async (word: string) => {
    await mirx.settled();
    await mirx.editor.press("ControlOrMeta+End");
    await mirx.page.clock.pauseAt(Date.now() + 60_000 * ++pauses);
    await mirx.page.keyboard.type(`# ${word}\n`);
  };
  const follows: Record<string, () => Promise<unknown>> = {
    reload: () => mirx.page.reload(),
    paste: () => mirx.paste(deadTail),
    file: () => mirx.openFile("other.mir", lateLoad).then(() => becomes(mirx.functionName, "late_load")),
  };
  for (const [word, follow] of Object.entries(follows)) {
    await type(word);
    await follow();
    await mirx.page.clock.resume();
    if (word !== "reload") await mirx.choose("Open", "two_loads");
    await becomes(mirx.functionName, "two_loads");
    await endsWith(mirx, new RegExp(`# ${word}\\s*$`));
  }
});

test("what a closed tab could not write is there at the next visit", async (t) => {
  const first = await visit(t);
  await first.openFile("large.mir", LARGE);
  await becomes(first.functionName, "two_loads");
  await first.choose("Open", "two_loads");
  await first.settled();
  // A transaction that never ends holds up all that come after it.
  await first.page.evaluate(async () => {
    const opening = indexedDB.open("mirx");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const store = opening.result.transaction("texts", "readwrite").objectStore("texts");
    const hold = () => store.count().addEventListener("success", hold);
    hold();
  });
  await first.editor.press("ControlOrMeta+End");
  await first.page.keyboard.type("# last words");
  await first.page.goto("about:blank");

  const second = await anotherTab(first);
  await endsWith(second, /# last words$/);
  await second.button("Open").click();
  await becomes(() => second.page.locator(".draft").count(), 1);
  assert.deepEqual(await second.page.evaluate(() => Object.keys(localStorage)), []);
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
