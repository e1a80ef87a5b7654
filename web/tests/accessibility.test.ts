// axe-core finds no serious violation, light or dark.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { type Visit, visit } from "./driver";
import { drop, kernel, MACROS } from "./macros";

async function violations({ page }: Visit, where: string) {
  const found: string[] = [];
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const results = await page.evaluate(() =>
      (window as unknown as { axe: typeof axe }).axe.run({ resultTypes: ["violations"] }),
    );
    for (const { id, impact, nodes } of results.violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      found.push(...nodes.map((node) => `${where}, ${colorScheme}: ${id} at ${node.target}: ${node.failureSummary}`));
    }
  }
  return found;
}

test("the first page, its gallery and each of its views are accessible", async (t) => {
  const mirx = await visit(t);
  await mirx.why.locator(".queue").waitFor();
  await mirx.button("Examples").click();
  await mirx.page.locator(".gallery").waitFor();
  const found = await violations(mirx, "the gallery");
  await mirx.page.keyboard.press("Escape");

  for (const tab of await mirx.page.locator(".view-pane > .pane-head .tab").all()) {
    await tab.click();
    // The engine answers in order, so once it has made a link, it has answered the view too.
    await mirx.share();
    found.push(...(await violations(mirx, await tab.innerText())));
  }
  assert.deepEqual(found, []);
});

test("the list of a phase's passes, and a kernel with macros, are accessible", async (t) => {
  const mirx = await visit(t);
  await mirx.button(/^After allocation/).click();
  const found = await violations(mirx, "the passes");
  await drop(mirx, { "k.s": kernel('  FETCH v1\n.include "more.inc"\n.if N\n.endif'), "macros.inc": MACROS });
  await mirx.button("macros.inc").click();
  found.push(...(await violations(mirx, "what is missing")));
  await drop(mirx, { "k.s": kernel("  FETCH v1"), "macros.inc": MACROS });
  await mirx.why.locator(".origin").first().waitFor();
  assert.deepEqual([...found, ...(await violations(mirx, "the uses"))], []);
});

test("presenting, with its settings and its list of keys, is accessible", async (t) => {
  const mirx = await visit(t);
  for (const name of ["Present", "Settings", "Keys"]) await mirx.button(name).click();
  assert.deepEqual(await violations(mirx, "presenting"), []);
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
    assert.deepEqual(await violations(mirx, address), []);
  });
}
