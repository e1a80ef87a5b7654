// axe-core finds no serious violation, light or dark.

import assert from "node:assert/strict";
import { test } from "node:test";
import { violations } from "./axe";
import { type Visit, visit } from "./driver";
import { drop, kernel, MACROS } from "./macros";

async function serious({ page }: Visit, where: string) {
  const found = (await violations(page)).filter(({ impact }) => impact === "serious" || impact === "critical");
  return found.map(({ words }) => `${where}, ${words}`);
}

test("the first page, its gallery and each of its views are accessible", async (t) => {
  const mirx = await visit(t);
  await mirx.why.locator(".queue").waitFor();
  await mirx.button("Examples").click();
  await mirx.page.locator(".gallery").waitFor();
  const found = await serious(mirx, "the gallery");
  await mirx.page.keyboard.press("Escape");

  for (const tab of await mirx.page.locator(".view-pane > .pane-head .tab").all()) {
    await tab.click();
    // The engine answers in order, so once it has made a link, it has answered the view too.
    await mirx.share();
    found.push(...(await serious(mirx, await tab.innerText())));
  }
  assert.deepEqual(found, []);
});

test("the list of a phase's passes, and a kernel with macros, are accessible", async (t) => {
  const mirx = await visit(t);
  await mirx.button(/^After allocation/).click();
  const found = await serious(mirx, "the passes");
  await drop(mirx, { "k.s": kernel('  FETCH v1\n.include "more.inc"\n.if N\n.endif'), "macros.inc": MACROS });
  await mirx.button("macros.inc").click();
  found.push(...(await serious(mirx, "what is missing")));
  await drop(mirx, { "k.s": kernel("  FETCH v1"), "macros.inc": MACROS });
  await mirx.why.locator(".origin").first().waitFor();
  assert.deepEqual([...found, ...(await serious(mirx, "the uses"))], []);
});

test("presenting, with its settings and its list of keys, is accessible", async (t) => {
  const mirx = await visit(t);
  for (const name of ["Present", "Settings", "Keys"]) await mirx.button(name).click();
  assert.deepEqual(await serious(mirx, "presenting"), []);
});

const PLACES = {
  "#example=counting": ".bits",
  "#example=lost-fence": ".finding",
  "#example=hoisted-loads": ".plot",
  "#example=pass-log": ".log-passes",
  "#lesson=counting": ".lesson",
};

for (const [address, landmark] of Object.entries(PLACES)) {
  test(`${address} is accessible`, async (t) => {
    const mirx = await visit(t, { address });
    await mirx.page.locator(landmark).first().waitFor();
    assert.deepEqual(await serious(mirx, address), []);
  });
}
