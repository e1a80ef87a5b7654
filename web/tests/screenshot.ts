// `cargo xtask screenshot`: a picture of the page as a visitor sees it.

import { pose } from "./pose";

const { site, page, path } = await pose("target/screenshot.png", "1440x760");
await page.screenshot({ path, fullPage: true });
await site.close();
console.log(`Wrote ${path}`);
