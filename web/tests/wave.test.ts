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
