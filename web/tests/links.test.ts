// Permalinks, the history, and drafts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, siteUrl, Visit, visit } from "./driver";
import { deadTail, lateLoad, twoLoads, WAITS } from "./inputs";

const functionOf = (mirx: Visit) => () => mirx.picker("Function").inputValue();

/** The draft is written once the history names it. */
const saved = (mirx: Visit) => mirx.page.waitForFunction(() => typeof history.state === "number");

test("a permalink opens on the same view in a new profile", async (t) => {
  const view = async (mirx: Visit) => ({
    text: await mirx.editor.innerText(),
    gpu: await mirx.picker("GPU").inputValue(),
    function: await functionOf(mirx)(),
    passes: await mirx.page.getByRole("checkbox").evaluateAll((boxes) => boxes.map((box) => box.matches(":checked"))),
    rows: await mirx.rows(),
    step: await mirx.page.locator(".position").innerText(),
    selected: await mirx.selected.allInnerTexts(),
  });
  const tall = { viewport: { width: 1440, height: 1200 } };
  const author = await visit(t, tall);
  await author.paste(deadTail + lateLoad);
  await author.picker("Function").selectOption("late_load");
  await author.picker("GPU").selectOption("gfx1030");
  await author.pass(WAITS).check();
  await author.page.getByRole("checkbox", { name: "Brief" }).check();
  await becomes(author.waits, ["vmcnt(0)", "lgkmcnt(0)"]);
  await author.button("Previous edit").click();
  await says(author.selected, /vmcnt\(0\)/);
  await author.row("V_BFREV").click();
  const link = await author.share();
  assert.equal(author.page.url(), link);

  const reader = await visit(t, { ...tall, address: link });
  await becomes(() => view(reader), await view(author));
  assert.deepEqual(await reader.waits(), ["vmcnt(0)"]);
  await says(reader.selected, /V_BFREV/);
});

test("back and forward move between examples and shared views", async (t) => {
  const mirx = await visit(t);
  await mirx.choose("Examples", "A call that would clobber");
  await becomes(functionOf(mirx), "caller");
  await mirx.paste(twoLoads);
  await mirx.share();
  await mirx.pass(WAITS).uncheck();
  await mirx.share();

  await mirx.page.goBack();
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.page.goBack();
  await becomes(functionOf(mirx), "caller");
  await mirx.page.goBack();
  await becomes(functionOf(mirx), "axpy");
  for (let entry = 0; entry < 3; entry++) await mirx.page.goForward();
  await becomes(functionOf(mirx), "two_loads");
  await becomes(() => mirx.pass(WAITS).isChecked(), false);
});

test("the address stays a true link while an example is explored", async (t) => {
  const mirx = await visit(t, { address: "#example=counting" });
  await mirx.pass(WAITS).uncheck();
  await eventually(async () => assert.doesNotMatch(mirx.page.url(), /example=/));
  const reader = await visit(t, { address: mirx.page.url() });
  assert.equal(await functionOf(reader)(), "axpy");
  assert.equal(await reader.pass(WAITS).isChecked(), false);
});

test("a draft survives a reload, a link and a damaged link", async (t) => {
  const mirx = await visit(t);
  const link = await mirx.share();
  await mirx.paste(twoLoads);
  await saved(mirx);
  await mirx.page.reload();
  await becomes(functionOf(mirx), "two_loads");

  const middle = link.length - 100;
  const damaged = link.slice(0, middle) + (link[middle] === "A" ? "B" : "A") + link.slice(middle + 1);
  for (const [address, complaint] of [
    [link.slice(0, middle), /cut off/],
    [damaged, /damaged/],
  ] as const) {
    await mirx.page.goto(address);
    await says(mirx.page.getByRole("alert"), complaint);
    await mirx.page.reload();
    await says(mirx.page.getByRole("alert"), complaint);
    await becomes(functionOf(mirx), "two_loads");
  }

  await mirx.page.goto(link);
  await becomes(functionOf(mirx), "axpy");
  await mirx.pass(WAITS).uncheck();
  await mirx.page.goto(siteUrl());
  await becomes(functionOf(mirx), "two_loads");
});

test("two tabs that edit one draft each keep their text", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  await saved(first);
  const second = new Visit(await first.page.context().newPage());
  await second.page.goto(siteUrl());
  await becomes(functionOf(second), "two_loads");

  await second.paste(deadTail);
  await first.page.bringToFront();
  await first.paste(lateLoad);
  const draftOf = (mirx: Visit) => mirx.page.evaluate(() => history.state as number);
  await eventually(async () => assert.notEqual(await draftOf(first), await draftOf(second)));
  await Promise.all([first.page.reload(), second.page.reload()]);
  await becomes(functionOf(first), "late_load");
  await becomes(functionOf(second), "dead_tail");

  await first.choose("Open", "dead_tail");
  await becomes(functionOf(first), "dead_tail");
});

test("without storage the page works, and says that the text is not saved", async (t) => {
  const mirx = await visit(t, {
    prepare: (page) => page.addInitScript(() => Object.defineProperty(window, "indexedDB", { value: undefined })),
  });
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await says(mirx.page.getByRole("alert"), /not being saved/);
});
