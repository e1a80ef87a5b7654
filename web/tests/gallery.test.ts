// The gallery, and the rest of the site.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, says, visit } from "./driver";

interface Example {
  file: string;
  other?: string;
  title: string;
  passes?: string[];
  assembly?: boolean;
  view?: { view?: string };
}

const DIRECTORY = "static/examples";
const examples = JSON.parse(readFileSync(`${DIRECTORY}/index.json`, "utf8")) as Example[];
const address = ({ file }: Example) => `#example=${file.split(".")[0]}`;

test("the first visit opens on a diff with its explanation, under the Content-Security-Policy", async (t) => {
  const mirx = await visit(t);
  await says(mirx.selected, /S_WAITCNT/);
  await mirx.why.locator(".queue").waitFor();
  assert.equal(
    await mirx.page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content"),
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'",
  );
});

test("each example is listed, is read without error, and opens on an explained row or on its view", async (t) => {
  const listed = examples.flatMap(({ file, other }) => (other ? [file, other] : [file]));
  assert.deepEqual([...listed, "index.json"].toSorted(), readdirSync(DIRECTORY).toSorted());

  const mirx = await visit(t);
  for (const example of examples) {
    await mirx.choose("Examples", example.title);
    await eventually(async () =>
      assert.ok((await mirx.page.locator(".caption").first().innerText()).startsWith(example.title)),
    );
    await mirx.settled();
    if (example.file.endsWith(".diff")) {
      await says(mirx.page.getByRole("region", { name: "Patch" }), /weaker/);
    } else if (example.view?.view === "wave") {
      await mirx.page.locator(".wave-code [aria-current]").waitFor();
    } else {
      await mirx.selected.waitFor();
      await mirx.why.locator("h3").first().waitFor();
    }
    assert.equal(await mirx.page.locator(".problems .error").count(), 0, example.file);
  }
});

const lacksLlc = spawnSync("llc-22", ["--version"]).status !== 0 && "llc-22 is not installed";

test("llc 22 verifies each MIR example, and its result has the page's instructions", { skip: lacksLlc }, async (t) => {
  const mirx = await visit(t);
  for (const example of examples.filter(({ file }) => file.endsWith(".mir"))) {
    const file = `${DIRECTORY}/${example.file}`;
    const flags = /RUN: llc (.*) %s/.exec(readFileSync(file, "utf8"))?.[1]?.split(" ") ?? [];
    const output = execFileSync("llc-22", [...flags, "-verify-machineinstrs", file, "-o", "-"], { encoding: "utf8" });
    if (example.passes) continue;
    const opcodes = example.assembly
      ? output.matchAll(/^\t([a-z]\w+)/gm)
      : output.slice(output.indexOf("\nbody:")).matchAll(/^ {4,6}(?:.*? = )?(?:nofpexcept )?([A-Z]\w+)/gm);
    const expected = [...opcodes].map(([, opcode]) => opcode);

    await mirx.page.goto(new URL(address(example), mirx.page.url()).href);
    await eventually(async () => {
      const kept = (await mirx.rows()).filter((row) => !row.startsWith("removed") && !row.endsWith(";"));
      assert.deepEqual(
        kept.map((row) => row.split(" ")[1]),
        expected,
        example.file,
      );
    });
  }
});

test("the manual is part of the site", async (t) => {
  const mirx = await visit(t);
  const opening = mirx.page.waitForEvent("popup");
  await mirx.page.getByRole("link", { name: "Manual" }).click();
  await says((await opening).locator("#permalinks-and-drafts"), /Permalinks/);
});
