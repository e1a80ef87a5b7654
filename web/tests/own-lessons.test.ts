// A lecturer's own lesson: from a file, through a link, and not to be trusted.

import assert from "node:assert/strict";
import { test } from "node:test";
import { append, saved, shownText } from "./drafting";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { link } from "./inputs";
import { drop } from "./macros";

const START = "; gfx942\n    ds_read_b32 v1, v0\n    v_add_u32 v1, 1, v1\n    s_endpgm\n";
const ANSWER = START.replace("    v_add", "    s_waitcnt lgkmcnt(0)\n    v_add");

/** The fences open at lines 5, 16 and 23. */
const LESSON = `# Week 3: LDS

Reads of LDS count on *another* counter.

\`\`\`asm start
${START}\`\`\`

## Task

Wait for the read.

\`\`\`goals
safe
same-code
\`\`\`

## Solution

\`\`\`asm solution
${ANSWER}\`\`\`
`;

const alert = ({ page }: Visit) => page.getByRole("alert");
const solved = ({ page }: Visit) => page.locator(".lesson-entry", { has: page.getByRole("img", { name: "solved" }) });

async function copiedLink(mirx: Visit) {
  await mirx.button("Copy its link").click();
  await eventually(async () => assert.match(await mirx.clipboard(), /#v1\./));
  return mirx.clipboard();
}

test("a lesson opens from a file, travels in a link, and keeps a student's work", async (t) => {
  const lecturer = await visit(t);
  const chooser = lecturer.page.waitForEvent("filechooser");
  await lecturer.choose("Lessons", "Open a lesson's file");
  await (await chooser).setFiles({ name: "week3.md", mimeType: "text/markdown", buffer: Buffer.from(LESSON) });
  await says(lecturer.lesson, /not part of mirx\s+Week 3: LDS\s+Reads of LDS count on another counter/);
  await lecturer.page.reload();
  await lecturer.check(/Not yet/);
  await lecturer.paste(ANSWER);
  await lecturer.check(/Solved/);
  const address = await copiedLink(lecturer);

  const student = await visit(t, { address });
  await says(student.lesson, /Week 3: LDS/);
  assert.equal(await shownText(student), START);
  await student.paste(`${ANSWER}; mine`);
  await student.check(/Solved/);
  await student.page.reload();
  await says(student.lesson, /Week 3: LDS/);
  await says(student.editor, /; mine/);

  const elsewhere = async () => {
    await student.choose("Lessons", "Why waits exist");
    await says(student.editor, /v_mov_b32 v3, 7/);
  };
  await elsewhere();
  await student.page.goto(address);
  await says(student.editor, /; mine/);
  await elsewhere();
  await student.button("Lessons").click();
  await becomes(() => solved(student).allInnerTexts(), ["Week 3: LDS"]);
  await solved(student).click();
  await says(student.editor, /; mine/);

  const marker = await visit(t, { address: await student.share() });
  await marker.check(/Solved/);
});

test("CRLF, a BOM and mended prose make no other lesson of a file, but another exercise does", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "week3.md": LESSON });
  await says(mirx.lesson, /Week 3/);
  await append(mirx, "; mine");
  await saved(mirx);
  await drop(mirx, { "week3.txt": `\uFEFF${LESSON.replace("*another*", "a second").replaceAll("\n", "\r\n")}` });
  await says(mirx.lesson, /a second counter/);
  assert.equal(await shownText(mirx), `${START}; mine`);
  await mirx.page.reload();
  await says(mirx.lesson, /a second counter/);
  await drop(mirx, { "week3.md": LESSON.replaceAll("v1, 1,", "v1, 2,") });
  await becomes(() => shownText(mirx), START.replace("v1, 1,", "v1, 2,"));
  assert.equal(await alert(mirx).count(), 0);
});

