// The stepper's queues, races and timeline, and its controls.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";
import { link } from "./inputs";

// Scalar loads finish in any order, so `lgkmcnt(1)` protects neither of them.
const SCALAR_RACE = `; gfx942
s_load_dword s4, s[0:1], 0x0
s_load_dword s5, s[0:1], 0x4
s_waitcnt lgkmcnt(1)
s_add_i32 s6, s4, 1
s_endpgm
`;

const queue = ({ page }: Visit) => page.getByRole("group", { name: "lgkmcnt" }).getByRole("button");
const queued = (mirx: Visit) => () => queue(mirx).locator("code").allInnerTexts();

test("the order of completion decides whether a race happens", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(SCALAR_RACE);
  await mirx.button("Wave").click();
  await says(mirx.waveStatus, /Next: s_load_dword at line 2/);
  await mirx.button("Run").click();
  await says(mirx.waveStatus, /Stalled: lgkmcnt is 2, and the wave waits until it is 1/);
  await becomes(queued(mirx), ["s4", "s5"]);

  await queue(mirx).filter({ hasText: "s4" }).click();
  await becomes(queued(mirx), ["s5"]);
  await mirx.button("Run").click();
  await says(mirx.waveStatus, /^The wave has reached the end/);

  await mirx.button("Restart").click();
  await becomes(queued(mirx), []);
  await mirx.button("Run").click();
  await queue(mirx).filter({ hasText: "s5" }).click();
  await becomes(queued(mirx), ["s4"]);
  await mirx.button("Run").click();
  await says(mirx.waveStatus, /Race: s_add_i32 at line 5 read the old value of s4/);

  const again = await visit(t, { address: await mirx.share() });
  await says(again.waveStatus, /Race: s_add_i32 at line 5/);
  await again.button("Back").click();
  await says(again.waveStatus, /^Next: s_add_i32 at line 5/);
});

test("an audit error replays in the stepper", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(SCALAR_RACE);
  await mirx.audit.getByRole("button", { name: /Line 5/ }).click();
  await mirx.button("Replay in the stepper").click();
  await says(mirx.waveStatus, /Race: s_add_i32 at line 5 read the old value of s4/);
  await becomes(queued(mirx), ["s4"]);
});

test("a wait that is too weak for a barrier replays with two waves", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(readFileSync("static/examples/double-buffer.s", "utf8"));
  await mirx.audit.getByRole("button", { name: /Line 18/ }).click();
  await mirx.button("Replay in the stepper").click();
  await says(mirx.waveStatus, /Race: wave 1's ds_read_b32 .* Wave 0's global_load_lds_dword .* still in flight/);

  const again = await visit(t, { address: await mirx.share() });
  await says(again.waveStatus, /Race: wave 1's/);
  await again.button("Back").click();
  const loads = again.page.getByRole("group", { name: "Wave 0 vmcnt" }).getByRole("button");
  await becomes(() => loads.count(), 2);
  await loads.first().click();
  await becomes(() => loads.count(), 1);
  await again.button("Step").click();
  await says(again.waveStatus, /^Next: /);

  await again.button("Restart").click();
  await again.button("Add a wave").click();
  await again.button("Wave 1").click();
  await becomes(() => again.button("Wave 1").getAttribute("aria-pressed"), "true");
  await again.button("Run").click();
  await says(again.waveStatus, /Wave 1 waits at the barrier until wave 0 has signalled it/);
});

test("a barrier's warning earns no tick, and replays as a possible race", async (t) => {
  const mirx = await visit(t);
  await mirx.paste("; gfx942\nds_write_b32 v5, v1\ns_barrier\nds_read_b32 v2, v6\ns_endpgm\n");
  const { audit } = mirx;
  await audit.getByRole("button", { name: /Line 3/ }).click();
  await becomes(() => audit.getByRole("img", { name: "no error" }).count(), 0);
  await mirx.button("Replay in the stepper").click();
  await says(mirx.waveStatus, /Possible race: wave 1's ds_read_b32 at line 4 read LDS. Wave 0's ds_write_b32 at line 2/);
});

test("the timeline follows the latencies", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(SCALAR_RACE.replace("lgkmcnt(1)", "lgkmcnt(0)"));
  await mirx.button("Wave").click();
  const timeline = mirx.page.getByRole("region", { name: "Timeline" });
  // The second load issues at cycle 4, and the wait is reached at cycle 8.
  await says(timeline, /76 stalled/);
  await timeline.getByLabel("Scalar memory").fill("200");
  await mirx.page.keyboard.press("Tab");
  await says(timeline, /196 stalled/);
});

const NOPS = `; gfx942\n${"s_nop 0\n".repeat(10)}s_endpgm\n`;

test("moves that are made before the engine has answered all count", async (t) => {
  const mirx = await visit(t, { address: link({ view: { view: "wave" } }, NOPS) });
  await says(mirx.waveStatus, /at line 2\b/);
  // No answer can come between the events of one task.
  await mirx.page.locator(".wave").evaluate((wave) => {
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight"]) {
      wave.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
    }
    for (let click = 0; click < 4; click++) wave.querySelector<HTMLElement>(".step")?.click();
  });
  await says(mirx.waveStatus, /at line 9\b/);
});

test("the wave plays at the chosen speed, which the diff's player shares", async (t) => {
  const mirx = await visit(t, { address: link({ view: { view: "wave" } }, NOPS) });
  const speed = mirx.page.getByRole("combobox", { name: "Speed" });
  const delays = await mirx.page.evaluateHandle(() => {
    const [asked, set] = [[] as number[], setTimeout];
    Object.assign(window, { setTimeout: (run: () => void, delay: number) => (asked.push(delay), set(run, delay)) });
    return asked;
  });
  await speed.selectOption("4×");
  await mirx.button("Play").click();
  await says(mirx.waveStatus, /reached the end/);
  // With reduced motion, a step takes 1.5 s at normal speed.
  assert.ok((await delays.jsonValue()).filter((delay) => delay === 375).length >= 9);

  await mirx.page.goto(new URL("#example=counting", mirx.page.url()).href);
  await mirx.diff.waitFor();
  assert.equal(await speed.inputValue(), "4");
});
