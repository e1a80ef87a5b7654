import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { append, press } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { twoLoads } from "./inputs";
import { faultsAtEachSize } from "./reach";

const LESSONS: Record<string, string>[] = JSON.parse(readFileSync("dist/lessons.json", "utf8"));

const sheet = ({ page }: Visit) => page.getByRole("region", { name: "Lesson" });

async function check(opened: Visit, verdict: RegExp) {
  await opened.button("Check").click();
  await says(sheet(opened).getByRole("status"), verdict);
}

async function enter(opened: Visit, { name, title }: Record<string, string> = {}) {
  await opened.page.evaluate((hash) => (location.hash = hash), `#lesson=${name}`);
  await becomes(() => sheet(opened).locator("h2").innerText(), title);
  await opened.settled();
}

test("each lesson's starting point fails, and its solution passes", async (t) => {
  assert.ok(LESSONS.length >= 10);
  const opened = await visit(t);
  for (const lesson of LESSONS) {
    const { name, answer = "" } = lesson;
    await t.test(name, async () => {
      await enter(opened, lesson);
      await check(opened, /^Not yet(?![^]*(cannot be read|has a fault))/);
      await opened.paste(answer);
      await check(opened, /Solved/);
    });
  }
});

test("wrong answers fail for their own reason, and progress is kept", async (t) => {
  const { start = "" } = LESSONS.find((lesson) => lesson.name === "counting") ?? {};
  const opened = await visit(t, { address: "#lesson=counting" });
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(3)"));
  await check(opened, /the wait at line 5 is too weak/);
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(1)"));
  await check(opened, /the one at line 5 is stricter/);
  await opened.paste(start.replace("s_waitcnt", "s_waitcount"));
  await check(opened, /Line 5: s_waitcount vmcnt\(0\) cannot be read/);
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(2)"));
  await check(opened, /Solved/);

  await opened.page.reload();
  await opened.button("Lessons").click();
  const solved = opened.page.locator(".lesson-entry", { has: opened.page.getByRole("img", { name: "solved" }) });
  await becomes(() => solved.allInnerTexts(), ["2. Counting in order"]);
});

test("work is kept with its lesson, and crowds out no draft", async (t) => {
  const opened = await visit(t);
  await opened.paste(twoLoads);
  for (const lesson of LESSONS) {
    await enter(opened, lesson);
    await append(opened, `# work on ${lesson.name}.`);
  }
  await opened.page.reload();
  await opened.settled();
  for (const lesson of LESSONS) {
    await enter(opened, lesson);
    await opened.editor.press("ControlOrMeta+End");
    await says(opened.editor, new RegExp(`# work on ${lesson.name}\\.`));
  }
  await opened.choose("Open", "two_loads");
  await says(opened.editor, /two_loads/);
});

test("leaving a lesson and starting it over both keep the work", async (t) => {
  const lesson = LESSONS.find(({ name }) => name === "counting");
  const opened = await visit(t, { address: "#lesson=counting" });
  await append(opened, "; mine");
  await opened.button("Leave the lesson").click();
  await append(opened, " no longer");
  await enter(opened, lesson);
  await says(opened.editor, /; mine$/);

  await opened.button("Start over").click();
  await enter(opened, LESSONS[0]);
  await enter(opened, lesson);
  assert.doesNotMatch(await opened.editor.innerText(), /; mine/);
  await opened.button("Open").click();
  await opened.page.locator(".draft .menu-item", { hasText: "counting" }).last().click();
  await says(opened.editor, /; mine$/);
});

test("the focus goes to the next lesson's text, and to the editor on leaving", async (t) => {
  const opened = await visit(t, { address: "#lesson=why-waits" });
  await opened.page.getByRole("link", { name: "Next lesson" }).focus();
  await press(opened, "Enter");
  await says(opened.page.locator(".lesson-text:focus h2"), /Counting in order/);
  await opened.button("Check").press("Enter");
  await says(sheet(opened).getByRole("status"), /Not yet/);
  await says(opened.page.locator(":focus"), /^Check$/);
  await opened.button("Leave the lesson").press("Enter");
  await opened.editor.and(opened.page.locator(":focus")).waitFor();
});

test("on a low screen Check and its verdict are in sight, and each control can be reached at any size", async (t) => {
  const opened = await visit(t, { address: "#lesson=fences", viewport: { width: 915, height: 412 } });
  const isInSight = (element: Element) => {
    const { left, top, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 4, top + height / 2));
  };
  await check(opened, /Not yet/);
  await becomes(() => opened.page.getByText("Not yet.").evaluate(isInSight), true);
  await becomes(() => opened.button("Check").evaluate(isInSight), true);
  assert.deepEqual(await faultsAtEachSize(opened.page, "a lesson"), []);
  await opened.button("Lessons").click();
  await opened.page.getByText("Open a lesson's file").waitFor();
  assert.deepEqual(await faultsAtEachSize(opened.page, "the lessons"), []);
});

test("a built-in lesson needs no Markdown parser", async (t) => {
  const fetched: string[] = [];
  const prepare = async (page: Page) => page.on("request", (request) => fetched.push(request.url()));
  const opened = await visit(t, { address: "#lesson=counting", prepare });
  await check(opened, /Not yet/);
  assert.match(fetched.join(), /lessons\.json/);
  assert.doesNotMatch(fetched.join(), /lesson-reader/);
});
