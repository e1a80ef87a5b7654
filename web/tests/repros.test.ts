// RUN and CHECK lines, exports, reduction, and the page inside an iframe.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { becomes, eventually, says, siteUrl, type Visit, visit } from "./driver";
import { ladder, mir, twoLoads, WAITS } from "./inputs";

const checking = (gpu: string, prefix: string) =>
  `# RUN: llc -mtriple=amdgcn -mcpu=${gpu} -run-pass=${WAITS} %s -o - | FileCheck -check-prefix=${prefix} %s\n`;

/** vmcnt(1) is 3953 on gfx900 and 16241 on gfx1030, so the first check of NEW is wrong. */
const twoRuns = `${checking("gfx900", "OLD")}${checking("gfx1030", "NEW")}# RUN: llc -run-pass=greedy %s -o - | FileCheck %s
# OLD: S_WAITCNT 3953
# OLD-NEXT: V_NOT
# NEW: S_WAITCNT 3953
# NEW-NEXT: V_NOT
${twoLoads.replace(/^.*\n/, "")}`;

const strip = (mirx: Visit) => mirx.page.getByRole("region", { name: "Test" });
const runLine = (mirx: Visit) => mirx.page.getByRole("combobox", { name: "RUN line" });
const exported = (mirx: Visit) => mirx.page.getByRole("textbox", { name: "Export" });
const marks = (mirx: Visit) => () =>
  mirx.page.locator(".check-mark").evaluateAll((signs) => signs.map((mark) => mark.classList[1]));

test("a pasted test picks its GPU by RUN line, and marks each CHECK line", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoRuns);
  await says(strip(mirx), /2 checks passed/);
  await becomes(marks(mirx), ["passed", "passed", "passed"]);

  const top = async () => (await mirx.page.locator(".input-pane .editor").boundingBox())?.y;
  const whilePassing = await top();
  await runLine(mirx).selectOption("1");
  await becomes(() => mirx.picker("GPU").inputValue(), "gfx1030");
  await says(mirx.page.getByRole("list", { name: "Failed checks" }), /Line 6 NEW: not found[^]*S_WAITCNT 16241/);
  assert.equal(await top(), whilePassing);
  await becomes(marks(mirx), ["failed", "failed", "skipped"]);
  await mirx.button("Line 6").click();
  assert.equal(await mirx.page.evaluate(() => getSelection()?.anchorNode?.textContent), "# NEW: S_WAITCNT 3953");

  const reader = await visit(t, { address: await mirx.share() });
  await becomes(marks(reader), ["failed", "failed", "skipped"]);
  await runLine(reader).selectOption("2");
  await says(strip(reader), /Skipped: .*greedy/);
});

test("an exported test is downloaded, and passes when it is pasted back", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.choose("Export", "Lit test");
  await says(exported(mirx), /CHECK-NEXT: +S_WAITCNT 3953/);
  const reader = await visit(t, { address: await mirx.share() });
  await says(exported(reader), /CHECK-LABEL: name: two_loads/);

  const [download] = await Promise.all([mirx.page.waitForEvent("download"), mirx.page.getByText("Download").click()]);
  assert.equal(download.suggestedFilename(), "two-loads.mir");
  await mirx.paste(await readFile(await download.path(), "utf8"));
  await says(strip(mirx), /\d+ checks passed/);
});

test("the link in a bug report opens the diff at the selected row", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.row("49279").click();
  await mirx.choose("Export", "Markdown");
  await says(exported(mirx), /S_WAITCNT 49279/);
  await mirx.button("Copy").click();
  await eventually(async () => assert.match(await mirx.clipboard(), /Open it in mirx/));
  const reader = await visit(t, { address: /\]\(<(.*)>\)/.exec(await mirx.clipboard())?.[1] });
  await says(reader.selected, /49279/);
});

