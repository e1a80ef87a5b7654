// Every control can be reached at every size, panes can be resized, and the first screen is calm.

import assert from "node:assert/strict";
import { test } from "node:test";
import { becomes, eventually, says, type Visit, visit } from "./driver";
import { deadTail, mir, run, twoLoads, WAITS } from "./inputs";
import { faultsAtEachSize } from "./reach";

const LONG_NAME = "_ZN2ck27kernel_gemm_xdl_cshuffle_v3INS_28GridwiseGemm_xdl_cshuffle_v3INS_13tensor_layout4gemm8RowMajorE";
const RACE = "$vgpr2 = GLOBAL_LOAD_DWORD undef $vgpr0_vgpr1, 0, 0, implicit $exec\nS_ENDPGM 0, implicit $vgpr2";
const LONG_NAMES = run("gfx942", WAITS) + run("gfx1100", WAITS) + mir(`${LONG_NAME}1`, RACE) + mir(`${LONG_NAME}2`, RACE);

/** Waits until the engine has been asked nothing for a moment, so that each part has its answers. */
async function drawn({ page }: Visit) {
  await page.waitForSelector("main[aria-busy=false]");
  await page.evaluate(
    () =>
      new Promise<void>((still) => {
        const finish = () => (observer.disconnect(), still());
        let timer = setTimeout(finish, 300);
        const observer = new MutationObserver(() => (clearTimeout(timer), (timer = setTimeout(finish, 300))));
        observer.observe(document.body, { childList: true, subtree: true });
      }),
  );
}

test("no control is covered or out of reach, in any view at any size", async (t) => {
  const mirx = await visit(t);
  const { page } = mirx;
  const faults: string[] = [];
  async function check(where: string) {
    await drawn(mirx);
    faults.push(...(await faultsAtEachSize(page, where)));
  }
  async function checkEach(selector: string, where: string) {
    for (const button of await page.locator(selector).all()) {
      await button.click();
      await check(`${where}, ${await button.innerText()}`);
      if (await page.locator(".menu-list").count()) await button.click();
    }
  }
  async function open(fragment: string, landmark: string) {
    await page.goto(new URL(fragment, page.url()).href);
    await page.locator(landmark).first().waitFor();
  }
  const VIEWS = ".view-pane > .pane-head .tab";

  await check("the first screen");
  await checkEach(".menu > button", "a menu");
  await mirx.paste(LONG_NAMES);
  await checkEach(VIEWS, "long names");
  await mirx.choose("Export", "Markdown");
  await check("an export");
  await open("#example=gemm", "text=Why a GEMM's loop is slow");
  await check("a kernel");
  await mirx.button("Loops").click();
  await check("its loops");
  await open("#example=lanes", ".wave-code");
  await check("lanes");
  await open("#example=miscounted", ".finding");
  await check("a finding");
  await open("#example=before-patch", ".changed-waits");
  await check("a comparison");
  await open("#example=test-patch", ".review");
  await check("a patch");
  await open("#example=pass-log", ".log-passes");
  await check("a log");
  await open("#lesson=counting", ".lesson");
  await mirx.button("Check").click();
  await check("a lesson");

  await mirx.button("Present").click();
  await check("presenting a lesson");
  await open("#example=counting", ".presenting-bar h1:has-text('Loads finish')");
  await checkEach(".presenting-bar .menu > button", "presenting");
  await checkEach(".presenting-bar .tab", "presenting");
  assert.deepEqual(faults, []);
});

test("a covered control, and one that is cut off, are both found", async (t) => {
  const { page } = await visit(t);
  await page.addStyleTag({
    content: ".top-bar .primary { translate: -60px } .view-pane > .pane-head { flex-wrap: nowrap !important }",
  });
  const faults = (await faultsAtEachSize(page, "spoilt")).join("\n");
  assert.match(faults, /1440x900: button "Present" is hidden by button.primary/);
  assert.match(faults, /390x720: button.tab "Calculator" is off the screen/);
});

