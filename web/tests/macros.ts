// A kernel with macros and an included file, and how the tests hand files to the page.

import { readFileSync } from "node:fs";
import type { Visit } from "./driver";

/** `PAD` is two sleeps, and `FETCH to` is `PAD`, a read of LDS into `to`, and its use with no wait. */
export const MACROS = readFileSync("core/tests/forms/macros.inc", "utf8");

/** The body starts at line 4. */
export const kernel = (body: string, head = '.include "lib/macros.inc"') =>
  `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n${head}\nk:\n${body}\n  s_endpgm\n`;

export async function drop(mirx: Visit, files: Record<string, string>) {
  await mirx.page.evaluate((texts) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(texts)) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, files);
}

/** Clicks a button that asks for a file, and gives it one. */
export async function chooseFile(mirx: Visit, button: string, name: string, text: string) {
  const asking = mirx.page.waitForEvent("filechooser");
  await mirx.button(button).click();
  await (await asking).setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
}

/** The code of each row but the labels. A use starts with `open` or `closed`. */
export const listed = (mirx: Visit) => () =>
  mirx.diff.locator(".row:not(.label)").evaluateAll((rows) =>
    rows.map((row) => {
      const state = row.querySelector(".twisty")?.getAttribute("aria-label");
      return [state, row.querySelector("code")?.textContent].filter(Boolean).join(" ");
    }),
  );
