// Undo and redo restore the settings with the text, wherever the focus is.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { append, draftTexts, press, shownText } from "./drafting";
import { becomes, says, type Visit, visit } from "./driver";
import { deadTail, lateLoad, mir, run, SCHEDULER, twoLoads, WAITS } from "./inputs";

const UNDO = "ControlOrMeta+z";
const LEGALIZER = "si-memory-legalizer";
const REDO = "ControlOrMeta+Shift+Z";

const twoFunctions = twoLoads.replace("---", `${mir("idle", "S_ENDPGM 0")}---`);

async function view(mirx: Visit) {
  await mirx.settled();
  return {
    text: await shownText(mirx),
    gpu: await mirx.picker("GPU").inputValue(),
    function: await mirx.functionName(),
    passes: await mirx.passesOn(),
  };
}

/** With a function, a GPU and passes that the text does not give. */
async function setUp(t: TestContext) {
  const mirx = await visit(t, { viewport: { width: 1440, height: 1200 } });
  await mirx.paste(twoFunctions);
  await mirx.picker("Function").selectOption("two_loads");
  await mirx.picker("GPU").selectOption("gfx1030");
  await mirx.turnOn("Before", SCHEDULER);
  await mirx.settled();
  return mirx;
}

async function useTool(mirx: Visit, tool: string) {
  await mirx.choose("Tools", tool);
  await says(mirx.page.locator(".toast"), /Undo/);
}

const STEPS: Record<string, (mirx: Visit) => Promise<unknown>> = {
  "a paste": (mirx) => mirx.paste(lateLoad),
  "Reduce": (mirx) => mirx.row("S_WAITCNT").first().click().then(() => useTool(mirx, "Reduce")),
  "This function only": (mirx) => useTool(mirx, "This function only"),
};

for (const [name, step] of Object.entries(STEPS)) {
  test(`undo and redo cross ${name} with the function, the GPU and the passes`, async (t) => {
    const mirx = await setUp(t);
    const before = await view(mirx);
    await step(mirx);
    const after = await view(mirx);
    assert.notEqual(after.text, before.text);
    await press(mirx, UNDO);
    await becomes(() => view(mirx), before);
    await press(mirx, REDO);
    await becomes(() => view(mirx), after);

    await mirx.picker("GPU").selectOption("gfx1100");
    await mirx.turnOn("After", LEGALIZER);
    const changed = await view(mirx);
    await press(mirx, UNDO);
    await becomes(() => view(mirx), before);
    await press(mirx, REDO);
    await becomes(() => view(mirx), changed);
    assert.deepEqual(await draftTexts(mirx), [after.text, before.text]);
  });
}

test("undo returns to the function that was shown, though another has since gained a change", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(run("gfx900", WAITS) + mir("idle", "S_ENDPGM 0"));
  await append(mirx, twoLoads.slice(twoLoads.indexOf("---")));
  await becomes(mirx.functionName, "two_loads");
  await mirx.picker("Function").selectOption("idle");
  const before = await view(mirx);
  assert.equal(before.function, "idle");
  await mirx.paste(lateLoad);
  await press(mirx, UNDO);
  await becomes(() => view(mirx), before);
});

test("a fix is undone straight after its button is pressed", async (t) => {
  const racy = `.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"\nds_read_b32 v1, v0\nv_not_b32_e32 v2, v1\ns_endpgm\n`;
  const mirx = await visit(t);
  await mirx.paste(racy);
  await mirx.row("v_not_b32").click();
  await mirx.why.locator("button.fix").first().click();
  await says(mirx.editor, /lgkmcnt\(0\)/);
  await press(mirx, UNDO);
  await becomes(() => shownText(mirx), racy);
  await press(mirx, REDO);
  await says(mirx.editor, /lgkmcnt\(0\)/);
});

test("undo brings back the text that Stop comparing dropped", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await mirx.choose("Tools", "Compare with a second text");
  await mirx.paste(deadTail, mirx.page.getByRole("textbox", { name: "Second text" }));
  await mirx.button("Stop comparing").click();
  await becomes(() => shownText(mirx), twoLoads);
  await press(mirx, UNDO);
  await becomes(() => shownText(mirx), twoLoads + deadTail);
  await press(mirx, REDO);
  await becomes(() => shownText(mirx), twoLoads);
});

test("appending more than there is keeps the GPU and the passes, and so does undoing it", async (t) => {
  const mirx = await setUp(t);
  const { text, ...settings } = await view(mirx);
  await append(mirx, mir("long", `${"S_NOP 0\n".repeat(200)}S_ENDPGM 0`));
  await becomes(() => mirx.picker("Function").locator("option").count(), 3);
  // The diff follows the edit into the new function.
  await becomes(async () => ({ ...(await view(mirx)), text }), { ...settings, text, function: "long" });

  await mirx.picker("GPU").selectOption("gfx1100");
  await press(mirx, UNDO);
  await becomes(() => view(mirx), { ...settings, text, gpu: "gfx1100" });
});

test("undo in a field of the page leaves the text alone", async (t) => {
  const mirx = await visit(t);
  await mirx.paste(lateLoad);
  await mirx.button("Calculator").click();
  await mirx.page.locator(".view-pane input").first().press(UNDO);
  await mirx.settled();
  assert.equal(await shownText(mirx), lateLoad);
  assert.ok(await mirx.pass(SCHEDULER).isChecked());
});