test("panes are resized by pointer and by key, keep their sizes, and can be reset", async (t) => {
  const mirx = await visit(t);
  const { page } = mirx;
  const handle = (name: RegExp) => page.getByRole("separator", { name });
  const box = (name: string): Promise<DOMRect> =>
    page.getByRole("region", { name, exact: true }).evaluate((region) => region.getBoundingClientRect().toJSON());
  const sizes = async () => [(await box("Text")).width, (await box("Why")).width, (await box("Audit")).height];
  const areNear = (wanted: number[]) =>
    eventually(async () => {
      const found = await sizes();
      assert.ok(found.every((size, at) => Math.abs(size - (wanted[at] ?? 0)) < 10), `${found} are not ${wanted}`);
    });
  async function drag(name: RegExp, x: number, y: number) {
    await handle(name).hover();
    await page.mouse.down();
    await page.mouse.move(x, y);
    await page.mouse.up();
  }
  await mirx.paste(twoLoads);
  await says(page.getByRole("region", { name: "Audit" }), /No missing wait/);
  const atFirst = await sizes();
  const pane = await box("Why");

  await drag(/editor/, 600, 400);
  await drag(/audit/, 1300, pane.bottom - 400);
  await handle(/explanation/).focus();
  for (let presses = 0; presses < 2; presses++) await page.keyboard.press("ArrowLeft");
  const resized = [600, pane.width + 0.04 * 1440, 400];
  await areNear(resized);
  await page.reload();
  await areNear(resized);

  for (const name of [/editor/, /explanation/, /audit/]) await handle(name).dblclick();
  await areNear(atFirst);
});

test("the first screen says what mirx is, and has no error count or bit field", async (t) => {
  const mirx = await visit(t);
  const { audit } = mirx;
  await says(mirx.page.locator(".welcome"), /AMDGPU passes.*Paste MIR/);
  await says(audit, /No missing wait/);
  await says(mirx.why, /vmcnt\(1\)/);
  assert.equal(await mirx.page.getByRole("img", { name: "error", exact: true }).count(), 0);
  assert.doesNotMatch(await mirx.why.innerText(), /immediate|latency|%/);

  await audit.getByRole("button", { name: "As written" }).click();
  await says(audit.getByRole("button", { name: "As written" }), /3/);
  await mirx.paste(deadTail);
  await becomes(() => mirx.page.locator(".welcome").count(), 0);
});

test("no row of the diff runs off the first screen", async (t) => {
  const { page } = await visit(t);
  const widthLacking = () =>
    page.locator(".diff-scroller").evaluate((box) => {
      const ends = [...box.querySelectorAll(".row code, .row .notes")].map((part) => part.getBoundingClientRect().right);
      return Math.max(0, Math.floor(Math.max(...ends) - box.getBoundingClientRect().right));
    });
  await page.locator("[data-change=inserted]").first().waitFor();
  for (const width of [390, 960, 1024, 1280, 1440]) {
    await page.setViewportSize({ width, height: 768 });
    await becomes(widthLacking, 0);
  }
});

test("the styles have both themes without light-dark()", async (t) => {
  const { page } = await visit(t);
  assert.doesNotMatch(await page.evaluate(async () => (await fetch("page.css")).text()), /light-dark\(/);
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await paper(), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await paper(), "rgb(20, 23, 28)");
});

test("on a phone, the first screen has Play and the top of Why in sight", async (t) => {
  const mirx = await visit(t, { viewport: { width: 390, height: 720 }, hasTouch: true });
  await says(mirx.why, /vmcnt\(1\)/);
  for (const part of [mirx.button("Play"), mirx.why.getByRole("heading", { name: "Why" })]) {
    const box = await part.boundingBox();
    assert.ok(box && box.y + box.height <= 720);
  }
});
