// What macros expand to: its place in the diff, and the way back to where it is written.

import assert from "node:assert/strict";
import { test } from "node:test";
import { press } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { drop, kernel, listed, MACROS } from "./macros";

const FETCH = ["open FETCH v1", "closed PAD", "ds_read_b32 v1, v0", "v_not_b32_e32 v9, v1"];
const selectedText = (mirx: Visit) => () => mirx.page.evaluate(() => String(getSelection()));

test("a use is closed unless it has a finding, and opens and closes by mouse and keyboard", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "k.s": kernel("  PAD\n  FETCH v1"), "macros.inc": MACROS });
  await becomes(listed(mirx), ["closed PAD", ...FETCH, "s_endpgm"]);
  await says(mirx.selected, /v_not_b32/);

  await mirx.row("FETCH").click();
  await becomes(listed(mirx), ["closed PAD", "closed FETCH v1", "s_endpgm"]);
  await says(mirx.selected, /FETCH v1\s+4 instructions\s+has a finding/);
  await press(mirx, "ArrowUp");
  await says(mirx.selected, /PAD/);
  await press(mirx, "Enter");
  const pad = ["open PAD", "s_sleep 1", "s_sleep 2"];
  await becomes(listed(mirx), [...pad, "closed FETCH v1", "s_endpgm"]);

  await mirx.audit.getByRole("listitem").getByRole("button", { name: "error" }).click();
  await becomes(listed(mirx), [...pad, ...FETCH, "s_endpgm"]);
  await mirx.button("Recompute waits").click();
  await becomes(mirx.changes, ["inserted s_waitcnt"]);
  assert.deepEqual((await listed(mirx)()).slice(0, 4), [...pad, "open FETCH v1"]);
});

test("a link opens the use that has its selection", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "k.s": kernel("  PAD\n  PAD"), "macros.inc": MACROS });
  await mirx.row("PAD").last().click();
  await mirx.row("s_sleep 2").click();
  const reader = await visit(t, { address: await mirx.share() });
  await becomes(listed(reader), ["closed PAD", "open PAD", "s_sleep 1", "s_sleep 2", "s_endpgm"]);
  await says(reader.selected, /s_sleep 2/);
});

test("a finding and a problem lead to their line in an included file, and to the use", async (t) => {
  const mirx = await visit(t);
  await drop(mirx, { "k.s": kernel("  FETCH v1"), "macros.inc": MACROS.replace("s_sleep 2", "v_what v0") });
  await mirx.row("v_not_b32").click();
  await says(mirx.why.locator(".finding"), /Written at\s+lib\/macros.inc:8\s+in FETCH, from\s+line 4/);
  await mirx.why.getByRole("button", { name: "lib/macros.inc:8", exact: true }).click();
  await becomes(selectedText(mirx), "v_not_b32_e32 v9, \\to");
  await mirx.why.getByRole("button", { name: "line 4", exact: true }).click();
  await becomes(selectedText(mirx), "FETCH v1");
  await says(mirx.selected, /v_not_b32/);

  await mirx.page.locator(".problems").getByRole("button", { name: "lib/macros.inc:3" }).click();
  await becomes(selectedText(mirx), "v_what v0");
});

test("a fix in the body of a macro says that it is for all its uses", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(kernel("  FETCH v1\n  FETCH v2", MACROS));
  await mirx.why.getByRole("button", { name: /in the body of FETCH, for all its uses/ }).click();
  await says(mirx.row("FETCH v2"), /5 instructions/);
  await says(mirx.audit, /No missing wait/);
});

test("of 100,000 expanded instructions, only those on screen are in the document", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(kernel(".rept 50000\n  PAD\n.endr", MACROS));
  await says(mirx.row(".rept"), /100000 instructions/);
  await mirx.row(".rept").click();
  await mirx.row("PAD").first().waitFor();
  await mirx.diff.evaluate((diff) => diff.scrollTo(0, diff.scrollHeight));
  await mirx.row("s_endpgm").waitFor();
  await mirx.row("PAD").last().click();
  await mirx.row("s_sleep 2").waitFor();
  assert.ok((await listed(mirx)()).length < 100);
});
