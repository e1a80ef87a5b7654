// What the page says of a whole file, of text that it skipped, and of a function with an error.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";

const target = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n';

/** The first of its two loads is read after this count, so only 0 and 1 are safe. */
const kernel = (name: string, count: number | string, before = "") => `${name}:
  global_load_dword v1, v0, s[0:1]
  global_load_dword v2, v0, s[2:3]
  s_waitcnt vmcnt(${count})
${before}  v_not_b32_e32 v3, v1
  s_endpgm
`;

const mir = (name: string, code: string) => `---
name: ${name}
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    ${code}
    S_ENDPGM 0
...
`;
const use = "$vgpr3 = V_MOV_B32_e32 $vgpr2, implicit $exec";

const result = (mirx: Visit) => mirx.page.getByRole("region", { name: "Result" });
const ticks = (mirx: Visit) => () => mirx.audit.locator(".fine").count();
const options = (mirx: Visit) => () => mirx.picker("Function").locator("option").allTextContents();

test("a file opens on its function with an error, and has a tick only once no function has one", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(target + kernel("a", 1) + kernel("b", 1) + kernel("c", 2));
  assert.equal(await mirx.functionName(), "c");
  await says(mirx.audit, /1 error in 1 of 3 functions/);
  await says(mirx.selected, /v_not_b32/);
  await becomes(options(mirx), ["a", "b", "c · ✗1"]);

  await mirx.picker("Function").selectOption("a");
  await says(mirx.audit, /This function has no missing wait/);
  await says(mirx.audit, /1 error in 1 of 3 functions/);
  assert.equal(await ticks(mirx)(), 0);

  await mirx.audit.getByRole("button", { name: "c", exact: true }).click();
  await mirx.button("Change the wait to vmcnt(1)").click();
  await says(mirx.audit, /no error in 3 functions/);
  await becomes(ticks(mirx), 2);
  assert.equal(await mirx.functionName(), "c");
});

test("a file opens on its first function that changes", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(mir("idle", "S_NOP 0") + mir("waits", use));
  assert.equal(await mirx.functionName(), "waits");
  await says(result(mirx), /changes in 1 of 2 functions/);
  await becomes(options(mirx), ["idle", "waits · +1"]);
});

test("skipped text is a finding, and the audit is incomplete", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(target + kernel("k", 0, "  what now?\n"));
  await says(mirx.audit.locator(".pane-head"), /incomplete/);
  await says(mirx.audit.getByRole("listitem"), /^Line 6 /);
  assert.equal(await ticks(mirx)(), 0);
  assert.doesNotMatch(await mirx.audit.innerText(), /No missing wait|stricter/);
});

test("Changes only keeps the row of a finding", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(target + kernel("k", 2, "  s_nop 0\n".repeat(12)));
  await mirx.page.getByRole("checkbox", { name: "Changes only" }).check();
  await says(mirx.diff, /unchanged lines/);
  await says(mirx.diff, /v_not_b32/);
});

test("a comparison speaks for all functions, and compares values", async (t) => {
  const mirx = await visit(t);
  const text = (count: number, last: string) =>
    `${target}.set PF, ${count}\n${kernel("same", 1)}${kernel("tuned", "PF")}${kernel(last, 1)}`;
  await mirx.paste(text(1, "old"));
  await mirx.choose("Tools", "Compare with a second text");
  await mirx.paste(text(0, "new"), mirx.page.getByRole("textbox").nth(1));
  await says(result(mirx), /differences in 3 of 4 functions, 1 only in the first text, 1 only in the second text/);
  await becomes(options(mirx), ["same", "tuned · waits differ ~1", "old · only in the first text", "new · only in the second text"]);
  assert.equal(await mirx.functionName(), "tuned");
  await says(mirx.diff.locator("[data-change=rewritten]"), /vmcnt\(0\)/);
});

test("Debug check names its passes, and speaks for all functions", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(mir("a", `${use}\n    DBG_VALUE $vgpr3, $noreg`) + mir("b", use));
  await mirx.button("Debug check").click();
  await says(result(mirx), /After si-insert-waitcnts, .*si-pre-emit-peephole.*, the code is the same/);
  await says(result(mirx), /change no code in 2 functions/);
});

test("an error is shown over the last diff, and the GPU and the passes stay", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(`${target}k:\n  s_endpgm`);
  await says(mirx.page.locator(".diff .row"), /s_endpgm/);
  await mirx.editor.press("ControlOrMeta+End");
  await mirx.page.keyboard.insertText("\n  s_waitcnt vmcnt(");
  await says(mirx.page.locator(".diff-error"), /Line 4/);
  await says(mirx.page.locator(".diff.stale .row"), /s_endpgm/);
  assert.equal(await mirx.picker("GPU").inputValue(), "gfx942");

  await mirx.paste("bb.0:\n  %0:vgpr_32 = IMPLICIT_DEF\n  S_ENDPGM 0");
  await becomes(() => mirx.page.locator(".diff-error").count(), 0);
  await mirx.editor.press("ControlOrMeta+End");
  await mirx.page.keyboard.insertText(", (");
  await says(mirx.page.locator(".diff-error"), /Line 3/);
  assert.ok(await mirx.pass("machine-scheduler").isChecked());
  const passes = await mirx.page.getByRole("navigation", { name: "Passes" }).innerText();
  assert.match(passes, /not run/);
  assert.doesNotMatch(passes, /no change/);
});

test("a summary of many functions is one line, which steps through them", async (t) => {
  const mirx = await visit(t);
  const name = (number: number) => `a_rather_long_name_${number}`;
  await mirx.paste(Array.from({ length: 9 }, (_, at) => mir(name(at), at === 1 ? "S_NOP 0" : use)).join(""));
  const summary = result(mirx).locator(".summary");
  await says(summary, /changes in 8 of 9 functions/);
  assert.ok(((await summary.boundingBox())?.height ?? Infinity) < 30);
  for (const [way, number] of [["next", 2], ["previous", 0], ["previous", 8]] as const) {
    await summary.getByRole("button", { name: way }).click();
    await becomes(mirx.functionName, name(number));
  }
});
