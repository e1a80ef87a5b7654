// The outline, and going from change to change.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";
import { ladder, mir, twoLoads } from "./inputs";
import { kernel } from "./macros";
import { faultsAtEachSize } from "./reach";

async function openOutline(mirx: Visit) {
  await mirx.button("Outline").click();
  const outline = mirx.page.getByRole("navigation", { name: "Outline" });
  return { outline, entries: outline.getByRole("listitem") };
}

test("buttons and keys lead from change to change, and round", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await says(mirx.selected, /vmcnt\(1\)/);
  await mirx.button("Next change").click();
  await says(mirx.selected, /lgkmcnt\(0\)/);
  await mirx.diff.press("n");
  await says(mirx.selected, /vmcnt\(1\)/);
  await mirx.diff.press("p");
  await says(mirx.selected, /lgkmcnt\(0\)/);

  await mirx.button("Before the first edit").click();
  await becomes(mirx.waits, []);
  await mirx.button("Previous change").click();
  await says(mirx.selected, /lgkmcnt\(0\)/);
});

test("the outline leads to loops, waits and findings", async (t) => {
  const mirx = await visit(t);
  const loop = "top:\n  ds_read_b32 v1, v0\n  s_waitcnt lgkmcnt(0)\n  v_not_b32 v2, v1\n  s_cbranch_scc1 top";
  await mirx.paste(kernel(`  s_sleep 1\n${loop}\n  ds_read_b32 v3, v0\n  v_bfrev_b32 v4, v3`, ""));
  const { outline, entries } = await openOutline(mirx);
  await says(entries, /^5\s+top\s+4 instructions, 1 wait$/);
  await entries.click();
  await says(mirx.selected, /top:/);

  await outline.getByRole("button", { name: "Waits 1" }).click();
  await entries.filter({ hasText: /before v_not_b32.* in loop top/ }).click();
  await says(mirx.selected, /s_waitcnt/);
  await outline.getByRole("button", { name: "Findings 1" }).click();
  await entries.filter({ hasText: "v3" }).click();
  await says(mirx.selected, /v_bfrev_b32/);
  assert.equal(await mirx.page.locator(":focus").getAttribute("aria-current"), "true");
});

test("hundreds of functions and thousands of waits are listed a page at a time", async (t) => {
  const mirx = await visit(t);
  const others = Array.from({ length: 300 }, (_, number) => mir(`kernel_${number}`, `S_SLEEP ${number}\nS_ENDPGM 0`));
  await mirx.paste(ladder(2000) + others.join(""));
  const { outline, entries } = await openOutline(mirx);
  await outline.getByRole("button", { name: "Waits 2000" }).click();
  await outline.getByRole("button", { name: "Previous page" }).click();
  await says(outline.getByRole("status"), /1951–2000/);
  assert.equal(await entries.count(), 50);
  await entries.last().click();
  await mirx.row("$vgpr0, 1999,").waitFor();

  await outline.getByRole("button", { name: "Functions 301" }).click();
  await outline.getByRole("searchbox").fill("L_27");
  await becomes(() => entries.count(), 11);
  await entries.first().click();
  await becomes(mirx.functionName, "kernel_27");
  await mirx.page.keyboard.press("ArrowDown");
  await mirx.row("S_SLEEP 270").waitFor();
  await says(mirx.editor, /name: kernel_270/);
});

test("the outline and both searches can be reached at every size", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(ladder(100));
  const { outline } = await openOutline(mirx);
  await outline.getByRole("button", { name: "Next page" }).waitFor();
  await mirx.button("Find in the diff").click();
  await mirx.button("Find in the text").click();
  assert.deepEqual(await faultsAtEachSize(mirx.page, "outline and search"), []);
});
