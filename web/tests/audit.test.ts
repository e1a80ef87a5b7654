// The audit, on assembly and on the result of the passes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { twoLoads } from "./inputs";

/** Three LDS reads. Reading the second needs lgkmcnt(1). */
const reads = (wait: string) => `ds_read_b32 v1, v0
ds_read_b32 v2, v0 offset:4
ds_read_b32 v3, v0 offset:8
s_waitcnt ${wait}
v_not_b32_e32 v4, v2
s_endpgm
`;
const onGfx90a = '.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"\n';

const errors = (mirx: Visit) =>
  mirx.audit.getByRole("listitem").filter({ has: mirx.page.getByRole("img", { name: "error" }) });

test("a weak wait in assembly is an error with a producer, a rule and a fix that can be undone", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(onGfx90a + reads("lgkmcnt(2)"));
  await says(errors(mirx), /Line 6 .*v2/);
  await says(mirx.editor.locator(".cm-problem.error"), /v_not_b32_e32/);
  await says(mirx.editor.locator(".t-opcode"), /ds_read_b32/);
  await mirx.row("v_not_b32").getByRole("img", { name: "error" }).waitFor();

  await errors(mirx).getByRole("button").click();
  await says(mirx.diff.locator(".related"), /ds_read_b32 v2/);
  const opening = mirx.page.waitForEvent("popup");
  await mirx.why.locator(".finding").getByRole("link").first().click();
  const manual = await opening;
  await manual.locator(":target").waitFor();
  await manual.close();

  await mirx.why
    .getByRole("button", { name: /lgkmcnt\(1\)/ })
    .first()
    .click();
  await says(mirx.editor, /s_waitcnt lgkmcnt\(1\)\nv_not/);
  await says(mirx.audit, /No missing wait/);
  await mirx.editor.press("ControlOrMeta+z");
  await says(errors(mirx), /Line 6/);
});

test("waits can be recomputed, against the user's own", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(onGfx90a + reads("lgkmcnt(0)"));
  await says(mirx.audit.getByRole("listitem"), /lgkmcnt\(1\)/);
  await mirx.button("Recompute waits").click();
  await says(mirx.diff.locator("[data-change=inserted], [data-change=rewritten]"), /s_waitcnt lgkmcnt\(1\)/);
  await mirx.button("Show my own waits").click();
  await becomes(mirx.changes, []);
});

test("the page asks for the GPU where it matters", async (t) => {
  const mirx = await visit(t);
  // Before gfx10 a store counts on vmcnt, so this wait covers the load. From gfx10 on it does not.
  await mirx.paste(
    "global_load_dword v2, v[0:1], off\nglobal_store_dword v[0:1], v3, off\ns_waitcnt vmcnt(1)\nv_not_b32_e32 v4, v2\n",
  );
  await says(mirx.page.locator(".question"), /Choose a GPU/);
  await mirx.picker("GPU").selectOption("gfx1030");
  await says(errors(mirx), /Line 4/);
  await becomes(() => mirx.page.locator(".question").count(), 0);
  await mirx.picker("GPU").selectOption("gfx900");
  await says(mirx.audit, /No missing wait/);
});

test("the text and the result are audited apart", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await says(mirx.audit, /No missing wait/);
  await mirx.audit.getByRole("button", { name: "As written" }).click();
  await eventually(async () => assert.equal(await errors(mirx).count(), 2));
  await mirx.audit.getByText("What is not checked").click();
  await says(mirx.audit, /Hazards were checked only for inline asm/);
});

test("a wait that llc drops is an error in the result, with the path round the loop", async (t) => {
  const mirx = await visit(t, { address: "#example=lost-fence" });
  await says(errors(mirx), /fence's wait is gone/);
  await says(mirx.selected, /S_BARRIER/);
  await says(mirx.why.locator(".finding"), /DS_WRITE_B32/);
  await says(mirx.why.locator(".finding .path"), /bb\.1[^]*bb\.1/);
});
