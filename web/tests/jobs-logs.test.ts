// Two jobs that start from llc's logs, each as its recipe has it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, visit } from "./driver";

const log = (name: string) => `core/tests/logs/${name}.log`;

test("the waits got worse between two compilers", async (t) => {
  const mirx = await visit(t);
  await mirx.page.setInputFiles("input[type=file]", [log("staged-19"), log("staged-22")]);
  const lead = mirx.page.getByRole("region", { name: "Changed waits" });
  await says(lead, /From staged-19.log to staged-22.log: 1 wait is stricter/);
  await says(lead, /The waits first differ after si-memory-legalizer/);
  await says(lead, /finds no error/);
  await says(lead.getByRole("button", { name: /vmcnt/ }), /stricter\s+vmcnt\(1\) → vmcnt\(0\)\s+before S_BARRIER/);
  await says(mirx.selected, /S_WAITCNT 3952.*stricter/s);
  await says(mirx.why, /Stricter: vmcnt\(1\) in staged-19.log.*In staged-19.log: .*In staged-22.log: /s);
  await mirx.diff.evaluate((diff) => diff.scrollTo(0, diff.scrollHeight));
  await mirx.row("GLOBAL_STORE").getByRole("img", { name: "only its registers are renamed" }).waitFor();
  assert.equal(await mirx.row("GLOBAL_STORE").getAttribute("data-change"), "same");

  await lead.getByRole("button", { name: /si-memory-legalizer/ }).click();
  await mirx.row("S_WAITCNT_lds_direct").waitFor();
  await says(lead, /after si-memory-legalizer: 1 wait is stricter/);

  await mirx.button("Rename the second").click();
  await mirx.page.keyboard.type("trunk\n");
  await mirx.button("Swap").click();
  await says(lead, /From trunk to staged-19.log, after si-memory-legalizer: 1 wait is weaker/);
  const reader = await visit(t, { address: await mirx.share() });
  await says(reader.page.getByRole("region", { name: "Changed waits" }), /From trunk to staged-19.log, after si-memory/);
});

test("which pass lost my variable", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(readFileSync(log("weigh"), "utf8"));
  await mirx.page.getByRole("combobox", { name: "Variable" }).selectOption("gain, weigh.cl:1");
  const bar = mirx.page.getByRole("region", { name: "Debug values" });
  await says(bar, /Register allocation, from livedebugvars to virtregrewriter#3, drops gain/);
  await says(bar.getByRole("list"), /at first\s+%4\s+livedebugvars\s+set aside\s+virtregrewriter#3\s+no location/);

  await bar.getByRole("button", { name: /virtregrewriter/ }).click();
  await says(mirx.selected, /DBG_VALUE \$noreg, \$noreg, !"gain"/);
  await becomes(() => mirx.diff.locator(".marked").count(), 2);
  for (const [button, position] of [
    ["Next value", /2 of 2/],
    ["Next value", /1 of 2/],
    ["Previous value", /2 of 2/],
  ] as const) {
    await mirx.button(button).click();
    await says(bar.getByRole("status"), position);
    await says(mirx.selected, /!"gain"/);
  }
});

test("a log's passes can be searched, and the idle ones are folded", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(readFileSync(log("weigh"), "utf8"));
  const passes = mirx.page.getByRole("navigation", { name: "Passes" });
  const listed = () => passes.getByRole("listitem").locator("code").allInnerTexts();
  await passes.getByRole("button", { name: /^si-insert-waitcnts/ }).waitFor();
  assert.ok(!(await listed()).includes("si-mode-register"));
  const bounds = await passes.getByRole("list").evaluate((list) => [list.scrollHeight, list.clientHeight]);
  assert.equal(bounds[0], bounds[1], "all passes that changed something fit on screen");

  await passes.getByRole("searchbox").fill("MODE-reg");
  await becomes(listed, ["si-mode-register"]);
  await passes.getByRole("searchbox").fill("insert wait");
  await mirx.page.keyboard.press("Enter");
  await says(mirx.selected, /S_WAITCNT/);
});
