// Trunk runs this after it has built the two WebAssembly modules. It adds the scripts, the styles, the manual and the lessons.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { Marked } from "marked";
import { lessons } from "./lessons.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = process.env.TRUNK_STAGING_DIR ?? join(root, "dist");

/** Names this build: it keeps caches from mixing files of two builds, and the worker checks it. */
function buildHash() {
  const sources = ["web/ts", "static/styles"].flatMap((dir) =>
    readdirSync(join(root, dir)).map((name) => join(root, dir, name)),
  );
  const hash = createHash("sha256");
  for (const file of [join(dist, "page_bg.wasm"), join(dist, "engine_bg.wasm"), ...sources]) {
    hash.update(readFileSync(file));
  }
  return hash.digest("hex").slice(0, 12);
}

/** @param {string} hash */
async function bundle(hash) {
  const glue = { "wasm-page": join(dist, "page.js"), "wasm-engine": join(dist, "engine.js") };
  await build({
    absWorkingDir: root,
    entryPoints: {
      boot: "web/ts/boot.ts",
      worker: "web/ts/worker.ts",
      page: "static/styles/page.css",
      "manual/manual": "static/styles/manual.css",
    },
    alias: { ...glue, bridge: "./web/ts/bridge.ts" },
    define: { BUILD_HASH: JSON.stringify(hash) },
    outdir: dist,
    bundle: true,
    format: "esm",
    minify: true,
    logLevel: "warning",
  });
  Object.values(glue).forEach((file) => rmSync(file));
  const index = join(dist, "index.html");
  writeFileSync(index, readFileSync(index, "utf8").replaceAll("?BUILD_HASH", `?${hash}`));
}

/** Renders docs/ into manual/, with the anchors that GitHub gives to headings. */
function manual() {
  const markdown = new Marked({
    walkTokens(token) {
      if (token.type === "link") token.href = token.href.replace(/^([\w-]+)\.md\b/, "$1.html");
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
  const pages = readdirSync(join(root, "docs")).flatMap((file) => /^([\w-]+)\.md$/.exec(file)?.[1] ?? []);
  const links = pages.map((page) => `<a href="${page}.html">${page}</a>`).join("");
  mkdirSync(join(dist, "manual"), { recursive: true });
  for (const page of pages) {
    const body = markdown.parse(readFileSync(join(root, "docs", `${page}.md`), "utf8"), { async: false });
    const html = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>mirx manual: ${page}</title><link rel="icon" href="../icon.svg"><link rel="stylesheet" href="manual.css">
<nav><a href="../"><b>mirx</b></a>${links}</nav><main>${body}</main></html>`;
    writeFileSync(join(dist, "manual", `${page}.html`), html);
  }
}

/** Prints the gzipped size of all that a first visit downloads. */
function reportDownload() {
  /** @type {{ file: string }[]} */
  const [first] = JSON.parse(readFileSync(join(dist, "examples/index.json"), "utf8"));
  const page = ["index.html", "icon.svg", "page.css", "boot.js", "page_bg.wasm", "worker.js", "engine_bg.wasm"];
  const files = [...page, "examples/index.json", `examples/${first?.file}`];
  const sizes = files.map((file) => gzipSync(readFileSync(join(dist, file)), { level: 9 }).length / 1000);
  const parts = files.map((file, at) => `${file} ${sizes[at]?.toFixed(0)}`).join(", ");
  console.log(`A first visit downloads ${sizes.reduce((a, b) => a + b).toFixed(0)} KB gzipped: ${parts}`);
}

await bundle(buildHash());
manual();
writeFileSync(join(dist, "lessons.json"), JSON.stringify(lessons(join(root, "static/lessons"))));
if (process.env.TRUNK_PROFILE === "release") reportDownload();
