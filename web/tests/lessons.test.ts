import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";

const LESSONS: Record<string, string>[] = JSON.parse(readFileSync("dist/lessons.json", "utf8"));

const sheet = ({ page }: Visit) => page.getByRole("region", { name: "Lesson" });

async function check(opened: Visit, verdict: RegExp) {
  await opened.button("Check").click();
  await says(sheet(opened).getByRole("status"), verdict);
}

test("each lesson's starting point fails, and its solution passes", async (t) => {
  assert.ok(LESSONS.length >= 10);
  const opened = await visit(t);
  for (const { name, title, answer = "" } of LESSONS) {
    await t.test(name, async () => {
      await opened.page.evaluate((hash) => (location.hash = hash), `#lesson=${name}`);
      await becomes(() => sheet(opened).locator("h2").innerText(), title);
      await opened.settled();
      await check(opened, /^Not yet(?![^]*(cannot be read|unknown goal))/);
      await opened.paste(answer);
      await check(opened, /Solved/);
    });
  }
});

test("wrong answers fail for their own reason, and progress is kept", async (t) => {
  const { start = "" } = LESSONS.find((lesson) => lesson.name === "counting") ?? {};
  const opened = await visit(t, { address: "#lesson=counting" });
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(3)"));
  await check(opened, /line 6 may run too early/);
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(1)"));
  await check(opened, /the one at line 5 is/);
  await opened.paste("s_endpgm\n");
  await check(opened, /Not yet/);
  await opened.paste(start.replace("vmcnt(0)", "vmcnt(2)"));
  await check(opened, /Solved/);

  await opened.page.reload();
  await opened.button("Lessons").click();
  const solved = opened.page.locator(".lesson-entry", { has: opened.page.getByRole("img", { name: "solved" }) });
  await becomes(() => solved.allInnerTexts(), ["2. Counting in order"]);
});
