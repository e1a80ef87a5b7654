// Selecting, explaining and scrolling.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, visit } from "./driver";
import { farApart, ladder, mir, twoLoads, WAITS } from "./inputs";

test("a selected wait is explained, drawn, and linked to its source", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.row("S_WAITCNT 3953").click();
  await says(mirx.why, /\$vgpr2/);
  await says(mirx.why.locator(".queue"), /vmcnt\(1\)[^]*needed[^]*in flight/);
  await says(mirx.why.locator(".bits"), /s_waitcnt vmcnt\(1\)/);
  const bits = await mirx.why.locator(".bits .word span").allInnerTexts();
  assert.equal(Number.parseInt(bits.join(""), 2), 3953);
  await says(mirx.diff.locator(".related"), /\$vgpr2 = GLOBAL_LOAD_DWORD[^]*V_NOT_B32/);
  await says(mirx.page.locator(".cm-source-line"), /V_NOT_B32_e32/);

  await mirx.why.locator(".queue .needed").getByRole("button").click();
  await says(mirx.selected, /\$vgpr2 = GLOBAL_LOAD_DWORD/);
  await says(mirx.page.locator(".cm-source-line"), /\$vgpr2 = GLOBAL_LOAD_DWORD/);
});

test("the editor's cursor selects its row, also in another function", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads + mir("second", "S_SLEEP 1\nS_ENDPGM 0"));
  const clickLine = (text: string) =>
    mirx.editor.locator(".cm-line", { hasText: text }).click({ position: { x: 60, y: 8 } });
  await clickLine("S_LOAD_DWORD_IMM");
  await says(mirx.selected, /S_LOAD_DWORD_IMM/);
  await clickLine("S_SLEEP");
  await says(mirx.selected, /S_SLEEP/);
  assert.equal(await mirx.functionName(), "second");
});

test("an arrow whose end is off screen has a signpost that leads there", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(farApart(300));
  await says(mirx.selected, /lgkmcnt\(0\)/);
  assert.equal(await mirx.row("DS_READ").count(), 0);
  await mirx.page.locator(".signposts.above").getByRole("button", { name: "DS_READ_B32_gfx9" }).click();
  await mirx.row("DS_READ").waitFor();
  await says(mirx.page.locator(".signposts.below"), /S_WAITCNT/);
});

test("only the rows near the screen are in the document, and a toggle keeps the reader's place", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(ladder(3000));
  await mirx.row("DS_READ").first().waitFor();
  assert.ok((await mirx.diff.getByRole("option").count()) < 150);

  await mirx.diff.evaluate((diff) => diff.scrollTo(0, 22 * (3 * 2000 - 8)));
  const load = mirx.row("$vgpr0, 2000,");
  await load.click();
  const place = await load.boundingBox();
  await mirx.pass(WAITS).uncheck();
  await becomes(mirx.waits, []);
  await becomes(async () => (await load.boundingBox())?.y, place?.y);
  await says(mirx.selected, /2000/);
  assert.ok((await mirx.diff.getByRole("option").count()) < 150);
});

test("unchanged rows fold, and implicit operands hide", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(farApart(300));
  await mirx.page.getByRole("checkbox", { name: "Changes only" }).check();
  await says(mirx.diff.locator(".fold"), /\d{3}/);
  await says(mirx.row("V_NOT"), /implicit \$exec/);
  await mirx.page.getByRole("checkbox", { name: "Brief" }).check();
  await eventually(async () => assert.doesNotMatch(await mirx.row("V_NOT").innerText(), /implicit/));
});

test("the diff and the menus work by keyboard", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await says(mirx.selected, /vmcnt\(1\)/);
  await mirx.diff.press("ArrowDown");
  await says(mirx.selected, /V_NOT_B32/);
  await mirx.diff.press("ArrowLeft");
  await becomes(mirx.waits, ["vmcnt(1)"]);

  await mirx.button("Examples").press("Enter");
  await mirx.page.locator(".gallery").waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await mirx.page.keyboard.press(key);
  await becomes(mirx.functionName, "three_kinds");
  assert.equal(await mirx.button("Examples").getAttribute("aria-expanded"), "false");
});

test("at phone width the diff is on the first screen, and nothing sticks out", async (t) => {
  const mirx = await visit(t, { viewport: { width: 360, height: 740 } });
  await mirx.selected.waitFor();
  assert.ok(((await mirx.selected.boundingBox())?.y ?? Infinity) < 740);
  await mirx.button("Examples").click();
  await mirx.page.locator(".gallery").waitFor();
  assert.equal(await mirx.page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("the theme follows the system until the user picks one, which a reload keeps", async (t) => {
  const mirx = await visit(t, { colorScheme: "dark" });
  const isDark = () =>
    mirx.page.evaluate(() => getComputedStyle(document.body).backgroundColor !== "rgb(255, 255, 255)");
  assert.ok(await isDark());
  await mirx.button("Light or dark").click();
  await mirx.page.reload();
  await becomes(isDark, false);
});
