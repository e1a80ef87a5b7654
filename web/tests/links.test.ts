// Permalinks and the history.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { deadTail, lateLoad, link, twoLoads, WAITS } from "./inputs";

test("a permalink opens on the same view in a new profile", async (t) => {
  const view = async (mirx: Visit) => ({
    text: await mirx.editor.innerText(),
    gpu: await mirx.picker("GPU").inputValue(),
    function: await mirx.functionName(),
    passes: await mirx.passesOn(),
    isBrief: await mirx.page.getByRole("checkbox", { name: "Brief" }).isChecked(),
    rows: await mirx.rows(),
    step: await mirx.page.locator(".position").innerText(),
    selected: await mirx.selected.allInnerTexts(),
  });
  const tall = { viewport: { width: 1440, height: 1200 } };
  const author = await visit(t, tall);
  await author.paste(deadTail + lateLoad);
  await author.picker("Function").selectOption("late_load");
  await author.picker("GPU").selectOption("gfx1030");
  await author.turnOn("After", WAITS);
  await author.page.getByRole("checkbox", { name: "Brief" }).check();
  await becomes(author.waits, ["vmcnt(0)", "lgkmcnt(0)"]);
  await author.button("Previous edit").click();
  await says(author.selected, /vmcnt\(0\)/);
  await author.row("V_BFREV").click();
  const shared = await author.share();
  assert.equal(author.page.url(), shared);

  const reader = await visit(t, { ...tall, address: shared });
  await becomes(() => view(reader), await view(author));
  assert.deepEqual(await reader.waits(), ["vmcnt(0)"]);
  await says(reader.selected, /V_BFREV/);
});

test("back and forward move between examples and shared views", async (t) => {
  const mirx = await visit(t);
  await mirx.choose("Examples", "A call that would clobber");
  await becomes(mirx.functionName, "caller");
  await mirx.paste(twoLoads);
  await mirx.share();
  await mirx.pass(WAITS).uncheck();
  await mirx.share();

  await mirx.page.goBack();
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.page.goBack();
  await becomes(mirx.functionName, "caller");
  await mirx.page.goBack();
  await becomes(mirx.functionName, "axpy");
  for (let entry = 0; entry < 3; entry++) await mirx.page.goForward();
  await becomes(mirx.functionName, "two_loads");
  await becomes(mirx.passesOn, []);
});

test("the address stays a true link while an example is explored", async (t) => {
  const mirx = await visit(t, { address: "#example=counting" });
  await mirx.pass(WAITS).uncheck();
  await eventually(async () => assert.doesNotMatch(mirx.page.url(), /example=/));
  const reader = await visit(t, { address: mirx.page.url() });
  assert.equal(await reader.functionName(), "axpy");
  assert.deepEqual(await reader.passesOn(), []);
});

test("a link that ends in an ellipsis is cut off, not damaged", async (t) => {
  const mirx = await visit(t);
  const start = link({}, twoLoads).slice(0, 100);
  for (const fragment of [`${start}…`, `${start}...`, "#example=coun…"]) {
    await mirx.page.goto(new URL(fragment, mirx.page.url()).href);
    await says(mirx.page.getByRole("alert"), /cut off/);
    await mirx.button("Dismiss").click();
  }
});

test("Share warns of a link that Firefox would not open", async (t) => {
  const mirx = await visit(t);
  const noise = randomBytes(900_000).toString("base64").replace(/.{1,4000}/g, "# $&\n");
  await mirx.openFile("long.mir", twoLoads + noise);
  await becomes(mirx.functionName, "two_loads");
  assert.ok((await mirx.share()).length > 2 ** 20);
  await says(mirx.page.locator(".banner"), /Firefox opens no link of more than 1 MiB/);
});
