// Markup in a name, a comment or a link stays text, wherever the page shows it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { says, type Visit, visit } from "./driver";
import { link, mir, run, twoLoads, WAITS } from "./inputs";

const MARKUP = "<img src=x id=injected>";
const SHOWN = /<img src=x id=injected>/;

async function staysText({ page }: Visit) {
  assert.equal(await page.locator("#injected").count(), 0);
}

const marked =
  run("gfx900", WAITS).replace("\n", " | FileCheck %s\n") +
  `# CHECK: ${MARKUP}\n` +
  mir(`'${MARKUP}'`, `${MARKUP}\nS_ENDPGM 0`) +
  mir(`'${MARKUP}!'`, `INLINEASM &"${MARKUP}", 1 ; ${MARKUP}\nS_ENDPGM 0`);

test("markup in MIR stays text in each view, export and menu, and through a link", async (t) => {
  const author = await visit(t);
  await author.paste(marked);
  await says(author.page.locator(".diff-error"), /Line/);
  await staysText(author);
  await author.picker("Function").selectOption({ index: 1 });
  await author.row("INLINEASM").click();
  await author.button("Open").click();
  await says(author.page.locator(".menu-list"), SHOWN);
  await staysText(author);

  const mirx = await visit(t, { address: await author.share() });
  for (const place of [mirx.editor, mirx.diff, mirx.picker("Function")]) await says(place, SHOWN);
  await says(mirx.page.locator(".problems"), /error|expected|</);
  await mirx.choose("Export", "Markdown");
  await says(mirx.page.getByRole("textbox", { name: "Export" }), SHOWN);
  for (const tab of await mirx.page.locator(".view-pane > .pane-head .tab").all()) {
    await tab.click();
    // The engine answers in order, so once it has made a link, it has answered the view too.
    await mirx.share();
    await staysText(mirx);
  }
});

test("markup in the name of a pass or of a file stays text", async (t) => {
  const mirx = await visit(t);
  const dump = (code: string) =>
    `# *** IR Dump After ${MARKUP} ***:\n# Machine code for function f: NoVRegs\n\nbb.0:\n  ${code}\n\n# End machine code for function f.\n`;
  await mirx.paste(dump("S_NOP 0") + dump("S_NOP 1"));
  await says(mirx.page.getByRole("navigation", { name: "Passes" }), /<img.src=x/);
  await mirx.openFile(MARKUP, " ".repeat(2 ** 26 + 1));
  await says(mirx.page.getByRole("alert"), SHOWN);
  await staysText(mirx);
});

test("markup in the fields of a link stays text", async (t) => {
  const settings = { gpu: MARKUP, function: MARKUP, passes: [MARKUP], only: MARKUP };
  for (const view of ["calculator", "gpus", "wave"]) {
    const fields = { view, calculate: MARKUP, "other-gpu": MARKUP, wave: MARKUP, lesson: MARKUP };
    const mirx = await visit(t, { address: link({ settings, view: fields }, twoLoads) });
    await says(mirx.picker("GPU"), SHOWN);
    await mirx.page.getByText("does not have that lesson").waitFor();
    await staysText(mirx);
  }
});

test("markup in an address stays out of the page", async (t) => {
  for (const address of [`#example=${MARKUP}`, `#lesson=${MARKUP}`, `?embed=${MARKUP}#example=${MARKUP}`]) {
    const mirx = await visit(t, { address });
    await says(mirx.page.getByRole("alert"), /This link names/);
    await staysText(mirx);
  }
});
