// The files that assembly includes, and the symbols that it is given.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press, saved } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { link } from "./inputs";
import { chooseFile, drop, kernel, listed, MACROS } from "./macros";

const needs = (mirx: Visit) => mirx.page.getByRole("region", { name: "Includes and symbols" });
const value = (mirx: Visit, name: string) => mirx.page.getByRole("textbox", { name: `Value of ${name}` });
const nops = (count: number) => [...Array<string>(count).fill("s_nop 0"), "s_endpgm"];
const PADDED = ["closed PAD", "s_endpgm"];

async function give(mirx: Visit, name: string, text: string) {
  await value(mirx, name).fill(text);
  await value(mirx, name).press("Enter");
}

test("a file that is dropped with the source that includes it is no second text", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "macros.inc": MACROS, "k.s": kernel("  PAD") });
  await becomes(listed(mirx), PADDED);
  await says(needs(mirx), /1 file/);
  assert.equal(await mirx.button("Stop comparing").count(), 0);

  await drop(mirx, { "old.s": kernel("  PAD"), "macros.inc": MACROS, "new.s": kernel("  PAD\n  s_barrier") });
  await becomes(mirx.changes, ["inserted s_barrier"]);
  await says(needs(mirx), /1 file/);

  await drop(mirx, { "a.s": "s_nop 0", "b.s": "s_nop 1", "c.s": "s_nop 2" });
  await says(mirx.page.getByRole("alert"), /one file, or two/);
});

test("a missing file is asked for by name, and can be read, replaced, removed and brought back", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(kernel("  PAD"));
  await says(needs(mirx), /lib\/macros.inc is missing/);
  await chooseFile(mirx, "Choose lib/macros.inc", "any-name.txt", MACROS.replaceAll("\n", "\r\n"));
  await becomes(listed(mirx), PADDED);

  await mirx.button("lib/macros.inc").click();
  const included = mirx.page.getByRole("textbox", { name: "Included file" });
  await says(included, /s_sleep 2/);
  await chooseFile(mirx, "Replace lib/macros.inc", "new.inc", MACROS.replace("s_sleep 2", "s_sleep 7"));
  await says(included, /s_sleep 7/);
  await drop(mirx, { "macros.inc": MACROS.replace("s_sleep 2", "s_sleep 5") });
  await says(included, /s_sleep 5/);

  await mirx.button("Remove lib/macros.inc").click();
  await says(needs(mirx), /is missing/);
  await press(mirx, "ControlOrMeta+z");
  await says(included, /s_sleep 5/);
  await becomes(listed(mirx), PADDED);
});

test("a missing symbol is asked for, and giving it keeps the flags of the RUN line", async (t) => {
  const mirx = await visit(t);
  await mirx.paste("; RUN: llc -mcpu=gfx1030 --defsym=A=1 %s\n.rept A + N\ns_nop 0\n.endr\ns_endpgm\n");
  await says(needs(mirx), /1 missing/);
  const instructions = async () => (await listed(mirx)()).filter((row) => row.startsWith("s_"));
  await give(mirx, "N", "many");
  await says(mirx.page.locator(".problems"), /N needs a number/);
  await give(mirx, "N", "0x2");
  await says(mirx.row(".rept"), /3 instructions/);
  await mirx.row(".rept").click();
  await becomes(instructions, nops(3));
  assert.equal(await mirx.picker("GPU").inputValue(), "gfx1030");

  assert.equal(await value(mirx, "A").inputValue(), "1");
  await give(mirx, "A", "3");
  await says(mirx.row(".rept"), /5 instructions/);
  await mirx.diff.press("ControlOrMeta+z");
  await says(mirx.row(".rept"), /3 instructions/);
  await becomes(() => value(mirx, "A").inputValue(), "1");
});

test("a draft and a link keep the files and the symbols", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "k.s": kernel(".ifdef SLOW\n  PAD\n.endif") });
  await says(needs(mirx), /is missing/);
  await drop(mirx, { "macros.inc": MACROS });
  await says(needs(mirx), /1 file/);
  await mirx.page.getByRole("textbox", { name: "New symbol" }).fill("SLOW=1");
  await press(mirx, "Enter");
  await becomes(listed(mirx), PADDED);
  await saved(mirx);

  await mirx.page.reload();
  await becomes(listed(mirx), PADDED);
  const reader = await visit(t, { address: await mirx.share() });
  await becomes(listed(reader), PADDED);
  await says(needs(reader), /1 file, 1 symbol/);
});

test("a symbol among the flags of a link can be taken away", async (t) => {
  const settings = { flags: ["-mcpu=gfx1030", "--defsym", "SLOW=1"] };
  const mirx = await visit(t, { address: link({ settings }, ".ifdef SLOW\ns_nop 0\n.endif\ns_endpgm\n") });
  await becomes(listed(mirx), nops(1));
  await mirx.button(/^Includes and symbols/).click();
  await mirx.button("Remove SLOW").click();
  await becomes(listed(mirx), nops(0));
  assert.equal(await mirx.picker("GPU").inputValue(), "gfx1030");
});
