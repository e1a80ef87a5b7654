// Getting text in, and what the page says of bad text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, visit } from "./driver";
import { mir, twoLoads } from "./inputs";

test("the result follows typing", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads.replace("V_NOT_B32_e32 $vgpr2, implicit $exec", "V_NOT_B32_e32 $vgpr2"));
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.editor.locator(".cm-line", { hasText: "V_NOT_B32" }).click({ position: { x: 60, y: 8 } });
  await mirx.page.keyboard.press("End");
  await mirx.page.keyboard.press("Backspace");
  await mirx.page.keyboard.type("3, implicit $exec");
  await becomes(mirx.waits, ["vmcnt(0)", "lgkmcnt(0)"]);
  await says(mirx.selected, /V_NOT_B32_e32 \$vgpr3/);
  await says(mirx.editor.locator(".t-opcode"), /GLOBAL_LOAD_DWORD/);
});

test("a file can be picked or dropped", async (t) => {
  const mirx = await visit(t);
  await mirx.openFile("windows.mir", twoLoads.replaceAll("\n", "\r\n"));
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);

  const dataTransfer = await mirx.page.evaluateHandle(
    (text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "dropped.mir"));
      return transfer;
    },
    mir("dropped", "S_ENDPGM 0"),
  );
  await mirx.editor.dispatchEvent("drop", { dataTransfer });
  await becomes(mirx.functionName, "dropped");
  assert.doesNotMatch(await mirx.editor.innerText(), /two_loads/);
});

test("an empty text is ready to be typed into", async (t) => {
  const mirx = await visit(t);
  await mirx.choose("Open", "Empty text");
  await mirx.page.getByText("No code to show").waitFor();
  await mirx.page.keyboard.type("s_endpgm");
  await becomes(mirx.rows, ["same s_endpgm"]);
});

test("Enter keeps the indentation, and Backspace takes a step of it", async (t) => {
  const mirx = await visit(t);
  await mirx.choose("Open", "Empty text");
  await mirx.page.getByText("No code to show").waitFor();
  await mirx.page.keyboard.type("    one\ntwo\n");
  await mirx.page.keyboard.press("Backspace");
  await mirx.page.keyboard.type("three {}");
  await mirx.page.keyboard.press("ArrowLeft");
  await mirx.page.keyboard.type("\nfour");
  const lines = () => mirx.editor.locator(".cm-line").allTextContents();
  await becomes(lines, ["    one", "    two", "  three {", "  four", "  }"]);
});

test("bad input is underlined and listed with its place, and the other functions still show", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads + mir("broken", "$vgpr0 = V_MOV_B32_e32 $nothing, implicit $exec"));
  await says(mirx.page.locator(".problems"), /24:28/);
  await says(mirx.editor.locator(".cm-problem.error"), /nothing/);
  assert.match((await mirx.editor.locator(".cm-problem").getAttribute("title")) ?? "", /unknown register/);
  await says(mirx.page.locator(".diff-error"), /Line 24/);
  await mirx.picker("Function").selectOption({ index: 0 });
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  await mirx.button("24:28").click();
  await becomes(
    () =>
      mirx.page.evaluate(() =>
        getSelection()?.anchorNode?.parentElement?.closest(".cm-line")?.textContent.includes("$nothing"),
      ),
    true,
  );
});

test("an unknown opcode is a warning at its line", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads.replace("S_NOT_B32", "S_FROBNICATE"));
  await says(mirx.editor.locator(".cm-problem.warning"), /S_FROBNICATE/);
  await mirx.row("S_FROBNICATE").getByRole("img", { name: "warning" }).waitFor();
});

test("the GPU picker overrides the text, and says so", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await becomes(() => mirx.picker("GPU").inputValue(), "gfx900");
  const why = mirx.page.locator(".picker small").first();
  const fromText = await why.innerText();
  await mirx.picker("GPU").selectOption("gfx1200");
  await becomes(mirx.changes, ["inserted S_WAIT_LOADCNT", "inserted S_WAIT_KMCNT"]);
  assert.notEqual(await why.innerText(), fromText);

  await mirx.button("Copy the llc command").click();
  await eventually(async () => assert.match(await mirx.clipboard(), /^llc.* -mcpu=gfx1200 .*si-insert-waitcnts/));
  await says(mirx.page.locator("footer"), /LLVM 22\.1/);
});

test("the Output view has the result as text", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.button("Output").click();
  await says(mirx.page.getByRole("textbox", { name: "Output" }), /S_WAITCNT 3953\n +\$vgpr4 = V_NOT/);
});

test("a kernel's symbols are not coloured as opcodes", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(".set v_sum, 4\ns_step = 2\nL_top:\n  v_add_u32 v[v_sum+1], s_step, v0\n  s_branch L_top\n");
  await becomes(() => mirx.editor.locator(".t-opcode").allTextContents(), ["v_add_u32", "s_branch"]);
  assert.deepEqual(await mirx.editor.locator(".t-register").allTextContents(), ["v[v_sum+1]", "v0"]);
});
