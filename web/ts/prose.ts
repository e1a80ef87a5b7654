// Turns a lesson's Markdown into HTML. Anyone can send a lesson, so only Markdown's own elements come of it: markup,
// images and links other than https are shown as they are written.

import { Marked, type Renderer, type Token } from "marked";

const asWritten = (renderer: Renderer, raw: string): string => renderer.text({ type: "text", raw, text: raw });

/** Short rows are filled up, so a small text could make a table of millions of cells. A wider one stays text. */
const WIDE_TABLE = /^[^\n]*\n(?:[^\n|]*\|){14}/;

const markdown = new Marked({
  tokenizer: {
    // With no tokens of HTML, marked escapes all text.
    html: () => undefined,
    tag: () => undefined,
    table: (source) => (WIDE_TABLE.test(source) ? undefined : false),
  },
  renderer: {
    link({ href, raw }) {
      return /^https:\/\//i.test(href) ? false : asWritten(this, raw);
    },
    image({ raw }) {
      return asWritten(this, raw);
    },
    checkbox: ({ checked }) => (checked ? "[x] " : "[ ] "),
  },
});

/** Each `<` of the lesson is escaped by now, so these are marked's own tags. */
const finish = (html: string): string =>
  html.replaceAll("<a ", '<a target="_blank" rel="noopener noreferrer" ').replaceAll("<pre>", '<pre tabindex="0">');

/** `undefined` if quotes or lists are nested more deeply than the stack allows. */
export function blocks(source: string): Token[] | undefined {
  try {
    return markdown.lexer(source);
  } catch {
    return undefined;
  }
}

export const prose = (block: Token): string => finish(markdown.parser([block]));

/** Draws masks, each a string of 0 and 1, as rows of lanes. */
export function lanes(rows: { label: string; bits: string }[]): string {
  const drawn = rows.map(({ label, bits }) => {
    const cells = bits.replace(/[01]/g, '<i data-bit="$&">$&</i>');
    const words = finish(markdown.parseInline(label, { async: false }));
    return `<div><span>${words}</span><span role="img" aria-label="mask ${bits}">${cells}</span></div>`;
  });
  return `<div class="lanes">${drawn.join("")}</div>`;
}
