// "Why is my GEMM's loop slow, and what do I change?", from the compiler's output.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";

/** Compiled with debug information from core/tests/loops/gemm.hip, whose lines the test names. */
const GEMM = readFileSync("static/examples/gemm.s", "utf8");

const loops = ({ page }: Visit) => page.getByRole("region", { name: "Loops" });
const stalls = (mirx: Visit) => loops(mirx).getByRole("list", { name: "Stalls" }).getByRole("listitem");

const kernel = (name: string, body: string) =>
  `${name}:\n.L${name}:\n${body}\ns_cbranch_scc0 .L${name}\ns_endpgm\n`;
const LOAD = "global_load_dword v2, v[0:1], off\ns_waitcnt vmcnt(0)\nv_add_f32 v3, v3, v2";

test("a pasted GEMM opens at its costliest stall, and one click says what to change in the source", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(GEMM);
  await says(mirx.selected, /s_waitcnt vmcnt\(1\)/);
  await says(mirx.page.locator(".costliest"), /\.LBB0_2 \(gemm\.hip:28\), takes \d+ cycles a trip/);

  await mirx.button("See why, and what to try").click();
  // As in the comments that LLVM writes after the kernel.
  await says(loops(mirx), /32 VGPRs, 16 SGPRs, 16384 bytes of LDS\. Occupancy: 4 of 8 waves/);
  await says(loops(mirx), /4 matrix/);
  await says(stalls(mirx).first(), /vmcnt\(1\)[^]*Waits for global_load_dwordx4 line\s\d+ \(gemm\.hip:29\)/);
  const advice = loops(mirx).locator(".advice");
  await says(advice.first(), /\(gemm\.hip:29\) issues after 2 matrix instructions[^]*sched_barrier/);
  await says(advice.last(), /scalar load s_load_dword line\s\d+ \(gemm\.hip:22\)[^]*asm volatile/);

  await advice.last().getByRole("button").first().click();
  await says(mirx.why, /s_load_dword/);
  await mirx.button("Show in the diff").click();
  await says(mirx.selected, /\.LBB0_2/);
});

test("the loops follow the latencies, which a link keeps and the timeline shares", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(`; gfx942\n${kernel("sum", LOAD)}`);
  await mirx.button("Loops").click();
  // The wait, the addition and the branch take 4 cycles each once the load is done.
  await says(loops(mirx), /412 cycles a trip/);
  await loops(mirx).getByLabel("Vector memory").fill("100");
  await mirx.page.keyboard.press("Tab");
  await says(loops(mirx), /112 cycles a trip/);

  const again = await visit(t, { address: await mirx.share() });
  await says(stalls(again), /^96/);
  await again.button("Wave").click();
  await says(again.page.getByRole("region", { name: "Timeline" }), /192 stalled/);
});

test("a file of kernels opens on the one with the costliest loop, unless one has an error", async (t) => {
  const mirx = await visit(t);
  const kernels = `; gfx942\n${kernel("cheap", "v_add_f32 v3, v3, v2")}${kernel("costly", LOAD)}`;
  await mirx.paste(kernels);
  await becomes(mirx.functionName, "costly");
  await says(mirx.selected, /s_waitcnt/);

  await mirx.paste(kernel("racing", LOAD.replace("vmcnt(0)", "vmcnt(1)")) + kernels.replaceAll("v3", "v4"));
  await says(mirx.selected, /v_add_f32/);
  assert.equal(await mirx.functionName(), "racing");
  assert.equal(await mirx.page.locator(".costliest").count(), 0);
});

test("a long label does not push the cycles out of the line on the costliest loop", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(`; gfx942\n${kernel("gemm_64x64x4_".repeat(12), LOAD)}`);
  const line = mirx.page.locator(".costliest");
  await says(line, /412 cycles a trip/);
  assert.ok(await line.evaluate((words) => words.scrollWidth <= words.clientWidth));
});
