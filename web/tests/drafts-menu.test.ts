// Naming, finding and deleting drafts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { violations } from "./axe";
import { anotherTab, append, draftTexts, press, shownText } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { deadTail, lateLoad, mir, twoLoads } from "./inputs";

const labels = ({ page }: Visit) =>
  page.locator(".draft .menu-item").evaluateAll((entries) => entries.map((entry) => entry.firstChild?.textContent));

const focused = ({ page }: Visit) => page.locator(":focus");

test("a draft is named by keyboard, and keeps its name through edits, a paste and its undo", async (t) => {
  const name = "<b>Ünï & co</b>";
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.button("Open").press("Enter");
  await becomes(() => labels(mirx), ["two_loads"]);
  await press(mirx, "ArrowDown", "ArrowDown", "ArrowDown", "Tab", "Enter");
  await mirx.page.waitForSelector("input:focus");
  await mirx.page.keyboard.type("not this");
  await press(mirx, "Escape");
  await says(focused(mirx), /^two_loads/);
  await press(mirx, "Tab", "Enter");
  await mirx.page.waitForSelector("input:focus");
  await mirx.page.keyboard.type(`${name}\n`);
  await says(focused(mirx), /Ünï/);

  await append(mirx, "# one\n");
  await mirx.paste(deadTail);
  await press(mirx, "ControlOrMeta+z");
  await append(mirx, "# two\n");
  await mirx.page.reload();
  await mirx.button("Open").click();
  await becomes(() => labels(mirx), [name, "dead_tail"]);
  await press(mirx, "Escape");
  assert.deepEqual(await draftTexts(mirx), [`${twoLoads}# one\n# two\n`, deadTail]);
});

test("deleting asks first, and takes only that draft", async (t) => {
  const mirx = await visit(t);
  for (const text of [twoLoads, deadTail, lateLoad]) await mirx.paste(text);
  await mirx.button("Open").click();
  await mirx.button("Delete dead_tail").click();
  await mirx.button("Keep").click();
  await becomes(() => labels(mirx), ["late_load", "dead_tail", "two_loads"]);
  await press(mirx, "Tab", "Tab", "Enter", "Enter");
  await becomes(() => mirx.page.locator(".draft").count(), 2);
  await says(focused(mirx), /^two_loads/);

  await mirx.button("Delete late_load").click();
  await mirx.button("Delete").click();
  await mirx.page.getByText("No code to show").waitFor();
  await mirx.page.reload();
  assert.deepEqual(await draftTexts(mirx), [twoLoads]);
});

test("the list is accessible while a draft is named and another is deleted", async (t) => {
  const mirx = await visit(t);
  for (const text of [twoLoads, deadTail, lateLoad]) await mirx.paste(text);
  await mirx.button("Open").click();
  await mirx.button("Delete dead_tail").click();
  await mirx.button("Rename two_loads").click();
  assert.deepEqual(await violations(mirx.page, ".drafts"), []);
});

test("a tab keeps its text when another deletes its draft", async (t) => {
  const first = await visit(t);
  await first.paste(twoLoads);
  const second = await anotherTab(first);
  await second.button("Open").click();
  await second.button("Delete two_loads").click();
  await second.button("Delete").click();
  await second.page.getByText("No code to show").waitFor();
  await first.page.reload();
  await becomes(() => shownText(first), twoLoads);
});

test("among many drafts, one is found by its name or by listing more", async (t) => {
  const mirx = await visit(t);
  for (let number = 0; number < 55; number++) await mirx.paste(mir(`kernel_${number}`, "S_ENDPGM 0"));
  await mirx.button("Open").click();
  await becomes(async () => (await labels(mirx)).length, 50);
  await mirx.button("Show more").click();
  await becomes(async () => (await labels(mirx)).length, 55);
  await mirx.page.getByRole("textbox", { name: "Find a draft" }).fill("Kernel_0");
  await becomes(() => labels(mirx), ["kernel_0"]);
  await mirx.page.locator(".draft .menu-item").click();
  await becomes(mirx.functionName, "kernel_0");
});
