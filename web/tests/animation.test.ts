// The scenes of the player, and the first screen's animation.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { deadTail, farApart, ladder, lateLoad, twoLoads } from "./inputs";
import { faultsAtEachSize } from "./reach";

const MOVING = { reducedMotion: "no-preference" } as const;
const FIRST_WAITS = ["vmcnt(2) lgkmcnt(0)", "vmcnt(1)", "vmcnt(0)"];

const caption = (mirx: Visit) => mirx.page.locator(".step-caption");
const count = (mirx: Visit, selector: string) => () => mirx.page.locator(selector).count();

/** Each entry of a queue as its state and its label. */
const queue = (mirx: Visit, name: string) => () =>
  mirx.page
    .getByRole("group", { name, exact: true })
    .locator("li")
    .evaluateAll((entries) => entries.map((entry) => `${entry.className} ${entry.textContent}`.trim()));

/** The opcode of the row that the pointer lies on. */
const pointed = (mirx: Visit) => () =>
  mirx.diff.evaluate((diff) => {
    const top = diff.querySelector(".pointer")?.getBoundingClientRect().top ?? NaN;
    const row = [...diff.querySelectorAll(".row")].find((each) => Math.abs(each.getBoundingClientRect().top - top) < 2);
    return row?.querySelector(".t-opcode")?.textContent?.trim();
  });

async function rewind(mirx: Visit, text: string) {
  await mirx.paste(text);
  await mirx.button("Before the first edit").click();
  await says(caption(mirx), /before any edit/);
}

async function nextScene(mirx: Visit, words: RegExp) {
  await mirx.button("Next scene").click();
  await says(caption(mirx), words);
}

test("with reduced motion, the walk to a wait is told in steps, forwards and back", async (t) => {
  const mirx = await visit(t);
  await rewind(mirx, twoLoads);
  const vmcnt = queue(mirx, "vmcnt");
  await nextScene(mirx, /starts to load \$vgpr2: vmcnt rises to 1/);
  await becomes(pointed(mirx), "GLOBAL_LOAD_DWORD");
  await nextScene(mirx, /vmcnt rises to 2/);
  await becomes(vmcnt, ["stays $vgpr2", "enters $vgpr3"]);
  await nextScene(mirx, /lgkmcnt rises to 1/);
  await nextScene(mirx, /V_NOT_B32_e32.* reads \$vgpr2/);
  await becomes(pointed(mirx), "V_NOT_B32_e32");
  await says(mirx.row("V_NOT").locator("[data-reached]"), /\$vgpr2/);
  await becomes(mirx.waits, []);
  await nextScene(mirx, /vmcnt\(1\) lets 1 younger operation stay/);
  await becomes(mirx.waits, ["vmcnt(1)"]);
  await becomes(vmcnt, ["needed $vgpr2", "cut", "stays $vgpr3"]);
  await nextScene(mirx, /until vmcnt is down to 1/);
  await becomes(vmcnt, ["leaves $vgpr2", "cut", "stays $vgpr3"]);
  assert.equal(await mirx.page.evaluate(() => document.getAnimations().length), 0);
  assert.ok(await mirx.button("Next scene").evaluate((button) => button === document.activeElement));

  await mirx.diff.press(",");
  await mirx.diff.press(",");
  await becomes(mirx.waits, []);
  await says(caption(mirx), /reads \$vgpr2/);
});

test("a load flies from its row to its queue, at the speed that was chosen", async (t) => {
  const mirx = await visit(t, MOVING);
  await rewind(mirx, twoLoads);
  await nextScene(mirx, /vmcnt rises to 1/);
  const entry = mirx.page.locator(".scene .enters");
  await eventually(async () => assert.match((await entry.getAttribute("style")) ?? "", /--dy:-\d{2,}px/));
  const flight = () => entry.locator("code").evaluate((code) => getComputedStyle(code).animationDuration);
  const normal = Number.parseFloat(await flight());
  const speed = mirx.page.getByRole("combobox", { name: "Speed" });
  await speed.selectOption("4×");
  await becomes(flight, `${normal / 4}s`);

  await mirx.button("Play").click();
  await says(caption(mirx), /The result/);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.page.reload();
  assert.equal(await speed.inputValue(), "4");
});

test("the walk leaps over a long stretch, and joins a long kernel anywhere", async (t) => {
  const mirx = await visit(t);
  await rewind(mirx, farApart(3000));
  await nextScene(mirx, /bb.1.* starts with lgkmcnt at 1/);
  await nextScene(mirx, /reads \$vgpr1/);
  await becomes(pointed(mirx), "V_NOT_B32_e32");

  await mirx.paste(ladder(2000));
  await mirx.page.getByRole("slider").fill("1500");
  await becomes(queue(mirx, "lgkmcnt"), ["needed $vgpr2", "cut"]);
  await nextScene(mirx, /stalls/);
  await nextScene(mirx, /lgkmcnt rises to 1/);
  await becomes(pointed(mirx), "DS_READ_B32_gfx9");
  await mirx.row("$vgpr0, 1500,").waitFor();
});

