// Pasting an input for each pass, toggling it, and stepping through its edits.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, visit } from "./driver";
import { deadTail, EXEC_MASKS, ladder, lateLoad, SCHEDULER, twoLoads, WAITS } from "./inputs";

test("waits appear with their values decoded, and go when the pass is off", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await becomes(mirx.rows, [
    "same GLOBAL_LOAD_DWORD",
    "same GLOBAL_LOAD_DWORD",
    "same S_LOAD_DWORD_IMM",
    "inserted S_WAITCNT",
    "same V_NOT_B32_e32",
    "inserted S_WAITCNT",
    "same S_NOT_B32",
    "same S_ENDPGM",
  ]);
  assert.deepEqual(await mirx.waits(), ["vmcnt(1)", "lgkmcnt(0)"]);
  await says(mirx.row("S_WAITCNT 49279"), /lgkmcnt\(0\)/);
  await says(mirx.page.locator(".stage", { hasText: WAITS }), /\+2/);

  await mirx.pass(WAITS).uncheck();
  await becomes(mirx.changes, []);
  await mirx.pass(WAITS).check();
  await becomes(mirx.changes, ["inserted S_WAITCNT", "inserted S_WAITCNT"]);
});

test("dead code is removed, and the explanation names what stopped the removal", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(deadTail);
  await becomes(mirx.changes, ["removed S_OR_B64", "removed V_NOT_B32_e32"]);
  await mirx.row("S_OR_B64").click();
  await says(mirx.why, /GLOBAL_STORE_DWORD/);

  await mirx.pass(EXEC_MASKS).uncheck();
  await becomes(mirx.changes, []);
  assert.equal(await mirx.row("S_OR_B64").getAttribute("data-change"), "same");
});

test("a DBG_VALUE travels with its anchor from its old place to its new one", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  const order = async () => (await mirx.rows()).map((row) => row.split(" ")[1]);
  const [pair, chain] = [
    ["DS_READ_B32_gfx9", "DBG_VALUE"],
    ["V_NOT_B32_e32", "V_BFREV_B32_e32", "V_FFBH_U32_e32"],
  ];
  const middle = async () => (await order()).slice(3, 8);
  await becomes(middle, [...pair, ...chain]);
  assert.deepEqual(await mirx.changes(), ["moved DS_READ_B32_gfx9", "moved DBG_VALUE"]);

  await mirx.button("Before the first edit").click();
  await becomes(middle, [...chain, ...pair]);
  const steps = Number(await mirx.page.getByRole("slider").getAttribute("max"));
  for (let step = 1; step <= steps; step++) {
    await mirx.button("Next edit").click();
    await says(mirx.page.locator(".position"), new RegExp(`edit ${step} / ${steps}`));
    const now = await order();
    assert.equal(now[now.indexOf("DBG_VALUE") - 1], "DS_READ_B32_gfx9");
  }
  await becomes(middle, [...pair, ...chain]);

  await mirx.row("DBG_VALUE").click();
  await says(mirx.why, /DS_READ_B32_gfx9/);
  await mirx.diff.locator(".arrows .anchor").waitFor();

  await mirx.pass(SCHEDULER).uncheck();
  await becomes(middle, [...chain, ...pair]);
  assert.deepEqual(await mirx.changes(), []);
});

test("one click checks that debug instructions do not change the code", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  await mirx.button("Debug check").click();
  await says(mirx.page.locator(".verdict"), /the same without its 1 debug instruction/);
});

test("a scheduled instruction shows its dependences and the register pressure", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  await mirx.row("DS_READ").click();
  await says(mirx.why, /V_OR_B32_e32/);
  await says(mirx.why.locator(".plot"), /VGPRs[^]*before[^]*after[^]*occupancy/);
});

test("one pass can be shown alone, and waits are previewed on virtual registers", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  await mirx.turnOn("After", WAITS);
  await becomes(mirx.waits, ["vmcnt(0)", "lgkmcnt(0)"]);
  const stage = mirx.page.locator(".stage", { hasText: WAITS });
  await says(stage.locator("mark"), /preview/i);

  await stage.getByRole("button").click();
  await becomes(mirx.changes, ["inserted S_WAITCNT", "inserted S_WAITCNT"]);
  await mirx.button("All").click();
  await eventually(async () => assert.equal((await mirx.changes()).length, 4));

  await mirx.button("Options").click();
  await mirx.page.getByRole("checkbox", { name: "Preview waits" }).uncheck();
  await becomes(mirx.waits, []);
});

test("alias information weakens the wait for a load into LDS, and is labelled", async (t) => {
  const mirx = await visit(t, { address: "#example=lds-tiles" });
  await becomes(mirx.waits, ["vmcnt(0)"]);
  await mirx.button("Options").click();
  await mirx.page.getByRole("checkbox", { name: "Alias information" }).check();
  await becomes(mirx.waits, ["vmcnt(1)"]);
  await says(mirx.page.locator(".stage mark"), /alias/i);
});

test("the edits can be played, paused and scrubbed", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.page.getByRole("slider").fill("1");
  await becomes(mirx.waits, ["vmcnt(1)"]);
  await says(mirx.selected, /vmcnt\(1\)/);
  await mirx.page.getByRole("slider").fill("0");
  await becomes(mirx.waits, []);
  await mirx.button("Play").click();
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.button("Play").waitFor();

  await mirx.paste(ladder(200));
  await mirx.button("Play").click();
  await mirx.button("Pause").click();
  await mirx.button("Play").waitFor();
  await says(mirx.page.locator(".position"), /edit \d\d? \/ 200/);
});

test("rows grow and slide, unless the user asks for less motion", async (t) => {
  const mirx = await visit(t, { reducedMotion: "no-preference" });
  const animation = (text: string) => () =>
    mirx.row(text).evaluate((row) => getComputedStyle(row).animationName.split("-")[0]);
  await mirx.paste(twoLoads);
  await mirx.pass(WAITS).uncheck();
  await becomes(mirx.waits, []);
  await mirx.pass(WAITS).check();
  await becomes(animation("49279"), "grow");
  await becomes(animation("S_ENDPGM"), "slide");
  await mirx.page.emulateMedia({ reducedMotion: "reduce" });
  await becomes(animation("49279"), "none");
});
