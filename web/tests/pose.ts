// The page as the command line of `cargo xtask screenshot` or `record` asks for it.

import { parseArgs } from "node:util";
import { startSite } from "./site";

export async function pose(defaultPath: string, defaultSize: string) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      dark: { type: "boolean" },
      size: { type: "string" },
      link: { type: "string" },
      input: { type: "string" },
    },
  });
  const [width = 0, height = 0] = (values.size ?? defaultSize).split("x").map(Number);

  const site = await startSite();
  const page = await site.browser.newPage({
    viewport: { width, height },
    colorScheme: values.dark ? "dark" : "light",
    // The first screen then stands still.
    reducedMotion: "reduce",
  });
  page.on("pageerror", (error) => console.error(error));
  await page.goto(site.url + (values.link ?? ""));
  await page.waitForSelector("main[aria-busy=false]");
  if (values.input) await page.setInputFiles("input[type=file]", values.input);
  // The rows, the explanation and the audit follow the run, each in an answer of its own.
  await page.waitForTimeout(1500);
  return { site, page, path: positionals[0] ?? defaultPath };
}