test("a removal first shows what made the code dead", async (t) => {
  const mirx = await visit(t);
  await rewind(mirx, deadTail);
  await nextScene(mirx, /The wave ends at S_ENDPGM/);
  await says(mirx.diff.locator(".related"), /S_ENDPGM/);
  await becomes(mirx.changes, []);
  await nextScene(mirx, /Removed/);
  await becomes(mirx.changes, ["removed V_NOT_B32_e32"]);

  await mirx.button("After the last edit").click();
  await says(caption(mirx), /The result/);
  await nextScene(mirx, /before any edit/);
});

test("a pick is made from the ready lists, and its DBG_VALUE slides with it", async (t) => {
  const mirx = await visit(t, MOVING);
  await rewind(mirx, lateLoad);
  for (let step = 1; (await mirx.changes()).length === 0; step++) {
    await mirx.button("Next edit").click();
    await says(caption(mirx), new RegExp(`Pick ${step} `));
  }
  await says(caption(mirx), /DBG_VALUE.* travels with it/);
  await says(mirx.page.getByRole("group", { name: /^ready at/ }).locator(".picked"), /%6/);
  const slide = (text: string) => mirx.row(text).getAttribute("style");
  assert.match((await slide("DS_READ")) ?? "", /slide/);
  assert.equal(await slide("DBG_VALUE"), await slide("DS_READ"));
});

test("a link to an edit opens on its scene, and stands still", async (t) => {
  const author = await visit(t);
  await author.paste(twoLoads);
  await author.button("Previous edit").click();
  await says(author.selected, /vmcnt\(1\)/);
  const reader = await visit(t, { ...MOVING, address: await author.share() });
  await becomes(queue(reader, "vmcnt"), ["needed $vgpr2", "cut", "stays $vgpr3"]);
  await says(reader.page.locator(".position"), /edit 1 \/ 2/);
  await reader.button("Play").waitFor();
});

test("captions are whole, and the player can be reached, at every size", async (t) => {
  const mirx = await visit(t);
  await rewind(mirx, twoLoads);
  for (let scene = 0; scene < 4; scene++) await mirx.diff.press(".");
  await says(caption(mirx), /may not have written yet/);
  assert.deepEqual(await faultsAtEachSize(mirx.page, "a scene"), []);
  await mirx.page.setViewportSize({ width: 360, height: 740 });
  const isWhole = (text: Element) => text.scrollWidth <= text.clientWidth && text.scrollHeight <= text.clientHeight;
  assert.ok(await caption(mirx).evaluate(isWhole));
});

test("a first visit plays by itself to the result, and leaves no trace", async (t) => {
  const mirx = await visit(t, MOVING);
  const trace = () => mirx.page.evaluate(() => [location.href, history.length, history.state]);
  const before = await trace();
  await becomes(mirx.waits, FIRST_WAITS);
  await says(caption(mirx), /rises to|reads|stalls/);
  await mirx.diff.locator(".cover.lifted").first().waitFor({ state: "attached" });
  assert.deepEqual(await mirx.waits(), FIRST_WAITS);
  await says(caption(mirx), /The result/);
  await becomes(count(mirx, ".cover"), 0);
  await says(mirx.selected, /vmcnt\(1\)/);
  assert.deepEqual(await trace(), before);
});

test("any input stops the first screen at the result", async (t) => {
  for (const input of [
    (mirx: Visit) => mirx.page.keyboard.press("Shift"),
    (mirx: Visit) => mirx.page.mouse.wheel(0, 1),
    (mirx: Visit) => mirx.row("S_WAITCNT 3952").click(),
  ]) {
    const mirx = await visit(t, MOVING);
    await mirx.diff.locator(".pointer").waitFor();
    await input(mirx);
    await mirx.diff.locator(".scene-overlay").waitFor({ state: "detached" });
    assert.match(await caption(mirx).innerText(), /The result/);
    assert.deepEqual(await mirx.waits(), FIRST_WAITS);
    await mirx.page.close();
  }
});

test("a link, a draft and a wish for less motion all keep the first screen still", async (t) => {
  const isStill = async (mirx: Visit) => {
    await mirx.diff.locator(".wait").first().waitFor();
    assert.equal(await count(mirx, ".scene-overlay")(), 0);
  };
  await isStill(await visit(t));
  const mirx = await visit(t, { ...MOVING, address: "#example=counting" });
  await isStill(mirx);
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.page.reload();
  await isStill(mirx);
});
