// Long rows, and keeping the editor and the diff at the same place.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { ladder, mir, run, twoLoads, WAITS } from "./inputs";
import { kernel } from "./macros";

const tuple = (first: number, count: number) =>
  `$${Array.from({ length: count }, (_, at) => `vgpr${first + at}`).join("_")}`;

const mfma = (opcode: string, result: string) =>
  run("gfx942", WAITS) +
  mir("matrix", `${result} = ${opcode} $vgpr0_vgpr1, $vgpr2_vgpr3, ${result}, 0, 0, 0, implicit $mode, implicit $exec\nS_ENDPGM 0`);

/** Whether all of an element lies within a box that scrolls. */
const isWithin = (inner: Locator, outer: Locator) =>
  eventually(async () => {
    const [part, box] = [await inner.boundingBox(), await outer.boundingBox()];
    assert.ok(part && box && part.y >= box.y && part.y + part.height <= box.y + box.height + 1, "above or below");
    assert.ok(part.x + part.width <= box.x + box.width + 1, "to the right");
  });

const scroller = (mirx: Visit) => mirx.page.locator(".input-pane .cm-scroller");
const line = (mirx: Visit, text: string) => mirx.editor.locator(".cm-line", { hasText: text });
const idle = (name: string) => mir(name, `${"S_NOP 0\n".repeat(200)}S_ENDPGM 0`);

test("tuples are short where they would push an MFMA's opcode off screen, until the reader chooses", async (t) => {
  const mirx = await visit(t, { viewport: { width: 1800, height: 800 } });
  const option = mirx.page.getByRole("checkbox", { name: "Short tuples" });
  await mirx.paste(mfma("V_MFMA_F32_16X16X16F16_vgprcd_e64", tuple(4, 4)));
  await says(mirx.row("V_MFMA"), /\$vgpr4_vgpr5_vgpr6_vgpr7 = /);
  await mirx.page.setViewportSize({ width: 1024, height: 768 });
  await says(mirx.row("V_MFMA"), /v\[4:7\] = /);

  await mirx.page.setViewportSize({ width: 1800, height: 800 });
  await mirx.paste(mfma("V_MFMA_F32_32X32X8F16_vgprcd_e64", tuple(32, 16)));
  await says(mirx.row("V_MFMA"), /v\[32:47\] = V_MFMA\w+ v\[0:1\], v\[2:3\], v\[32:47\]/);
  await isWithin(mirx.row("V_MFMA").locator(".t-opcode"), mirx.diff);
  await option.uncheck();
  await says(mirx.row("V_MFMA"), /\$vgpr32_vgpr33/);

  const shared = await visit(t, { address: await mirx.share() });
  await says(shared.row("V_MFMA"), /\$vgpr32_vgpr33/);
});

test("a long row that is selected is shown in full", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(mfma("V_MFMA_F32_32X32X8F16_vgprcd_e64", tuple(32, 16)));
  const whole = mirx.page.getByRole("region", { name: "The selected row" });
  await mirx.row("V_MFMA").click({ position: { x: 150, y: 8 } });
  await says(whole, /v\[32:47\] = V_MFMA.*implicit \$exec$/);
  await isWithin(whole.locator("code"), whole);
  await mirx.diff.press("ArrowDown");
  await whole.waitFor({ state: "detached" });
});

test("no line of the editor is clipped on the first screen, and wrapping can be switched off", async (t) => {
  const mirx = await visit(t, { viewport: { width: 1024, height: 768 } });
  const isClipped = () => scroller(mirx).evaluate((box) => box.scrollWidth > box.clientWidth);
  await line(mirx, "RUN").waitFor();
  assert.equal(await isClipped(), false);
  await line(mirx, "V_XOR").click({ position: { x: 60, y: 8 } });
  await mirx.page.keyboard.press("End");
  await mirx.page.keyboard.type(" ; end");
  await says(line(mirx, "V_XOR"), /implicit \$exec ; end$/);
  await mirx.page.getByRole("checkbox", { name: "Wrap" }).uncheck();
  await becomes(isClipped, true);
});

test("after a paste the editor shows what the diff shows, and an edit elsewhere takes the diff there", async (t) => {
  const mirx = await visit(t);
  const [head, body] = twoLoads.split(/(?=^---)/m);
  await mirx.paste(`${head}${idle("first")}${body}${idle("last").replace(/0\n\.\.\.\n$/, "")}0`);
  await becomes(mirx.functionName, "two_loads");
  await isWithin(line(mirx, "V_NOT_B32"), scroller(mirx));

  // The paste left the cursor at the end.
  await mirx.page.keyboard.type("7");
  await becomes(mirx.functionName, "last");
  await says(mirx.selected, /S_ENDPGM 7/);

  await mirx.picker("Function").selectOption("first");
  await isWithin(line(mirx, "name: first"), scroller(mirx));
});

