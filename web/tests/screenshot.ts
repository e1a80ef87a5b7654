// `cargo xtask screenshot`: a picture of the page as a visitor sees it.

import { parseArgs } from "node:util";
import { startSite } from "./site";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    dark: { type: "boolean" },
    size: { type: "string" },
    link: { type: "string" },
    input: { type: "string" },
  },
});
const [width = 1440, height = 760] = values.size?.split("x").map(Number) ?? [];
const path = positionals[0] ?? "docs/screenshot.png";

const site = await startSite();
const page = await site.browser.newPage({
  viewport: { width, height },
  colorScheme: values.dark ? "dark" : "light",
  reducedMotion: "reduce",
});
page.on("pageerror", (error) => console.error(error));
await page.goto(site.url + (values.link ?? ""));
await page.waitForSelector("main[aria-busy=false]");
if (values.input) await page.setInputFiles("input[type=file]", values.input);
// The rows, the explanation and the audit follow the run, each in an answer of its own.
await page.waitForTimeout(1500);
await page.screenshot({ path, fullPage: true });
await site.close();
console.log(`Wrote ${path}`);
