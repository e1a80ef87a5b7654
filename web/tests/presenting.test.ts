// The presenting mode, by keyboard alone, on a small projector.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { link, twoLoads } from "./inputs";

const viewport = { width: 960, height: 600 };

const shownPanes = ({ page }: Visit) =>
  page.locator("main > .pane:visible").evaluateAll((panes) => panes.map((pane) => pane.classList[1]));

const focused = ({ page }: Visit) => page.evaluate(() => document.activeElement?.getAttribute("aria-label"));

/** Presses a key until `check` holds, as an edit may take several scenes. */
const pressUntil = ({ page }: Visit, key: string, check: () => Promise<boolean>) =>
  eventually(async () => {
    if (await check()) return;
    await page.keyboard.press(key);
    assert.fail(`${key} has not led there`);
  });

test("presenting has large type and no bars, and Escape leaves it", async (t) => {
  const mirx = await visit(t, { viewport });
  const type = () => mirx.row("V_XOR").evaluate((row) => Number.parseFloat(getComputedStyle(row).fontSize));
  await mirx.button("Present").click();
  await becomes(() => shownPanes(mirx), ["view-pane", "why-pane"]);
  await becomes(() => focused(mirx), "Diff");
  assert.equal(await mirx.page.locator(".top-bar, .pipeline, .status-bar, .welcome").count(), 0);
  await mirx.row("V_MAX").click();
  assert.ok((await type()) >= 16);

  await mirx.button("Keys").click();
  await says(mirx.page.locator(".keys"), /Page Down/);
  await mirx.page.keyboard.press("Escape");
  await becomes(() => focused(mirx), null);
  assert.ok(await mirx.button(/^Leave presenting/).isVisible());
  await mirx.page.keyboard.press("Escape");
  await becomes(() => shownPanes(mirx), ["input-pane", "view-pane", "why-pane"]);
  await becomes(() => focused(mirx), "Present");
});

test("a link opens presenting, and a clicker steps the diff and the wave, also from the editor", async (t) => {
  const mirx = await visit(t, { viewport, address: link({ view: { present: "1" }, step: {} }, twoLoads) });
  const { keyboard } = mirx.page;
  const waits = async () => (await mirx.waits()).join();
  await says(mirx.diff, /S_NOT/);
  assert.equal(await waits(), "");
  await pressUntil(mirx, "PageDown", async () => (await waits()).startsWith("vmcnt(1)"));
  await pressUntil(mirx, "ArrowLeft", async () => (await waits()) === "");

  await pressUntil(mirx, "ArrowRight", async () => (await waits()) !== "");
  await keyboard.press("Home");
  await becomes(waits, "");

  await keyboard.press("t");
  await becomes(() => shownPanes(mirx), ["input-pane", "view-pane"]);
  await keyboard.press("w");
  const next = mirx.page.locator(".wave-code [aria-current]");
  await says(next, /\$vgpr2 = GLOBAL_LOAD/);
  await mirx.editor.focus();
  await keyboard.press("PageDown");
  await says(next, /\$vgpr3 = GLOBAL_LOAD/);
  await keyboard.press("PageUp");
  await says(next, /\$vgpr2 = GLOBAL_LOAD/);

  await keyboard.type("# wyd ");
  await says(mirx.editor, /# wyd /);
  assert.deepEqual(await shownPanes(mirx), ["input-pane", "view-pane"]);
});

test("a lecture goes on to a lesson, which a clicker scrolls", async (t) => {
  const mirx = await visit(t, { viewport });
  await mirx.button("Present").click();
  await mirx.button("Lessons").click();
  await mirx.page.locator("a[href='#lesson=counting']").click();
  await becomes(() => shownPanes(mirx), ["input-pane", "lesson-pane"]);
  const top = () => mirx.page.locator(".lesson h2").evaluate((title) => title.getBoundingClientRect().top);
  const atFirst = await top();
  await mirx.page.keyboard.press("PageDown");
  await eventually(async () => assert.ok((await top()) < atFirst));
  await mirx.page.keyboard.press("d");
  await becomes(() => shownPanes(mirx), ["view-pane", "lesson-pane"]);
});

test("a reload goes on presenting a draft, and a new visit does not", async (t) => {
  const mirx = await visit(t, { viewport });
  await mirx.paste(twoLoads);
  await mirx.button("Present").click();
  await mirx.page.waitForFunction(() => typeof history.state === "number");
  await mirx.page.reload();
  await mirx.button(/^Leave presenting/).waitFor();
  const later = await mirx.page.context().newPage();
  await later.goto(mirx.page.url());
  await says(later.getByRole("listbox", { name: "Diff" }), /V_NOT_B32/);
  assert.ok(await later.getByRole("button", { name: "Share" }).isVisible());
});
