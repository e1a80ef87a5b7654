// One visit is enough: the page then works with its server gone.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { becomes, says, visit } from "./driver";
import { twoLoads } from "./inputs";
import { startServer } from "./site";

const [LESSON] = JSON.parse(readFileSync("dist/lessons.json", "utf8"));

test("after one visit the page, its engine, its examples and its lessons need no server", async (t) => {
  const site = await startServer();
  t.after(site.close);
  const mirx = await visit(t, { address: site.url });
  await mirx.page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  const sent = site.sent.map((body) => body.length);
  assert.equal(sent.filter((length) => length === Math.max(...sent)).length, 1, "the module was downloaded twice");
  await site.close();

  await mirx.page.goto(`${site.url}index.html`);
  await mirx.selected.waitFor();
  await mirx.paste(twoLoads);
  await becomes(mirx.waits, ["vmcnt(1)", "lgkmcnt(0)"]);

  await mirx.choose("Examples", "A wait counted wrongly by hand");
  await says(mirx.editor, /s_waitcnt/);
  await mirx.page.goto(`${site.url}#lesson=${LESSON.name}`);
  await says(mirx.lesson, new RegExp(LESSON.title));
});
