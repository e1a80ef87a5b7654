// Search in the diff and in the editors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";
import { farApart, ladder, mir, twoLoads } from "./inputs";
import { kernel, listed, MACROS } from "./macros";

const tally = (mirx: Visit) => () => mirx.page.locator(".search-bar [role=status]").innerText();
const focused = (mirx: Visit) => () => mirx.page.evaluate(() => document.activeElement?.getAttribute("aria-label"));
const marked = (area: Visit["diff"]) => () => area.locator("mark.match").allTextContents();

async function find(mirx: Visit, area: Visit["diff"], text: string) {
  await area.press("ControlOrMeta+f");
  await mirx.page.locator(".search-bar input:focus").fill(text);
}

test("the diff's search counts rows that are off screen, and goes round them both ways", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(ladder(3000));
  await says(mirx.selected, /S_WAITCNT/);
  await find(mirx, mirx.diff, "$vgpr0, 299");
  await becomes(tally(mirx), "1 of 11");
  await says(mirx.selected, /\$vgpr0, 299,/);
  await becomes(async () => (await marked(mirx.selected)()).join(""), "$vgpr0, 299");

  for (const key of ["Enter", "Enter", "Enter"]) await mirx.page.keyboard.press(key);
  await says(mirx.selected, /\$vgpr0, 2992,/);
  await becomes(tally(mirx), "4 of 11");
  for (let count = 0; count < 4; count++) await mirx.button("Previous match").click();
  await says(mirx.selected, /\$vgpr0, 2999,/);
  assert.equal(await focused(mirx)(), "Previous match");

  await mirx.page.getByRole("searchbox", { name: "Find in the diff" }).fill("s_barrier");
  await becomes(tally(mirx), "No match");
  await mirx.page.keyboard.press("Escape");
  await becomes(focused(mirx), "Diff");
  assert.equal(await mirx.page.locator(".search-bar").count(), 0);
});

test("a match in a fold or in a closed use is brought out", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(farApart(100).replace("S_NOP 0\n    ".repeat(50), (nops) => `${nops}S_SLEEP 5\n    `));
  const fold = mirx.page.getByRole("checkbox", { name: "Changes only" });
  await fold.check();
  await mirx.diff.locator(".fold").first().waitFor();
  assert.equal(await mirx.row("S_SLEEP").count(), 0);
  await find(mirx, mirx.diff, "s_sleep");
  await says(mirx.selected, /S_SLEEP 5/);
  assert.ok(await fold.isChecked());
  assert.equal(await mirx.diff.locator(".fold").count(), 2);
  await mirx.page.keyboard.press("Escape");

  await fold.uncheck();
  await mirx.paste(kernel("  s_sleep 1\n  PAD", MACROS));
  await becomes(listed(mirx), ["s_sleep 1", "closed PAD", "s_endpgm"]);
  await find(mirx, mirx.diff, "sleep 2");
  await says(mirx.selected, /s_sleep 2/);
  await becomes(tally(mirx), "1 of 1");
});

test("a register is found in the other spelling, inside tuples, and in what Brief hides", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await find(mirx, mirx.diff, "v1");
  await becomes(marked(mirx.diff), ["$vgpr0_vgpr1", "$vgpr0_vgpr1", "$vgpr0_vgpr1"]);
  await mirx.button("Assembly").click();
  await find(mirx, mirx.diff, "$vgpr2");
  await becomes(marked(mirx.diff), ["v2", "v2"]);

  await mirx.button("MIR").click();
  await mirx.page.getByRole("checkbox", { name: "Brief" }).check();
  await find(mirx, mirx.diff, "$scc");
  await says(mirx.selected, /S_NOT_B32 \$sgpr2, implicit-def \$scc/);
  await find(mirx, mirx.editor, "s[0:1]");
  await becomes(marked(mirx.editor), ["$sgpr0_sgpr1", "$sgpr0_sgpr1"]);
});

test("the editor's search reaches all of the text, takes the diff along, and follows edits", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(`# é 😀\n${ladder(2000)}${mir("last", "S_SLEEP 1\nS_SLEEP 2\nS_ENDPGM 0")}`);
  await find(mirx, mirx.editor, "s_sleep");
  await becomes(tally(mirx), "1 of 2");
  await becomes(marked(mirx.editor), ["S_SLEEP", "S_SLEEP"]);
  await says(mirx.selected, /S_SLEEP 1/);
  await mirx.page.keyboard.press("Shift+Enter");
  await becomes(tally(mirx), "2 of 2");
  await says(mirx.editor.locator(".cm-line:has(.current)"), /S_SLEEP 2/);

  await mirx.editor.focus();
  await mirx.page.keyboard.type("S_NOP");
  await says(mirx.selected, /S_NOP 2/);
  await becomes(tally(mirx), "1 found");
  await mirx.button("Close the search").click();
  await becomes(focused(mirx), "Input");
  await becomes(marked(mirx.editor), []);
});

test("Ctrl+F goes by the focus, and is the browser's own in Why", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  const opens = async (area: Visit["diff"], name: string) => {
    await area.press("ControlOrMeta+f");
    await becomes(focused(mirx), name);
    await mirx.page.keyboard.press("Escape");
  };
  await opens(mirx.editor, "Find in Input");
  await opens(mirx.diff, "Find in the diff");
  await opens(mirx.button("Share"), "Find in the diff");
  await mirx.button("Find in the text").click();
  await becomes(focused(mirx), "Find in Input");
  await mirx.page.keyboard.press("Escape");

  const isLeftAlone = await mirx.why.evaluate((why) =>
    why.dispatchEvent(new KeyboardEvent("keydown", { key: "f", ctrlKey: true, bubbles: true, cancelable: true })),
  );
  assert.ok(isLeftAlone);
  await mirx.button("Output").click();
  await mirx.page.getByRole("textbox", { name: "Output" }).waitFor();
  await opens(mirx.button("Output"), "Find in Output");
});

test("the diff's search leads to the other functions that match, also in what their macros give", async (t) => {
  const mirx = await visit(t);
  const others = "plain:\n  s_sleep 9\n  s_endpgm\nfetching:\n  s_sleep 9\n  FETCH v1\n  s_endpgm\n";
  await mirx.paste(kernel("  s_barrier", MACROS) + others);
  await mirx.picker("Function").selectOption("k");
  const elsewhere = mirx.page.locator(".elsewhere");
  await find(mirx, mirx.diff, "s_barrier");
  await says(elsewhere, /No other function has a match/);
  await find(mirx, mirx.diff, "ds_read");
  await becomes(tally(mirx), "No match");
  await becomes(() => elsewhere.getByRole("button").allInnerTexts(), ["fetching"]);

  await elsewhere.getByRole("button").click();
  await says(mirx.selected, /ds_read_b32 v1/);
  await becomes(tally(mirx), "1 of 1");
  assert.deepEqual([await mirx.functionName(), await focused(mirx)()], ["fetching", "Find in the diff"]);
});
