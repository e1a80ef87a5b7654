// Highlighting for all that the editor may hold: MIR, dumps, assembly, objdump listings and LLVM IR.
//
// It goes line by line and only over what is on screen, so a huge log costs no more than a small file.

import { Annotation, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** Each class of static/styles/code.css with its pattern. Where two match at one place, the first wins. */
const TOKENS: [string, RegExp][] = [
  ["banner", /^#? ?\*\*\* IR .*|^# Machine code for .*|^[\da-f]{8,} <.*>:$/],
  ["directive", /(?:#|;|\/\/)\s*(?:RUN|[A-Z][A-Z\d-]*):.*/],
  ["comment", /(?:#|;|\/\/).*|\/\*.*?\*\/|^\d+B\b|^```.*|^(?:---|\.\.\.)/],
  // Dimmed, as in the diff. One element for most of a long line also keeps scrolling quick.
  ["aside", /, (?:implicit|debug-location)\b[^;]*| :: \([^;]*|^\s*(?:liveins|successors): [$%][^;]*/],
  ["symbol", /"[^"]*"|[@&][\w.$]+|![\w.]+|%ir(?:-block)?\.[\w.]+/],
  ["block", /%?\bbb\.\d+[\w.-]*|\.L[\w.$]+(?=:|\s*$)(?<!cnt_\d+)/],
  [
    "register",
    /[$%][\w.]+|\b(?:[vsa]|ttmp)(?:\d+(?:\.[lh])?\b|\[[^\]]*\])|\b(?:vcc|exec)(?:_lo|_hi)?\b|\b(?:m0|scc)\b/,
  ],
  ["opcode", /\b[A-Z][A-Z\d]*_[A-Z\d]\w*|\b(?:COPY|PHI|BUNDLE|KILL|INLINEASM|EXP|WQM)\b/],
  // Kernels give their symbols names like `s_count`, and those are operands or are being set.
  ["opcode", /\b(?<![,+(\\] ?|\.set |\.equ )(?:[sv]|ds|flat|global|scratch|t?buffer|image|tensor)_\w+\b(?! ?[,=])/],
  ["opcode", /\b(?:load|store|fence|atomicrmw|cmpxchg|call|br|ret|phi|select|icmp|getelementptr)\b(?! ?\(| \w+ \()/],
  [
    "keyword",
    /\b(?:implicit(?:-def)?|killed|dead|undef|renamable|internal|early-clobber|debug-location|define|declare)\b/,
  ],
  ["keyword", /^\s*[a-zA-Z]\w*:(?=\s|$)|^\s*\.[a-z_][\w.]*/],
  ["number", /-?\b(?:0x[\da-fA-F]+|\d+(?:\.\d+)?)\b/],
];

const pattern = new RegExp(TOKENS.map(([, token]) => `(${token.source})`).join("|"), "g");
const marks = TOKENS.map(([name]) => Decoration.mark({ class: `t-${name}` }));
const catchUp = Annotation.define<true>();

function decorate(view: EditorView): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  for (const { from, to } of view.visibleRanges) {
    let start = from;
    for (const line of view.state.sliceDoc(from, to).split("\n")) {
      for (const match of line.matchAll(pattern)) {
        const mark = marks[match.slice(1).findIndex((group) => group !== undefined)];
        if (mark) builder.add(start + match.index, start + match.index + match[0].length, mark);
      }
      start += line.length + 1;
    }
  }
  return builder.finish();
}

class Highlighter {
  decorations: DecorationSet;
  private pending: number | undefined;

  constructor(view: EditorView) {
    this.decorations = decorate(view);
  }

  update({ view, docChanged, viewportChanged, transactions }: ViewUpdate) {
    if (docChanged || transactions.some((transaction) => transaction.annotation(catchUp))) {
      this.decorations = decorate(view);
    } else if (viewportChanged) {
      // Lines that scroll in are drawn plain first. With their colours, a screenful would make one long task.
      this.pending ??= setTimeout(() => {
        this.pending = undefined;
        view.dispatch({ annotations: catchUp.of(true) });
      });
    }
  }

  destroy() {
    clearTimeout(this.pending);
  }
}

export const highlighting = ViewPlugin.fromClass(Highlighter, { decorations: (plugin) => plugin.decorations });
