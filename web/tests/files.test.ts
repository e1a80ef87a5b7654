// Files that are not clean UTF-8 text.

import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";
import { twoLoads } from "./inputs";

/** Each character of `bytes` is one byte of the file. */
async function open({ page }: Visit, name: string, bytes: string) {
  const buffer = Buffer.from(bytes, "latin1");
  await page.setInputFiles("input[type=file]", { name, mimeType: "application/octet-stream", buffer });
}

test("a Latin-1 byte in a comment refuses nothing", async (t) => {
  const mirx = await visit(t);
  await open(mirx, "old.mir", `# caf\xe9\n${twoLoads}`);
  await says(mirx.editor, /two_loads/);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
});

test("an object file and bitcode are named, with the command that makes text of them", async (t) => {
  const mirx = await visit(t);
  await open(mirx, "kernel.o", "\x7fELF\x02\x01\x01\x40\x04\0\0\0\0\0\0\0\x01\0\xe0\0");
  await says(mirx.page.locator(".problems"), /ELF code object.*llvm-objdump -d/);
  await open(mirx, "kernel.bc", "BC\xc0\xde\x35\x14\0\0");
  await says(mirx.page.locator(".problems"), /bitcode.*llvm-dis/);
});
