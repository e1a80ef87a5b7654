// The job "Is this patch to the wait pass right?", and CHECK lines in the editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, type Visit, visit } from "./driver";

const verdict = (mirx: Visit) => mirx.page.getByRole("region", { name: "Patch" });
const remarks = (mirx: Visit) => () =>
  mirx.page.locator(".cm-line[data-remark]").evaluateAll((lines) => lines.map((it) => it.getAttribute("data-remark")));

const LOAD = "$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec";
const USE = "$vgpr2 = V_NOT_B32_e32 $vgpr1, implicit $exec";

/** lgkmcnt(0) is 49279 on gfx942 and 64519 on gfx1100, where 1015 is vmcnt(0). */
const waitTest = (onGfx11: number) => `# RUN: llc -mcpu=gfx942 -run-pass=si-insert-waitcnts %s -o - | FileCheck -check-prefix=CDNA %s
# RUN: llc -mcpu=gfx1100 -run-pass=si-insert-waitcnts %s -o - | FileCheck -check-prefix=GFX11 %s
# CDNA-LABEL: name: negate
# CDNA: S_WAITCNT 49279
# GFX11-LABEL: name: negate
# GFX11: bb.0:
# GFX11-NEXT: ${LOAD}
# GFX11-NEXT: S_WAITCNT ${onGfx11}
# GFX11-NEXT: ${USE}
# GFX11-NEXT: S_ENDPGM 0
---
name: first
body: |
  bb.0:
    S_ENDPGM 0
...
---
name: negate
machineFunctionInfo: { isEntryFunction: true }
body: |
  bb.0:
    ${LOAD}
    ${USE}
    S_ENDPGM 0
...
`;

const hunk = (above: string) => `--- a/negate.mir
+++ b/negate.mir
@@ -7,3 +7,3 @@
 # GFX11-NEXT: ${above}
-# GFX11-NEXT: S_WAITCNT 64519
+# GFX11-NEXT: S_WAITCNT 1015
 # GFX11-NEXT: ${USE}
`;

test("a pasted patch that makes a wait unsafe says so, and leads to the line", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(hunk(LOAD));
  await says(verdict(mirx), /^1 new error[^]*stricter and weaker\s+lgkmcnt\(0\) → vmcnt\(0\)[^]*it needs lgkmcnt\(0\)/);
  await becomes(remarks(mirx), ["lgkmcnt(0)", "vmcnt(0)"]);
  await verdict(mirx).getByRole("button", { name: "line 7" }).click();
  assert.match(await mirx.page.evaluate(() => String(getSelection())), /V_NOT_B32/);

  await mirx.paste(hunk("S_NOP 0"));
  await says(verdict(mirx), /^1 partly weaker wait; 1 of 1 change not wholly judged[^]*too little context/);
  assert.equal(await mirx.page.getByRole("img", { name: /no new error|clean|no error/ }).count(), 0);
});

test("two versions of a test are judged by their CHECK lines", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(waitTest(64519));
  await mirx.choose("Tools", "Compare with a second text");
  await mirx.paste(waitTest(1015), mirx.page.getByRole("textbox").nth(1));
  await says(verdict(mirx), /^1 new error[^]*negate, GFX11 \(gfx1100, from the RUN line\)/);
  assert.doesNotMatch(await verdict(mirx).innerText(), /not judged/);
});

test("CHECK lines are decoded, dimmed for another RUN line, and select the row that they met", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(waitTest(1015));
  await becomes(remarks(mirx), ["lgkmcnt(0)", "vmcnt(0)"]);
  await becomes(() => mirx.page.locator(".cm-dimmed").count(), 6);
  await mirx.editor.getByText("CDNA: S_WAITCNT 49279").click();
  await says(mirx.selected, /S_WAITCNT 49279/);
  assert.equal(await mirx.functionName(), "negate");

  await mirx.page.getByRole("combobox", { name: "RUN line" }).selectOption("1");
  await becomes(() => mirx.page.locator(".cm-dimmed").count(), 2);
  await mirx.editor.getByText("GFX11-NEXT: $vgpr1").click({ position: { x: 20, y: 5 } });
  await says(mirx.selected, /DS_READ_B32/);
  await mirx.editor.getByText("GFX11-NEXT: S_WAITCNT 1015").click();
  await says(mirx.selected, /S_WAITCNT 64519/);
});
