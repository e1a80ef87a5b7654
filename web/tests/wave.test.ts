import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";

// Scalar loads finish in any order, so `lgkmcnt(1)` protects neither of them.
const SCALAR_RACE = `; gfx942
s_load_dword s4, s[0:1], 0x0
s_load_dword s5, s[0:1], 0x4
s_waitcnt lgkmcnt(1)
s_add_i32 s6, s4, 1
s_endpgm
`;

const status = ({ page }: Visit) => page.locator(".wave-status");
const queue = ({ page }: Visit) => page.getByRole("group", { name: "lgkmcnt" }).getByRole("button");
const queued = (opened: Visit) => () => queue(opened).locator("code").allInnerTexts();

test("the order of completion decides whether a race happens", async (t) => {
  const opened = await visit(t);
  await opened.paste(SCALAR_RACE);
  await opened.button("Wave").click();
  await says(status(opened), /Next: s_load_dword at line 2/);
  await opened.button("Run").click();
  await says(status(opened), /Stalled: lgkmcnt is 2, and the wave waits until it is 1/);
  await becomes(queued(opened), ["s4", "s5"]);

  await queue(opened).filter({ hasText: "s4" }).click();
  await becomes(queued(opened), ["s5"]);
  await opened.button("Run").click();
  await says(status(opened), /^The wave has reached the end/);

  await opened.button("Restart").click();
  await becomes(queued(opened), []);
  await opened.button("Run").click();
  await queue(opened).filter({ hasText: "s5" }).click();
  await becomes(queued(opened), ["s4"]);
  await opened.button("Run").click();
  await says(status(opened), /Race: s_add_i32 at line 5 read the old value of s4/);

  const again = await visit(t, { address: await opened.share() });
  await says(status(again), /Race: s_add_i32 at line 5/);
  await again.button("Back").click();
  await says(status(again), /^Next: s_add_i32 at line 5/);
});

test("an audit error replays in the stepper", async (t) => {
  const opened = await visit(t);
  await opened.paste(SCALAR_RACE);
  await opened.page.getByRole("region", { name: "Audit" }).getByRole("button", { name: /Line 5/ }).click();
  await opened.button("Replay in the stepper").click();
  await says(status(opened), /Race: s_add_i32 at line 5 read the old value of s4/);
  await becomes(queued(opened), ["s4"]);
});

test("a wait that is too weak for a barrier replays with two waves", async (t) => {
  const opened = await visit(t);
  await opened.paste(readFileSync("static/examples/double-buffer.s", "utf8"));
  await opened.page.getByRole("region", { name: "Audit" }).getByRole("button", { name: /Line 18/ }).click();
  await opened.button("Replay in the stepper").click();
  await says(status(opened), /Race: wave 1's ds_read_b32 .* Wave 0's global_load_lds_dword .* still in flight/);

  const again = await visit(t, { address: await opened.share() });
  await says(status(again), /Race: wave 1's/);
  await again.button("Back").click();
  const loads = again.page.getByRole("group", { name: "Wave 0 vmcnt" }).getByRole("button");
  await becomes(() => loads.count(), 2);
  await loads.first().click();
  await becomes(() => loads.count(), 1);
  await again.button("Step").click();
  await says(status(again), /^Next: /);

  await again.button("Restart").click();
  await again.button("Add a wave").click();
  await again.button("Wave 1").click();
  await becomes(() => again.button("Wave 1").getAttribute("aria-pressed"), "true");
  await again.button("Run").click();
  await says(status(again), /Wave 1 waits at the barrier until wave 0 has signalled it/);
});

test("a barrier's warning earns no tick, and replays as a possible race", async (t) => {
  const opened = await visit(t);
  await opened.paste("; gfx942\nds_write_b32 v5, v1\ns_barrier\nds_read_b32 v2, v6\ns_endpgm\n");
  const audit = opened.page.getByRole("region", { name: "Audit" });
  await audit.getByRole("button", { name: /Line 3/ }).click();
  await becomes(() => audit.getByRole("img", { name: "no error" }).count(), 0);
  await opened.button("Replay in the stepper").click();
  await says(status(opened), /Possible race: wave 1's ds_read_b32 at line 4 read LDS. Wave 0's ds_write_b32 at line 2/);
});

test("the timeline follows the latencies", async (t) => {
  const opened = await visit(t);
  await opened.paste(SCALAR_RACE.replace("lgkmcnt(1)", "lgkmcnt(0)"));
  await opened.button("Wave").click();
  const timeline = opened.page.getByRole("region", { name: "Timeline" });
  // The second load issues at cycle 4, and the wait is reached at cycle 8.
  await says(timeline, /76 stalled/);
  await timeline.getByLabel("Scalar memory").fill("200");
  await opened.page.keyboard.press("Tab");
  await says(timeline, /196 stalled/);
});
