// Turns the Markdown files of static/lessons into one JSON file for the page. docs/lessons.md gives their format.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Marked } from "marked";

const markdown = new Marked();

/**
 * Draws lines such as `if (lane < 2)  1100` as rows of lanes.
 * @param {string} text
 */
function lanes(text) {
  const rows = text.split("\n").map((line) => {
    const [, label = "", bits = ""] = /^(.*?)\s*([01]*)$/.exec(line) ?? [];
    const cells = [...bits].map((bit) => `<i data-bit="${bit}">${bit}</i>`).join("");
    return `<div><span>${markdown.parseInline(label)}</span><span role="img" aria-label="mask ${bits}">${cells}</span></div>`;
  });
  return `<div class="lanes">${rows.join("")}</div>`;
}

/**
 * @param {string} file
 * @param {string} source
 */
function lesson(file, source) {
  /** @type {Record<string, string>} */
  const parts = { name: file.replace(/^\d+-|\.md$/g, "") };
  let section = "text";
  for (const token of markdown.lexer(source)) {
    const [role, code] = token.type === "code" ? [token.lang?.split(" ").at(-1), token.text] : [];
    if (token.type === "heading" && token.depth === 1) parts.title = token.text;
    else if (token.type === "heading" && token.depth === 2) section = token.text.toLowerCase();
    else if (role === "start" || role === "goals") parts[role] = `${code}\n`;
    else if (role === "solution") parts.answer = `${code}\n`;
    else parts[section] = (parts[section] ?? "") + (role === "lanes" ? lanes(code) : markdown.parser([token]));
  }
  const needs = {
    title: "a `# Title`",
    text: "text under its title",
    start: "a fence marked `start`",
    task: "a `## Task` section",
    goals: "a fence marked `goals`",
    hint: "a `## Hint` section",
    solution: "a `## Solution` section with some text",
    answer: "a fence marked `solution`",
  };
  for (const [part, need] of Object.entries(needs)) {
    if (!parts[part]) throw new Error(`static/lessons/${file} needs ${need}`);
  }
  return parts;
}

/**
 * The lessons, in the order of their file names.
 * @param {string} folder
 */
export function lessons(folder) {
  const files = readdirSync(folder).filter((file) => file.endsWith(".md"));
  return files.toSorted().map((file) => lesson(file, new TextDecoder().decode(readFileSync(join(folder, file)))));
}