test("Reduce keeps the selected wait, and can be undone", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.row("3953").click();
  await mirx.choose("Tools", "Reduce");
  const loads = ["same GLOBAL_LOAD_DWORD", "same GLOBAL_LOAD_DWORD"];
  await becomes(mirx.rows, [...loads, "inserted S_WAITCNT", "same V_NOT_B32_e32", "same S_ENDPGM"]);
  await says(mirx.selected, /vmcnt\(1\)/);
  await mirx.editor.focus();
  await mirx.page.keyboard.press("ControlOrMeta+z");
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
});

test("a cancelled reduction leaves the text alone", async (t) => {
  // The worker's answers are held back, so that the reduction is under way for as long as the test needs.
  const prepare = (page: Visit["page"]) =>
    page.addInitScript(() => {
      const post = Worker.prototype.postMessage;
      let state: "before" | "holding" | "released" = "before";
      addEventListener("release", () => (state = "released"));
      // Answers are matched to questions by their order, so later questions are held too.
      Worker.prototype.postMessage = function (message: unknown[]) {
        const send = () => post.call(this, message);
        if (state === "before" && message[0] === "Reduce") state = "holding";
        if (state === "holding") addEventListener("release", send, { once: true });
        else send();
      };
    });
  const mirx = await visit(t, { prepare });
  await mirx.paste(ladder(3));
  await mirx.choose("Tools", "Reduce");
  await mirx.page.getByRole("progressbar", { name: "Reducing" }).waitFor();
  await mirx.page.locator(".shrinking").getByRole("button", { name: "Cancel" }).click();
  await mirx.page.evaluate(() => dispatchEvent(new Event("release")));
  await mirx.button("Tools").click();
  await mirx.page.locator(".menu-item", { hasText: "Reduce" }).waitFor();
  assert.equal((await mirx.waits()).length, 3);
});

test("a long link offers this function only, which makes it short", async (t) => {
  const noise = (index: number) => parseInt(createHash("sha1").update(`${index}`).digest("hex").slice(0, 7), 16);
  const moves = Array.from({ length: 2000 }, (_, index) => `$sgpr0 = S_MOV_B32 ${noise(index)}`);
  const mirx = await visit(t);
  await mirx.paste(twoLoads + mir("noise", moves.join("\n")));
  assert.ok((await mirx.share()).length > 8000);
  await mirx.button("Reduce").waitFor();
  await mirx.button("This function only").click();
  await becomes(() => mirx.picker("Function").locator("option").allInnerTexts(), ["two_loads"]);
  assert.ok((await mirx.share()).length < 1000);
  assert.deepEqual(await mirx.waits(), ["vmcnt(1)", "lgkmcnt(0)"]);
});

test("the embed code shows the view in an iframe, and leaves the host's history alone", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.row("49279").click();
  await mirx.choose("Export", "Embed code");
  await says(exported(mirx), /<iframe/);
  await mirx.button("Copy").click();
  await eventually(async () => assert.match(await mirx.clipboard(), /<iframe/));

  const host = await mirx.page.context().newPage();
  const body = `<link rel="icon" href="data:,">${await mirx.clipboard()}`;
  await host.route("**/course.html", (route) => route.fulfill({ contentType: "text/html", body }));
  await host.goto(new URL("/course.html", siteUrl()).href);
  const frame = host.frameLocator("iframe");
  await says(frame.getByRole("option", { selected: true }), /49279/);
  assert.equal(await frame.getByRole("textbox", { name: "Input" }).count(), 0);
  const entries = await host.evaluate(() => history.length);
  await frame.getByRole("checkbox", { name: "Edit" }).check();
  await frame.getByRole("textbox", { name: "Input" }).waitFor();
  await frame.getByRole("checkbox", { name: WAITS }).uncheck();
  await becomes(() => frame.locator("[data-change=inserted]").count(), 0);

  await eventually(async () => {
    const address = (await frame.getByRole("link", { name: "Open in mirx" }).getAttribute("href")) ?? "";
    const reader = await visit(t, { address });
    assert.deepEqual(await reader.passesOn(), []);
    await reader.button("Share").waitFor();
  });
  assert.equal(await host.evaluate(() => history.length), entries);
});
