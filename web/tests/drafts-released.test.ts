// Drafts and progress, as the first release stored them, open whole. These records must never change.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { append, draftTexts, shownText } from "./drafting";
import { becomes, says, siteUrl, visit } from "./driver";

const FUNCTIONS = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o -
---
name: first
body: |
  bb.0:
    S_ENDPGM 0
...
---
name: second
body: |
  bb.0:
    $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec
    S_ENDPGM 0, implicit $vgpr1
...
# naïve 𝛼
`;
const BEFORE = "before:\n  s_nop 0\n  s_endpgm\n";
const AFTER = "before:\n  s_nop 1\n  s_endpgm\n";
const WORK = "work:\n  s_endpgm\n; my answer\n";

const DRAFTS = [
  {
    heading: {
      id: 1790000000003,
      saved: 1790000000900,
      title: "second",
      settings: { gpu: "gfx1030", passes: ["machine-scheduler"], function: "second", preview_virtual: true },
      view: [["brief", "1"]],
    },
    source: { text: FUNCTIONS, other: undefined },
  },
  {
    heading: { id: 1790000000002, saved: 1790000000800, title: "before", settings: { preview_virtual: true }, view: [] },
    source: { text: BEFORE, other: AFTER },
  },
  {
    heading: {
      id: 1790000000001,
      saved: 1790000000700,
      title: "work",
      settings: { preview_virtual: true },
      view: [["lesson", "counting"]],
    },
    source: { text: WORK, other: undefined },
  },
];

/** Runs in the browser. */
async function store(drafts: typeof DRAFTS) {
  localStorage.setItem("mirx-solved-counting", "");
  const opening = indexedDB.open("mirx", 1);
  opening.addEventListener("upgradeneeded", () => {
    const [headings, texts] = ["headings", "texts"].map((name) => opening.result.createObjectStore(name));
    for (const { heading, source } of drafts) {
      headings?.put({ ...heading, view: new Map(heading.view as [string, string][]) }, heading.id);
      texts?.put(source, heading.id);
    }
  });
  await new Promise((resolve) => opening.addEventListener("success", resolve));
  opening.result.close();
}

const returnVisit = (t: TestContext) =>
  visit(t, {
    async prepare(page) {
      const body = `<link rel="icon" href="data:,">`;
      await page.route("**/blank.html", (route) => route.fulfill({ contentType: "text/html", body }));
      await page.goto(`${siteUrl()}blank.html`);
      await page.evaluate(store, DRAFTS);
    },
  });

test("the first release's drafts open with their texts and settings, and its solved lessons are solved", async (t) => {
  const mirx = await returnVisit(t);
  assert.equal(await shownText(mirx), FUNCTIONS);
  assert.equal(await mirx.functionName(), "second");
  assert.equal(await mirx.picker("GPU").inputValue(), "gfx1030");
  assert.ok(await mirx.pass("machine-scheduler").isChecked());
  assert.ok(!(await mirx.passesOn()).includes("si-insert-waitcnts"));
  assert.ok(await mirx.page.getByRole("checkbox", { name: "Brief" }).isChecked());

  await mirx.button("Lessons").click();
  await says(mirx.page.locator(".lesson-entry", { has: mirx.page.getByRole("img", { name: "solved" }) }), /Counting/);
  assert.deepEqual(await draftTexts(mirx), [FUNCTIONS, BEFORE + AFTER, WORK]);
  await says(mirx.lesson, /Counting in order/);
});

test("the first release's drafts can be edited and named, and its lesson work is with its lesson", async (t) => {
  const mirx = await returnVisit(t);
  await append(mirx, "# more");
  await mirx.button("Open").click();
  await mirx.button("Rename before").click();
  await mirx.page.keyboard.type("a patch\n");
  await mirx.button("Rename a patch").waitFor();
  await mirx.choose("Lessons", "Counting in order");
  await becomes(() => shownText(mirx), WORK);
  assert.deepEqual(await draftTexts(mirx), [`${FUNCTIONS}# more`, BEFORE + AFTER, WORK]);
});
