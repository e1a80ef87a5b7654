// The problems of the text, underlined. The list under the editor has them too, for those who cannot hover.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** `[from, to, severity, message]`, with offsets in UTF-16 code units. */
export type Problem = [number, number, "error" | "warning" | "note", string];

export const setProblems = StateEffect.define<Problem[]>();

/** What is missing has no text of its own, so the character before it is underlined, or else the one after. */
function extent(doc: Text, [start, end]: Problem): [number, number] {
  const [from, to] = [Math.min(start, doc.length), Math.min(end, doc.length)];
  if (from < to) return [from, to];
  return from > doc.lineAt(from).from ? [from - 1, from] : [from, Math.min(from + 1, doc.length)];
}

export const underlines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const problems = effects.find((effect) => effect.is(setProblems))?.value;
    if (!problems) return shown.map(changes);
    const marks = problems.flatMap((problem) => {
      const [[from, to], [, , severity, title]] = [extent(newDoc, problem), problem];
      return from < to ? Decoration.mark({ class: `cm-problem ${severity}`, attributes: { title } }).range(from, to) : [];
    });
    return Decoration.set(marks, true);
  },
  provide: (field) => EditorView.outerDecorations.from(field),
});
