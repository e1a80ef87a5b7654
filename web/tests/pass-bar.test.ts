// The bar of passes: what is in sight, what is folded, and where the focus stays.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { lateLoad, SCHEDULER, twoLoads, WAITS } from "./inputs";

const hasFocus = (mirx: Visit, pass: string) => mirx.pass(pass).evaluate((box) => box === document.activeElement);

test("the passes that are on are in the bar, and the others in the list of their phase", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  await becomes(mirx.passesOn, [SCHEDULER]);
  assert.equal(await mirx.page.getByRole("navigation", { name: "Passes" }).getByRole("checkbox").count(), 1);

  await mirx.button(/^After allocation\s*\d+ off/).click();
  const entry = mirx.page.getByRole("listitem").filter({ has: mirx.pass(WAITS) });
  await says(entry, /still in flight[^]*the same as llc in[^]*SIInsertWaitcnts.cpp/);
});

test("a checkbox that was just used keeps its place and the focus", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.pass(WAITS).press("Space");
  await becomes(mirx.waits, []);
  assert.ok(await hasFocus(mirx, WAITS));

  await mirx.button(/^Before allocation/).press("Enter");
  await press(mirx, "ArrowDown", "Space");
  await mirx.settled();
  assert.ok(await hasFocus(mirx, SCHEDULER));
  await press(mirx, "Escape");
  await mirx.page.locator(".stage", { hasText: SCHEDULER }).waitFor();
  assert.deepEqual(await mirx.passesOn(), [SCHEDULER]);
});

test("at phone width, the bar and its lists fit with every pass on", async (t) => {
  const mirx = await visit(t, { viewport: { width: 375, height: 700 }, address: "#example=counting" });
  const overflow = () => mirx.page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  for (const phase of [/^Before allocation/, /^After allocation/]) {
    await mirx.button(phase).click();
    await mirx.page.locator(".pass-list").waitFor();
    for (const box of await mirx.page.locator(".pass-list").getByRole("checkbox").all()) await box.check();
    assert.equal(await overflow(), 0);
    await press(mirx, "Escape");
  }
  await becomes(() => mirx.button(/ off$/).count(), 0);
  assert.equal(await overflow(), 0);
});
