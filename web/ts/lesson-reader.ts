// Reads a lesson's file, whose format docs/lessons.md gives. The build uses it for the built-in lessons, and the page
// fetches it for any other.

import type { Token, Tokens } from "marked";
import { blocks, lanes, prose } from "./prose";

/** As `Lesson` in web/src/page/state/lessons.rs. The sections are HTML. */
export type Lesson = Record<"name" | "title" | Section | Fence, string> & { lines: Record<Fence, number> };
type Section = "text" | "task" | "hint" | "solution";
type Fence = "start" | "goals" | "answer";

const SECTIONS: Section[] = ["task", "hint", "solution"];
const FENCES = new Map<string, Fence>([
  ["start", "start"],
  ["goals", "goals"],
  ["solution", "answer"],
]);
/** In UTF-16 code units. A lesson travels in a link, and is read on the page's own thread. */
const LONGEST = 50_000;

const fault = (line: number, message: string): Error => new Error(`line ${line}: ${message}`);
const breaks = (text: string): number => text.split("\n").length - 1;

/** Each block of the file, with its first line. */
function* located(source: string): Generator<[Token, number]> {
  const all = blocks(source);
  if (!all) throw fault(1, "the Markdown from here on is nested too deeply");
  let [offset, line] = [0, 1];
  for (const block of all.filter(({ type }) => type !== "space")) {
    const raw = block.raw.trim();
    const start = Math.max(offset, source.indexOf(raw, offset));
    line += breaks(source.slice(offset, start));
    yield [block, line];
    offset = start + raw.length;
    line += breaks(source.slice(start, offset));
  }
}

/** A fence that lacks its end runs to the end of the next one, or of the file. */
function isUnclosed({ raw, codeBlockStyle }: Tokens.Code): boolean {
  if (codeBlockStyle === "indented") return false;
  const [opening = "", ...rest] = raw.trim().split("\n");
  const mark = /^[`~]+/.exec(opening)?.[0] ?? "";
  const end = rest.findIndex((line) => line.trimStart().startsWith(mark));
  return end === -1 || end < rest.length - 1 || !/^[`~]+$/.test(rest[end]?.trim() ?? "");
}

function masks(text: string, fenceLine: number): string {
  const rows = text.split("\n").flatMap((row, index) => {
    const words = row.trim().split(/\s+/);
    const bits = words.pop();
    if (!bits) return [];
    if (!/^[01]{1,64}$/.test(bits)) {
      throw fault(fenceLine + 1 + index, "a row of lanes ends with up to 64 digits, each 0 or 1");
    }
    return [{ label: words.join(" "), bits }];
  });
  return lanes(rows);
}

/** It changes with the exercise but not with the prose, so that mending a word costs no student their work. */
function ownName({ title, start, goals }: Lesson): string {
  const [FNV_BASIS, FNV_PRIME] = [0x811c9dc5, 0x01000193];
  const bytes = new TextEncoder().encode([title, start, goals].join("\0"));
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, FNV_PRIME) >>> 0, FNV_BASIS);
  const words = title.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? [];
  return `own.${[...words.slice(0, 5), hash.toString(36)].join("-")}`;
}

/** Throws an error whose message starts with the line at fault. */
export function read(file: string): Lesson {
  const source = file.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  if (source.length > LONGEST) {
    const line = 1 + breaks(source.slice(0, LONGEST));
    throw fault(line, `a lesson has at most ${LONGEST.toLocaleString("en")} characters`);
  }
  const lines = { start: 0, goals: 0, answer: 0 };
  const sections = { text: "", task: "", hint: "", solution: "" };
  const lesson: Lesson = { name: "", title: "", ...sections, start: "", goals: "", answer: "", lines };
  const seen = new Map<string, number>();
  const once = (part: string, line: number): void => {
    if (seen.has(part)) throw fault(line, `there is already ${part}, at line ${seen.get(part)}`);
    seen.set(part, line);
  };

  let section: Section = "text";
  for (const [block, line] of located(source)) {
    if (block.type === "code" && isUnclosed(block as Tokens.Code)) throw fault(line, "this fence is not closed");
    const role: string = block.type === "code" ? (block.lang?.toLowerCase().split(/\s+/).at(-1) ?? "") : "";
    const fence = FENCES.get(role);
    if (fence) {
      once(`a fence marked \`${role}\``, line);
      [lesson[fence], lines[fence]] = [`${(block as Tokens.Code).text}\n`, line];
    } else if (block.type === "heading" && block.depth === 1) {
      once("a title", line);
      lesson.title = block.text;
    } else if (block.type === "heading" && block.depth === 2) {
      const named = SECTIONS.find((name) => name === block.text.toLowerCase());
      if (!named) {
        throw fault(line, "the sections are `## Task`, `## Hint` and `## Solution`; other headings start with `###`");
      }
      once(`a \`## ${block.text}\` section`, line);
      section = named;
    } else {
      lesson[section] += role === "lanes" ? masks((block as Tokens.Code).text, line) : prose(block);
    }
  }

  if (!lesson.title) throw fault(1, "a lesson starts with a title, such as `# Why waits exist`");
  const needs = [
    [lesson.start, "fence marked `start`"],
    [lesson.task, "`## Task` section that has some text"],
    [lesson.goals, "fence marked `goals`"],
  ];
  const lacking = needs.find(([part]) => !part);
  if (lacking) throw fault(1 + breaks(source.trimEnd()), `the lesson ends with no ${lacking[1]}`);
  return { ...lesson, name: ownName(lesson) };
}
