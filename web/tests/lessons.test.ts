// The built-in lessons: grading, and keeping the work on them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { append, press } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { twoLoads } from "./inputs";
import { faultsAtEachSize } from "./reach";

const LESSONS: Record<string, string>[] = JSON.parse(readFileSync("dist/lessons.json", "utf8"));

async function enter(mirx: Visit, { name, title }: Record<string, string> = {}) {
  await mirx.page.evaluate((hash) => (location.hash = hash), `#lesson=${name}`);
  await becomes(() => mirx.lesson.locator("h2").innerText(), title);
  await mirx.settled();
}

test("each lesson's starting point fails, and its solution passes", async (t) => {
  assert.ok(LESSONS.length >= 10);
  const mirx = await visit(t);
  for (const lesson of LESSONS) {
    const { name, answer = "" } = lesson;
    await t.test(name, async () => {
      await enter(mirx, lesson);
      await mirx.check(/^Not yet(?![^]*(cannot be read|has a fault))/);
      await mirx.paste(answer);
      await mirx.check(/Solved/);
    });
  }
});

test("wrong answers fail for their own reason, and progress is kept", async (t) => {
  const { start = "" } = LESSONS.find((lesson) => lesson.name === "counting") ?? {};
  const mirx = await visit(t, { address: "#lesson=counting" });
  await mirx.paste(start.replace("vmcnt(0)", "vmcnt(3)"));
  await mirx.check(/the wait at line 5 is too weak/);
  await mirx.paste(start.replace("vmcnt(0)", "vmcnt(1)"));
  await mirx.check(/the one at line 5 is stricter/);
  await mirx.paste(start.replace("s_waitcnt", "s_waitcount"));
  await mirx.check(/Line 5: s_waitcount vmcnt\(0\) cannot be read/);
  await mirx.paste(start.replace("vmcnt(0)", "vmcnt(2)"));
  await mirx.check(/Solved/);

  await mirx.page.reload();
  await mirx.button("Lessons").click();
  const solved = mirx.page.locator(".lesson-entry", { has: mirx.page.getByRole("img", { name: "solved" }) });
  await becomes(() => solved.allInnerTexts(), ["2. Counting in order"]);
});

test("work is kept with its lesson, and crowds out no draft", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  for (const lesson of LESSONS) {
    await enter(mirx, lesson);
    await append(mirx, `# work on ${lesson.name}.`);
  }
  await mirx.page.reload();
  await mirx.settled();
  for (const lesson of LESSONS) {
    await enter(mirx, lesson);
    await mirx.editor.press("ControlOrMeta+End");
    await says(mirx.editor, new RegExp(`# work on ${lesson.name}\\.`));
  }
  await mirx.choose("Open", "two_loads");
  await says(mirx.editor, /two_loads/);
});

test("leaving a lesson and starting it over both keep the work", async (t) => {
  const lesson = LESSONS.find(({ name }) => name === "counting");
  const mirx = await visit(t, { address: "#lesson=counting" });
  await append(mirx, "; mine");
  await mirx.button("Leave the lesson").click();
  await append(mirx, " no longer");
  await enter(mirx, lesson);
  await says(mirx.editor, /; mine$/);

  await mirx.button("Start over").click();
  await enter(mirx, LESSONS[0]);
  await enter(mirx, lesson);
  assert.doesNotMatch(await mirx.editor.innerText(), /; mine/);
  await mirx.button("Open").click();
  await mirx.page.locator(".draft .menu-item", { hasText: "counting" }).last().click();
  await says(mirx.editor, /; mine$/);
});

test("the focus goes to the next lesson's text, and to the editor on leaving", async (t) => {
  const mirx = await visit(t, { address: "#lesson=why-waits" });
  await mirx.page.getByRole("link", { name: "Next lesson" }).focus();
  await press(mirx, "Enter");
  await says(mirx.page.locator(".lesson-text:focus h2"), /Counting in order/);
  await mirx.button("Check").press("Enter");
  await says(mirx.lesson.getByRole("status"), /Not yet/);
  await says(mirx.page.locator(":focus"), /^Check$/);
  await mirx.button("Leave the lesson").press("Enter");
  await mirx.editor.and(mirx.page.locator(":focus")).waitFor();
});

test("on a low screen Check and its verdict are in sight, and each control can be reached at any size", async (t) => {
  const mirx = await visit(t, { address: "#lesson=fences", viewport: { width: 915, height: 412 } });
  const isInSight = (element: Element) => {
    const { left, top, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 4, top + height / 2));
  };
  await mirx.check(/Not yet/);
  await becomes(() => mirx.page.getByText("Not yet.").evaluate(isInSight), true);
  await becomes(() => mirx.button("Check").evaluate(isInSight), true);
  assert.deepEqual(await faultsAtEachSize(mirx.page, "a lesson"), []);
  await mirx.button("Lessons").click();
  await mirx.page.getByText("Open a lesson's file").waitFor();
  assert.deepEqual(await faultsAtEachSize(mirx.page, "the lessons"), []);
});

test("a built-in lesson needs no Markdown parser", async (t) => {
  const fetched: string[] = [];
  const prepare = async (page: Page) => page.on("request", (request) => fetched.push(request.url()));
  const mirx = await visit(t, { address: "#lesson=counting", prepare });
  await mirx.check(/Not yet/);
  assert.match(fetched.join(), /lessons\.json/);
  assert.doesNotMatch(fetched.join(), /lesson-reader/);
});
