// The page outlives its worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, visit } from "./driver";
import { deadTail, twoLoads } from "./inputs";

test("a run that does not end can be cancelled and run again", async (t) => {
  const mirx = await visit(t);
  await mirx.page.workers()[0]?.evaluate(() => void (globalThis.postMessage = () => {}));
  await mirx.openFile("two.mir", twoLoads);
  await mirx.page.getByRole("progressbar", { name: "Working" }).waitFor();
  await says(mirx.page.locator(".toast"), /\d\ss/);
  await mirx.button("Cancel").click();
  await says(mirx.page.getByRole("alert"), /cancelled/);
  await says(mirx.editor, /two_loads/);

  await mirx.button("Run again").click();
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  assert.equal(await mirx.page.getByRole("alert").count(), 0);
});

test("a tick does not stay beside a text that is still being read", async (t) => {
  const mirx = await visit(t);
  const kernel = (name: string, wait: string) => `${name}:\nds_read_b32 v1, v0\n${wait}\nv_mov_b32 v2, v1\ns_endpgm\n`;
  await mirx.paste(`; gfx942\n${["one", "two"].map((name) => kernel(name, "s_waitcnt lgkmcnt(0)")).join("")}`);
  const ticks = () => mirx.page.getByRole("img", { name: /^(no error|clean)$/ }).count();
  // One is for the function that is shown, and one for the file.
  await says(mirx.audit, /2 functions/);
  await becomes(ticks, 2);
  await mirx.diff.getByRole("option", { name: /v_mov_b32/ }).click();
  await becomes(() => mirx.page.locator(".cm-source-line").count(), 1);
  await mirx.page.workers()[0]?.evaluate(() => void (globalThis.postMessage = () => {}));
  await mirx.openFile("racy.s", `; gfx942\n${kernel("one", "")}`);
  await mirx.page.getByRole("progressbar", { name: "Working" }).waitFor();
  await becomes(ticks, 0);
  assert.equal(await mirx.page.locator(".cm-source-line").count(), 0);
  assert.equal(await mirx.page.locator(".outdated").count(), 1);

  await mirx.button("Cancel").click();
  await says(mirx.page.getByRole("alert"), /cancelled/);
  assert.equal(await ticks(), 0);
  await mirx.button("Run again").click();
  await says(mirx.audit, /lgkmcnt\(0\)/);
  assert.equal(await mirx.page.locator(".outdated").count(), 0);
});

test("neither editor marks a line of the comparison before, while new texts are being read", async (t) => {
  const mirx = await visit(t);
  const file = (name: string, count: number) => {
    const text = `; gfx942\n${name}:\nds_read_b32 v1, v0\ns_waitcnt lgkmcnt(${count})\ns_endpgm\n`;
    return { name: `${name}${count}.s`, mimeType: "text/plain", buffer: Buffer.from(text) };
  };
  const compare = (name: string) => mirx.page.setInputFiles("input[type=file]", [file(name, 0), file(name, 1)]);
  const marked = () => mirx.page.locator(".cm-source-line").count();
  await compare("first");
  await becomes(marked, 2);
  await mirx.page.workers()[0]?.evaluate(() => void (globalThis.postMessage = () => {}));
  await compare("second");
  await mirx.page.getByRole("progressbar", { name: "Working" }).waitFor();
  assert.equal(await marked(), 0);
});

test("long work says how far it has come", async (t) => {
  const mirx = await visit(t);
  // Answers are held back, so the work lasts until it is cancelled. Progress has words where an answer has bytes.
  await mirx.page.workers()[0]?.evaluate(() => {
    const post = globalThis.postMessage as (message: unknown[]) => void;
    globalThis.postMessage = (message: unknown[]) => void (typeof message[0] === "string" && post(message));
  });
  const long = `k:\n${"  s_nop 0\n".repeat(2000)}  s_endpgm\n`;
  await mirx.openFile("long.s", `; gfx942\n${long}${long.replace("k:", "other:")}`);
  await says(mirx.page.locator(".toast .progress"), /^(function 1 of 2, comparing|auditing)$/);
});

test("after a crash the page says so, and the next edit starts a new worker", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(deadTail);
  await says(mirx.selected, /S_OR_B64|V_NOT_B32/);
  await mirx.page
    .workers()[0]
    ?.evaluate(() => void dispatchEvent(new MessageEvent("message", { data: ["NoSuchQuery"] })));
  await says(mirx.page.getByRole("alert"), /crashed/);
  await says(mirx.editor, /dead_tail/);
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
});

test("a worker of another build asks for a reload", async (t) => {
  const mirx = await visit(t, {
    mayFail: true,
    prepare: (page) =>
      page.route(/worker\.js/, async (route) => {
        const build = new URL(route.request().url()).search.slice(1);
        const script = await (await route.fetch()).text();
        await route.fulfill({ contentType: "text/javascript", body: script.replaceAll(build, "newer") });
      }),
  });
  await says(mirx.page.getByRole("alert"), /updated.*Reload/);
});
