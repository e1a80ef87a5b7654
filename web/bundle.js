// Trunk runs this after it has built the WebAssembly module. It adds the scripts, the styles, the manual, the lessons
// and the examples.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Marked } from "marked";
import { examples } from "./examples.js";
import { lessons } from "./lessons.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = process.env.TRUNK_STAGING_DIR ?? join(root, "dist");

const wasm = join(dist, "page_bg.wasm");
const glue = join(dist, "page.js");

/** Names this build: it keeps caches from mixing files of two builds, and the worker checks it. */
function buildHash() {
  const sources = ["web/ts", "static"]
    .flatMap((dir) => readdirSync(join(root, dir), { recursive: true, encoding: "utf8" }).map((name) => join(root, dir, name)))
    .filter((file) => statSync(file).isFile());
  const hash = createHash("sha256");
  for (const file of [wasm, join(root, "index.html"), join(root, "web/package-lock.json"), ...sources.toSorted()]) {
    hash.update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, 12);
}

/** @param {string} hash */
async function bundle(hash) {
  const offlineFiles = [
    ...["./", "icon.svg", "lessons.json", "examples.json"],
    ...["page.css", "boot.js", "worker.js", "bindings.js", "lesson-reader.js", "mirx.wasm.xz"].map((file) => `${file}?${hash}`),
  ];
  const bindings = { path: `./bindings.js?${hash}`, external: true };
  /** @type {import("esbuild").BuildOptions} */
  const options = {
    absWorkingDir: root,
    // The page and the worker share one copy of wasm-bindgen's glue.
    plugins: [{ name: "bindings", setup: (it) => it.onResolve({ filter: /^wasm$/ }, () => bindings) }],
    define: { BUILD_HASH: JSON.stringify(hash), OFFLINE_FILES: JSON.stringify(offlineFiles) },
    outdir: dist,
    bundle: true,
    format: "esm",
    // The oldest browsers that docs/page.md names. Newer syntax, such as nested CSS, is rewritten for them.
    target: ["chrome117", "firefox121", "safari16.4"],
    minify: true,
    logLevel: "warning",
  };
  const styles = { page: "static/styles/page.css", "manual/manual": "static/styles/manual.css" };
  const scripts = { boot: "web/ts/boot.ts", worker: "web/ts/worker.ts", offline: "web/ts/offline/index.ts" };
  const lazy = { "lesson-reader": "web/ts/lesson-reader.ts" };
  await build({ ...options, entryPoints: { ...scripts, ...lazy, bindings: glue, ...styles } });
  const index = join(dist, "index.html");
  writeFileSync(index, readFileSync(index, "utf8").replaceAll("?BUILD_HASH", `?${hash}`));
}

function compress() {
  const quick = process.env.TRUNK_PROFILE === "release" ? [] : ["--quick"];
  execFileSync(process.env.XTASK ?? "xtask", ["compress", ...quick, wasm, join(dist, "mirx.wasm.xz")]);
}

/** Renders docs/ into manual/, with the anchors that GitHub gives to headings. */
function manual() {
  const markdown = new Marked({
    walkTokens(token) {
      if (token.type === "link") token.href = token.href.replace(/^([\w./-]+)\.md\b/, "$1.html");
    },
    renderer: {
      heading({ text, tokens, depth }) {
        const id = text
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-");
        return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>\n`;
      },
    },
  });
  const files = readdirSync(join(root, "docs"), { recursive: true, encoding: "utf8" });
  const pages = files.flatMap((file) => /^([\w/-]+)\.md$/.exec(file.replaceAll("\\", "/"))?.[1] ?? []);
  mkdirSync(join(dist, "manual/recipes"), { recursive: true });
  for (const page of pages) {
    const top = page.includes("/") ? "../" : "";
    const links = pages.map((other) => `<a href="${top}${other}.html">${other.split("/").at(-1)}</a>`).join("");
    const body = markdown.parse(readFileSync(join(root, "docs", `${page}.md`), "utf8"), { async: false });
    const html = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>mirx manual: ${page}</title><link rel="icon" href="${top}../icon.svg"><link rel="stylesheet" href="${top}manual.css">
<nav><a href="${top}../"><b>mirx</b></a>${links}</nav><main>${body}</main></html>`;
    writeFileSync(join(dist, "manual", `${page}.html`), html);
  }
}

await bundle(buildHash());
compress();
manual();
const builtIn = await lessons(join(root, "static/lessons"), join(dist, "lesson-reader.js"));
writeFileSync(join(dist, "lessons.json"), JSON.stringify(builtIn));
writeFileSync(join(dist, "examples.json"), JSON.stringify(examples(join(root, "static/examples"))));
[wasm, glue].forEach((file) => rmSync(file));