test("in a comparison both editors show the selected row, and the cursor leads to another function", async (t) => {
  const mirx = await visit(t);
  const text = (count: number) => idle("first") + mir("second", `S_SLEEP ${count}\nS_ENDPGM 0`) + idle("last");
  await mirx.paste(text(1));
  await mirx.choose("Tools", "Compare with a second text");
  const second = mirx.page.getByRole("textbox", { name: "Second text" });
  await mirx.paste(text(2), second);
  await mirx.picker("Function").selectOption("second");
  await isWithin(line(mirx, "S_SLEEP 1"), scroller(mirx).first());
  await isWithin(second.locator(".cm-source-line", { hasText: "S_SLEEP 2" }), scroller(mirx).last());
  await mirx.editor.press("ControlOrMeta+Home");
  await mirx.editor.press("ArrowDown");
  await becomes(mirx.functionName, "first");
});

test("a function that is renamed stays in view", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads + mir("second", "S_SLEEP 1\nS_ENDPGM 0"));
  await line(mirx, "name: second").click();
  await becomes(mirx.functionName, "second");
  await mirx.page.keyboard.press("End");
  await mirx.page.keyboard.type("_try");
  await becomes(mirx.functionName, "second_try");
});

test("Recompute scrolls to its first change", async (t) => {
  const mirx = await visit(t);
  const body = "  ds_read_b32 v1, v0\n  ds_read_b32 v2, v0\n  s_waitcnt lgkmcnt(0)\n  v_not_b32 v3, v1";
  await mirx.paste(kernel(`${"  s_sleep 1\n".repeat(300)}${body}`, ""));
  await mirx.button("Recompute waits").click();
  await says(mirx.selected, /s_waitcnt/);
  assert.notEqual(await mirx.selected.getAttribute("data-change"), "same");
  await isWithin(mirx.selected.locator("code"), mirx.diff);
});

test("a register that llc renumbers is shown with both numbers", async (t) => {
  const mirx = await visit(t);
  const body = "%103:vgpr_32 = IMPLICIT_DEF\n%7:vgpr_32 = COPY %103\nS_ENDPGM 0, implicit %7";
  await mirx.paste(run("gfx900", "none") + mir("renumbered", body));
  const result = mirx.row("%0:vgpr_32 = IMPLICIT_DEF").locator(".t-register");
  await becomes(() => result.evaluate((register) => getComputedStyle(register, "::after").content), '"%103"');
  await mirx.row("COPY %0").click();
  await says(mirx.page.getByRole("region", { name: "The selected row" }), /%0 is %103, %1 is %7 in the text/);
});

test("rows and the editor follow the root's font size, and the reader keeps their place", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(ladder(1000));
  await says(mirx.selected, /S_WAITCNT/);
  await mirx.diff.evaluate((diff) => diff.scrollTo(0, 22 * 3 * 500));
  const row = mirx.row("$vgpr0, 500,");
  await isWithin(row.locator(".t-opcode"), mirx.diff);
  await mirx.page.evaluate(() => (document.documentElement.style.fontSize = "24px"));
  await becomes(async () => (await row.boundingBox())?.height, 33);
  await isWithin(row.locator(".t-register").first(), mirx.diff);
  assert.equal(await mirx.editor.evaluate((editor) => getComputedStyle(editor).fontSize), "18.75px");
});

test("a log of one pass does not say `1 passes`", async (t) => {
  const mirx = await visit(t);
  const dump = (when: string, count: number) =>
    `# *** IR Dump ${when} Sleep (sleep) ***:\n# Machine code for function f: NoPHIs\n\nbb.0:\n  S_SLEEP ${count}\n\n# End machine code for function f.\n\n`;
  await mirx.paste(dump("Before", 1) + dump("After", 2));
  await becomes(() => mirx.page.getByRole("searchbox", { name: "Find a pass" }).getAttribute("placeholder"), "Find a pass");
});

test("Why and the wave write tuples as the diff does", async (t) => {
  const mirx = await visit(t);
  const load = `${tuple(4, 4)} = GLOBAL_LOAD_DWORDX4 $vgpr0_vgpr1, 0, 0, implicit $exec`;
  await mirx.paste(run("gfx942", WAITS) + mir("wide", `${load}\nS_NOP 0, implicit ${tuple(4, 4)}\nS_ENDPGM 0`));
  await says(mirx.why.locator("h3").first(), /\$vgpr4_vgpr5_vgpr6_vgpr7/);
  await mirx.page.getByRole("checkbox", { name: "Short tuples" }).check();
  await says(mirx.why.locator("h3").first(), /v\[4:7\]/);
  await mirx.button("Wave").click();
  await mirx.button("Step").click();
  await says(mirx.page.locator(".unwritten"), /v\[4:7\]/);
  assert.doesNotMatch(await mirx.page.locator(".wave").innerText(), /_vgpr/);
});
