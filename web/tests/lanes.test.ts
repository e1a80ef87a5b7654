// The stepper's lanes, its playing and its keys.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { type TestContext, test } from "node:test";
import type { BrowserContextOptions } from "playwright-core";
import { violations } from "./axe";
import { becomes, says, type Visit, visit } from "./driver";
import { link } from "./inputs";
import { faultsAtEachSize } from "./reach";

const EXAMPLE = readFileSync("static/examples/lanes.s", "utf8");
const UNKNOWN = `; gfx942
v_cmp_lt_f32 vcc, v1, v2
s_and_saveexec_b64 s[0:1], vcc
s_cbranch_execz out
s_nop 0
out:
s_endpgm
`;
const LOAD = `; gfx942
global_load_dword v2, v[4:5], off
v_cmp_le_u32 vcc, 64, v0
s_cbranch_vccnz out
s_waitcnt vmcnt(0)
out:
v_mov_b32 v3, v2
s_endpgm
`;

/** Opens a text in the stepper, after the moves of a script. */
const open = (t: TestContext, text: string, wave = "", options: BrowserContextOptions = {}) =>
  visit(t, { address: link({ view: { view: "wave", wave } }, text), ...options });

const strips = ({ page }: Visit) => page.getByRole("region", { name: "Lanes" }).getByRole("img");
const masks = (mirx: Visit) => () => strips(mirx).evaluateAll((all) => all.map((strip) => strip.ariaLabel));
const lane = ({ page }: Visit, number: number) => page.getByRole("option", { name: String(number), exact: true });
const focused = (mirx: Visit) => () =>
  mirx.page.evaluate(() => (document.activeElement === document.body ? "body" : document.activeElement?.textContent));

test("masks are drawn lane by lane, and a branch on a known one takes itself", async (t) => {
  const mirx = await open(t, EXAMPLE, "s2");
  await mirx.button("Step").click();
  await becomes(masks(mirx), ["exec: lanes 0–19", "vcc: lanes 0–19", "s[2:3]: all lanes"]);
  const exec = strips(mirx).first();
  assert.equal(await exec.locator("i.new").count(), 44);
  const heights = await exec
    .locator("i")
    .evaluateAll((cells) => cells.map((cell) => Number.parseFloat(getComputedStyle(cell, "::before").height)));
  assert.deepEqual(
    heights.map((height) => height > 8),
    Array.from({ length: 64 }, (_, number) => number < 20),
  );

  await mirx.page.keyboard.press("ArrowRight");
  await says(mirx.waveStatus, /exec has a lane, so the wave goes to line 11/);
  await mirx.page.keyboard.press("ArrowRight");
  await says(mirx.waveStatus, /^Next: v_and_b32/);

  await mirx.button("Add a wave").click();
  await mirx.button("Wave 1").click();
  await says(mirx.page.getByRole("region", { name: "Lanes" }), /wave 0 exec/);
  for (const next of [/v_cmp_gt_u32/, /s_and_saveexec/, /^exec now has no lane/]) {
    await mirx.button("Step").click();
    await says(mirx.waveStatus, next);
  }
});

test("MIR of wave32 has 32 lanes", async (t) => {
  const mirx = await visit(t, { address: "#example=save-exec" });
  await mirx.button("Wave").click();
  await becomes(() => strips(mirx).first().locator("i").count(), 32);
  await mirx.page.getByRole("group", { name: "Wave" }).getByRole("button", { name: "As written" }).click();
  await says(mirx.waveStatus, /V_CMP_GT_I32/);
  await mirx.button("Step").click();
  await becomes(masks(mirx), ["$exec_lo: all lanes", "$sgpr2: lanes 1–31"]);
});

test("unknown lanes are picked by a quick choice, the pointer or the keyboard, and links keep them", async (t) => {
  const mirx = await open(t, UNKNOWN);
  const { keyboard, mouse } = mirx.page;
  const vcc = () => strips(mirx).nth(1).getAttribute("aria-label");
  await mirx.button("Run").click();
  await says(mirx.waveStatus, /v_cmp_lt_f32 at line 2 makes vcc of values that are not known/);
  await mirx.button("Alternate").click();
  await becomes(vcc, "vcc: the even lanes");
  await becomes(focused(mirx), "Step");

  await mirx.button("Back").click();
  await lane(mirx, 2).hover();
  await mouse.down();
  await lane(mirx, 9).hover();
  await mouse.up();
  await lane(mirx, 63).click();
  await mirx.button("Use these 9").click();
  await becomes(vcc, "vcc: lanes 2–9, 63");
  const again = await visit(t, { address: await mirx.share() });
  await again.button("Step").click();
  await says(again.waveStatus, /^exec now has lanes 2–9, 63/);

  await mirx.button("Back").click();
  await mirx.page.getByRole("listbox", { name: "Lanes to pick" }).focus();
  for (const key of ["ArrowRight", "Space", "Shift+ArrowRight", "Shift+ArrowRight", "End", "Space", "Enter"]) {
    await keyboard.press(key);
  }
  await becomes(vcc, "vcc: lanes 1–3, 63");
  await becomes(focused(mirx), "Step");

  // The key that steps leads to the choices, and makes none.
  await keyboard.press("ArrowLeft");
  await becomes(vcc, "vcc: all lanes unknown");
  for (const key of ["ArrowRight", "ArrowRight", "Enter"]) await keyboard.press(key);
  await becomes(vcc, "vcc: no lane");
});

