// Allocated MIR as assembly, and the passes that it gets when nothing names any.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, visit } from "./driver";
import { lateLoad, link, mir, run, twoLoads, WAITS } from "./inputs";

/** On gfx942, llc 22 puts a wait before the V_EXP, and a nop after it. */
const exponent = mir(
  "exponent",
  `
liveins: $vgpr0_vgpr1
$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
$vgpr2 = V_EXP_F32_e32 $vgpr2, implicit $mode, implicit $exec
$vgpr3 = V_NOT_B32_e32 $vgpr2, implicit $exec
S_ENDPGM 0`,
);

test("the switch shows rows and reasons as assembly, and a link and a draft keep it", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.row("S_WAITCNT 49279").click();
  await mirx.button("Assembly").click();
  await says(mirx.selected, /s_waitcnt lgkmcnt\(0\)/);
  await says(mirx.why.locator("h3"), /s_not_b32[^]* s2\b/);

  const reader = await visit(t, { address: await mirx.share() });
  await says(reader.selected, /s_waitcnt lgkmcnt\(0\)/);
  await mirx.page.reload();
  await mirx.row("global_load_dword v3, v[0:1], off offset:4").waitFor();

  await mirx.button("MIR").click();
  await becomes(mirx.changes, ["inserted S_WAITCNT", "inserted S_WAITCNT"]);
  await mirx.paste(lateLoad);
  await becomes(() => mirx.button("Assembly").count(), 0);
});

test("pasted MIR gets the late passes, and a link from before them does not", async (t) => {
  const mirx = await visit(t, { address: link({ settings: { gpu: "gfx942" } }, exponent) });
  await becomes(mirx.changes, ["inserted S_WAITCNT"]);
  assert.deepEqual(await mirx.passesOn(), [WAITS]);
  await mirx.paste(`# again\n${exponent}`);
  await becomes(mirx.changes, ["inserted S_WAITCNT", "inserted S_NOP"]);
});

test("idle passes are folded to their checkboxes, which keep their place", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(exponent);
  await mirx.picker("GPU").selectOption("gfx942");
  const folded = mirx.page.locator(".idle-passes");
  const clauses = mirx.pass("si-insert-hard-clauses");
  const nameWidth = async () => (await folded.getByText("si-mode-register").boundingBox())?.width ?? 0;
  await mirx.button("7 idle").waitFor();
  assert.ok((await nameWidth()) <= 1);

  const place = await clauses.boundingBox();
  await clauses.uncheck();
  await mirx.button("6 idle").waitFor();
  await mirx.settled();
  assert.ok(await clauses.evaluate((box) => box === document.activeElement));
  const now = await clauses.boundingBox();
  assert.ok(place && now && Math.abs(now.x - place.x) < 6 && Math.abs(now.y - place.y) < 6);

  // A half-typed line leaves the fold as it is, but its passes are no longer called idle.
  await mirx.editor.getByText("S_ENDPGM").click();
  await mirx.page.keyboard.press("End");
  await mirx.page.keyboard.type(", $");
  await mirx.page.locator(".diff-error").waitFor();
  assert.equal(await folded.getByRole("checkbox").count(), 7);

  await mirx.button("6 not run").click();
  await becomes(async () => (await nameWidth()) > 50, true);
});

test("the bar names the passes that llc has between two of ours", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(run("gfx1100", `postmisched,${WAITS}`) + exponent);
  await mirx.button("llc runs more").click();
  await says(mirx.page.locator(".menu-list"), /Between postmisched and si-insert-waitcnts.*gcn-create-vopd/);
});
