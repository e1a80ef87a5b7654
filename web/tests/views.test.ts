// Two GPUs, the graph and the calculator.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, visit } from "./driver";
import { link, mir, run, WAITS } from "./inputs";

// The expected waits are llc 22's for this function on each GPU.
const LOOP = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o -
---
name: sum
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    GLOBAL_STORE_DWORD $vgpr4_vgpr5, $vgpr6, 0, 0, implicit $exec
    $vgpr3 = V_MAC_F32_e32 $vgpr2, $vgpr2, $vgpr3, implicit $mode, implicit $exec

  bb.1:
    $sgpr4 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0
    S_CBRANCH_SCC1 %bb.1, implicit $scc

  bb.2:
    S_ENDPGM 0
...
`;

test("two GPUs line up their waits, and a permalink restores the pair", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(LOOP);
  await mirx.button("Two GPUs").click();
  await mirx.page.getByRole("combobox", { name: "Compare with" }).selectOption("gfx1100");
  const again = await visit(t, { address: await mirx.share() });
  const differing = again.page.locator(".paired .differs");
  await says(differing.first(), /vmcnt\(1\)[^]*vmcnt\(0\)/);
  await says(differing.nth(1), /V_MAC_F32_e32[^]*not on gfx1100/);
});

test("two GPUs starts with another RUN line's, and marks what llvm-mc refuses there", async (t) => {
  const runLines = ["gfx1100", "gfx942"].map((gpu) => `; RUN: llvm-mc -triple=amdgcn -mcpu=${gpu} %s\n`).join("");
  const text = `${runLines}k:\ns_load_b32 s0, s[0:1], 0x0\nv_fma_f32 v0, s2, s3, v2\ns_endpgm\n`;
  const { page } = await visit(t, { address: link({ view: { view: "gpus" } }, text) });
  await becomes(() => page.getByRole("combobox", { name: "Compare with" }).inputValue(), "gfx942");
  await says(page.locator(".view-bar"), /llvm-mc would refuse 2 on gfx942/);
  await says(page.locator(".paired td:has(mark)"), /^s_load_b32.*not on gfx942\nv_fma_f32.*not on gfx942\n.+$/);
});

test("on a phone, and with Changes only, a block of the graph leads to its rows and hands on the focus", async (t) => {
  const blocks = Array.from({ length: 30 }, (_, at) => `\n  bb.${at + 1}:\n    S_SLEEP ${at + 1}\n`).join("");
  const first = mir("chain", "$vgpr2 = DS_READ_B32_gfx9 undef $vgpr0, 0, 0, implicit $exec\nS_NOP 0, implicit $vgpr2");
  const text = run("gfx900", WAITS) + first.replace("...", `${blocks}    S_ENDPGM 0\n...`);
  const viewport = { width: 390, height: 720 };
  const mirx = await visit(t, { viewport, address: link({ view: { view: "graph", fold: "1" } }, text) });
  await mirx.page.getByRole("button", { name: /^bb\.25/ }).press("Enter");
  await says(mirx.selected, /bb\.25/);
  await eventually(async () => {
    const row = await mirx.row("S_SLEEP 25").boundingBox();
    assert.ok(row && row.y > 0 && row.y + row.height < viewport.height);
  });
  assert.ok(await mirx.diff.evaluate((diff) => diff === document.activeElement));
});

test("the graph shows loops, changes and what is in flight", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(LOOP);
  await mirx.button("Graph").click();
  const blocks = mirx.page.getByRole("region", { name: "Control flow" }).getByRole("listitem");
  await says(blocks.first(), /\+1[^]*vmcnt: GLOBAL_STORE_DWORD/);
  await says(blocks.nth(1), /loop header[^]*to bb\.1, bb\.2[^]*lgkmcnt: \$sgpr4/);
  await blocks.nth(1).getByRole("button").click();
  await says(mirx.selected, /bb\.1/);
});

test("the calculator goes both ways on each generation", async (t) => {
  const mirx = await visit(t);
  await mirx.button("Calculator").click();
  const question = mirx.page.getByLabel("Immediate or counts");
  const generation = (name: string) => mirx.page.locator(".calculator section").filter({ hasText: name });
  await question.fill("49279");
  await says(generation("gfx9"), /s_waitcnt lgkmcnt\(0\)/);
  await question.fill("vmcnt(1)");
  await says(generation("gfx9"), /3953/);
  await says(generation("gfx11"), /2039/);
  await says(generation("gfx12"), /s_wait_loadcnt 0x1/);
});

test("hovering or selecting an instruction gives its kind, counters and latency", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(LOOP);
  const facts = "Global memory load · counts on vmcnt · latency 80 in LLVM's model of gfx900";
  const code = mirx.row("GLOBAL_LOAD_DWORD").locator("code");
  await code.hover();
  await becomes(() => code.getAttribute("title"), facts);
  await code.click();
  await becomes(() => mirx.page.locator(".facts").innerText(), facts);
});
