// What axe-core finds wrong with the page's accessibility.

import axe from "axe-core";
import type { Page } from "playwright-core";

/** The violations within the elements of a selector, in the light theme and then in the dark one. */
export async function violations(page: Page, selector = "html") {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const run = (within: string) => (window as unknown as { axe: typeof axe }).axe.run(within, { resultTypes: ["violations"] });
  const found = [];
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    for (const { id, impact, nodes } of (await page.evaluate(run, selector)).violations) {
      found.push(...nodes.map((node) => ({ impact, words: `${colorScheme}: ${id} at ${node.target}: ${node.failureSummary}` })));
    }
  }
  return found;
}
