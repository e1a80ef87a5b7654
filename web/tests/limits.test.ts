// Past 64 MiB, text is refused however it comes, and what is open stays open.

import { test, type TestContext } from "node:test";
import { becomes, says, siteUrl, type Visit, visit } from "./driver";
import { link, twoLoads } from "./inputs";

const tooLarge = "S_NOP 0\n".repeat(2 ** 23 + 1);

async function isRefused(t: TestContext, offer: (mirx: Visit) => Promise<unknown>) {
  const mirx = await visit(t);
  await mirx.paste(twoLoads);
  await offer(mirx);
  await says(mirx.page.getByRole("alert"), /64 MiB/);
  await says(mirx.editor, /two_loads/);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);
  return mirx;
}

test("a paste that is too large is refused, and the next one works", async (t) => {
  const mirx = await isRefused(t, async ({ page, editor }) => {
    await page.evaluate(() => navigator.clipboard.writeText("S_NOP 0\n".repeat(2 ** 23 + 1)));
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
  });
  await mirx.paste(twoLoads.replace("two_loads", "next"));
  await becomes(mirx.functionName, "next");
});

test("a file that is too large is refused", async (t) => {
  await isRefused(t, (mirx) => mirx.openFile("huge.mir", tooLarge));
});

test("a link that inflates to too much is refused", async (t) => {
  await isRefused(t, (mirx) => mirx.page.goto(siteUrl() + link({}, tooLarge + tooLarge)));
});