test("a faulty lesson is refused at its line, and what is open stays open", async (t) => {
  const mirx = await visit(t, { address: "#lesson=counting" });
  const faults: [string, string, RegExp][] = [
    ["same-code", "same-cod", /line 18: same-cod is an unknown goal/],
    ["ds_read_b32", "ds_reed", /line 7: ds_reed v1, v0 cannot be read/],
    ["s_endpgm\n```", "s_endpgm", /line 5: this fence is not closed/],
    ["## Solution", "## Solutions", /line 21: the sections are/],
    ["asm solution", "asm start", /line 23: there is already a fence marked start, at line 5/],
    ["```goals", "```", /line 29: the lesson ends with no fence marked goals/],
    ["# Week", "Week", /line 1: a lesson starts with a title/],
    ["Wait for the read.", "```lanes\nThen 10\nElse 02\n```", /line 16: a row of lanes/],
    ["Wait for the read.", "word ".repeat(10_000), /line 14: a lesson has at most 50,000 characters/],
  ];
  for (const [old, faulty, message] of faults) {
    await drop(mirx, { "week3.md": LESSON.replace(old, faulty).replaceAll("\n", "\r\n") });
    await says(alert(mirx), new RegExp(`week3.md, ${message.source}`));
  }
  await says(mirx.lesson, /Counting in order/);

  await drop(mirx, { "week3.md": LESSON.replace("lgkmcnt", "vmcnt") });
  await says(alert(mirx), /line 17: the solution does not meet this goal.*the wait at line 26/);
  await says(mirx.lesson, /Week 3/);
});

test("Markdown that is no lesson is read for its code", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "report.md": `# It hangs\n\n\`\`\`asm\n${START}\`\`\`\n` });
  await mirx.row("ds_read_b32").waitFor();
  assert.equal(await mirx.lesson.count(), 0);
});

test("a lesson has no markup, no images and no links but https", async (t) => {
  const hostile = [
    "<img src=x id=injected> <pre><script>document.title = 'injected'</script></pre>",
    "<div id=injected>\nblock\n</div>",
    "![picture](https://example.org/a.png) [script](javascript:void(0)) [plain](http://example.org) [near](#lesson=flat)",
    "[reference][r] <ftp://example.org> www.example.org [manual](https://example.org/isa)",
    "[r]: data:text/html,x",
    "```lanes\n<b id=injected> 0101\n```",
    "| <i id=injected> |\n|---|\n| &lt;i id=injected&gt; |",
  ].join("\n\n");
  const author = await visit(t);
  await drop(author, { "a.md": LESSON.replace("Week 3", "<img id=injected>").replace("Wait for the read.", hostile) });
  const mirx = await visit(t, { address: await copiedLink(author) });
  await says(mirx.lesson, /<img id=injected>: LDS[^]*<img src=x id=injected>[^]*!\[picture\]/);
  assert.equal(await mirx.page.locator("#injected, .lesson :is(img, script)").count(), 0);
  const links = await mirx.lesson.locator("a").evaluateAll((all) => all.map((it) => [it.getAttribute("href"), it.getAttribute("rel")]));
  assert.deepEqual(links, [["https://example.org/isa", "noopener noreferrer"]]);
});

test("a lesson cannot pass for a built-in one, or mark it solved", async (t) => {
  const mirx = await visit(t);
  const namesake = LESSON.replace("Week 3: LDS", "Counting in order");
  await drop(mirx, { "02-counting.md": namesake });
  await says(mirx.lesson, /^From a file or a link/);
  await mirx.paste(ANSWER);
  await mirx.check(/Solved/);

  await mirx.page.goto(mirx.page.url() + link({ view: { lesson: "counting", "lesson-file": namesake } }, ANSWER));
  await says(mirx.lesson, /^Lesson 2 of[^]*does not name a load/);
  await mirx.check(/Not yet/);
  await mirx.button("Lessons").click();
  await becomes(() => solved(mirx).allInnerTexts(), ["Counting in order"]);

  const misnamed = await visit(t, { address: link({ view: { lesson: "own.other", "lesson-file": LESSON } }, START) });
  await misnamed.page.getByText("not the one that its link names").waitFor();
});
