// Logs of dumps, and two texts side by side.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, says, visit } from "./driver";
import { mir } from "./inputs";

function dump(pass: string, name: string, code: string[]) {
  return `# *** IR Dump After The ${pass} pass (${pass}) ***:
# Machine code for function ${name}: NoPHIs, TracksLiveness, NoVRegs

0B\tbb.0:
${code.map((line, index) => `${16 * (index + 1)}B\t  ${line}`).join("\n")}

# End machine code for function ${name}.

`;
}

const [one, two, three] = ["$sgpr0 = S_MOV_B32 1", "$sgpr1 = S_BREV_B32 2", "$vgpr0 = V_NOT_B32_e32 3, implicit $exec"];
const end = "S_ENDPGM 0";

test("a log is a timeline, in which passes that changed nothing are folded", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(
    dump("first", "f", [one, two, three, end]) +
      dump("hoist", "f", [three, one, two, end]) +
      dump("idle", "f", [three, one, two, end]) +
      dump("prune", "f", [three, two, end]),
  );
  await says(mirx.editor.locator(".t-banner"), /IR Dump After The prune pass/);
  const idle = () => mirx.page.locator(".stage.idle code").allInnerTexts();
  const hide = mirx.page.getByRole("checkbox", { name: "Hide idle passes" });
  await hide.uncheck();
  await becomes(idle, ["idle"]);

  await mirx.button(/^hoist/).click();
  await becomes(mirx.changes, ["moved V_NOT_B32_e32"]);
  await says(mirx.why, /No reasons: mirx does not have this pass/);
  await mirx.button("Next pass that changed the code").click();
  await becomes(mirx.changes, ["removed S_MOV_B32"]);
  await hide.check();
  await becomes(idle, []);
});

test("a 20 MB log opens, and the document stays small", async (t) => {
  const code = Array.from(
    { length: 2000 },
    (_, index) => `$vgpr${index % 200} = V_MOV_B32_e32 ${index}, implicit $exec`,
  );
  // Every tenth pass drops one more instruction.
  const log = Array.from({ length: 200 }, (_, pass) =>
    dump(`pass-${pass}`, "big", code.slice(Math.floor(pass / 10))),
  ).join("");
  assert.ok(log.length > 20e6);

  const mirx = await visit(t);
  await mirx.openFile("big.log", log);
  await mirx.button(/^pass-150/).click();
  await becomes(mirx.changes, ["removed V_MOV_B32_e32"]);
  await says(mirx.selected, /V_MOV_B32_e32 14,/);
  await mirx.diff.evaluate((diff) => diff.scrollTo(0, diff.scrollHeight));
  await mirx.row("V_MOV_B32_e32 1999,").waitFor();
  assert.ok((await mirx.page.locator("*").count()) < 6000);
});

test("two texts are compared in the same diff, and a link keeps both", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(mir("f", [one, two, three, end].join("\n")));
  await mirx.choose("Tools", "Compare with a second text");
  const second = mirx.page.getByRole("textbox", { name: "Second text" });
  await mirx.paste(mir("f", [three, one, two, "S_NOP 0", end].join("\n")), second);
  const changes = ["moved V_NOT_B32_e32", "inserted S_NOP"];
  await becomes(mirx.changes, changes);

  const reader = await visit(t, { address: await mirx.share() });
  await becomes(reader.changes, changes);
  await reader.button("Stop comparing").click();
  await becomes(() => reader.page.getByRole("textbox").count(), 1);
  await becomes(() => reader.row("S_NOP").count(), 0);
});