test("lanes are picked by touch", async (t) => {
  const mirx = await open(t, UNKNOWN, "s", { hasTouch: true, viewport: { width: 390, height: 720 } });
  for (const number of [5, 40]) await lane(mirx, number).tap();
  await mirx.button("Use these 2").tap();
  await says(mirx.waveStatus, /^vcc now has lanes 5, 40/);
});

test("the picker can be reached at every size, and is accessible", async (t) => {
  const mirx = await open(t, UNKNOWN, "s");
  await lane(mirx, 3).click();
  assert.deepEqual(await violations(mirx.page, ".wave"), []);
  assert.deepEqual(await faultsAtEachSize(mirx.page, "the picker"), []);
});

test("the wave's place stays in view when presenting starts", async (t) => {
  const mirx = await open(t, EXAMPLE, "s4b1s5", { viewport: { width: 960, height: 600 } });
  await says(mirx.waveStatus, /Next: s_mov_b64 at line 17/);
  await mirx.button("Present").click();
  await mirx.page.locator("html[data-presenting]").waitFor();
  const isInView = (code: Element) => {
    const [listing, place] = [code, code.querySelector("[aria-current]")].map((it) => it?.getBoundingClientRect());
    return listing && place && place.top >= listing.top && place.bottom <= listing.bottom;
  };
  await becomes(() => mirx.page.locator(".wave-code").evaluate(isInView), true);
  await mirx.page.keyboard.press("PageDown");
  await says(mirx.waveStatus, /Next: v_add_u32 at line 19/);
});

test("the wave plays by itself up to a choice, and lanes move only if motion is welcome", async (t) => {
  for (const reducedMotion of ["reduce", "no-preference"] as const) {
    const mirx = await open(t, UNKNOWN.replace("v_cmp", "s_nop 0\ns_nop 0\nv_cmp"), "", { reducedMotion });
    await mirx.button("Play").click();
    await says(mirx.waveStatus, /Pick its lanes/);
    await becomes(() => mirx.button("Play").getAttribute("aria-disabled"), "true");
    const cell = strips(mirx).locator("i").first();
    const duration = await cell.evaluate((first) => getComputedStyle(first, "::before").transitionDuration);
    assert.equal(duration === "0s", reducedMotion === "reduce");

    await mirx.button("None").click();
    await says(mirx.waveStatus, /^vcc now has no lane/);
    await mirx.page.locator(".wave-code").press("Space");
    await says(mirx.waveStatus, /reached the end/);
  }
});

test("playing can be paused", async (t) => {
  const mirx = await open(t, "; gfx942\ntop:\ns_nop 0\ns_branch top\n");
  await mirx.button("Play").click();
  await mirx.button("Pause").click();
  await becomes(focused(mirx), "Play");
});

test("a released link goes the way that it names, against the mask too", async (t) => {
  const mirx = await open(t, LOAD, "s2b0s");
  await says(mirx.waveStatus, /Race: v_mov_b32 at line 7 read the old value of v2/);
  await mirx.button("Back").click();
  await says(mirx.waveStatus, /^By its values, the wave would have gone to line 5/);
});

test("Why follows the wait that stalls, and the focus stays in the stepper", async (t) => {
  const mirx = await open(t, LOAD.replace("s_cbranch_vccnz", "s_cbranch_scc1"), "s2");
  await mirx.button("Go to line 5").press("Enter");
  await says(mirx.waveStatus, /^Stalled/);
  await says(mirx.why.locator(".pane-head"), /s_waitcnt.*line 5/);
  await becomes(focused(mirx), "Finish the oldest");
  await mirx.page.getByRole("group", { name: "vmcnt" }).getByRole("button").press("Enter");
  await says(mirx.waveStatus, /has finished/);
  await becomes(focused(mirx), "Step");
});

test("the caller's operations show only at the wait for them", async (t) => {
  const mirx = await visit(t, { address: "#example=function-entry" });
  const callers = () => mirx.page.locator(".wave-queue button", { hasText: "caller" }).count();
  await mirx.button("Wave").click();
  await says(mirx.waveStatus, /^Next/);
  assert.equal(await callers(), 0);
  await mirx.button("Run").click();
  await says(mirx.waveStatus, /waits for what its caller may have left/);
  assert.notEqual(await callers(), 0);
  await mirx.button("Finish the oldest").click();
  await becomes(callers, 0);
});

test("a new text or another function starts the wave afresh, and typing does not", async (t) => {
  const kernels = `; gfx942\n${["one", "two"].map((name) => `.type ${name},@function\n${name}:\ns_nop 0\ns_nop 1\ns_endpgm\n`).join("")}`;
  const mirx = await open(t, LOAD, "s");
  await mirx.editor.press("ControlOrMeta+End");
  await mirx.page.keyboard.type("; more");
  await mirx.settled();
  await says(mirx.waveStatus, /^Next: v_cmp_le_u32/);
  await mirx.paste(kernels);
  await says(mirx.waveStatus, /^Next: s_nop at line 4/);
  await mirx.button("Step").click();
  await says(mirx.waveStatus, /^Next: s_nop at line 5/);
  await mirx.picker("Function").selectOption("two");
  await says(mirx.waveStatus, /^Next: s_nop at line 9/);
});

test("the example opens on its wave, and Why says what to do with that", async (t) => {
  const mirx = await visit(t, { address: "#example=lanes" });
  await says(mirx.audit, /No missing wait/);
  await mirx.button("Step").click();
  await says(mirx.waveStatus, /Next: v_cmp/);
  await says(mirx.why, /Step or play the wave/);
});
