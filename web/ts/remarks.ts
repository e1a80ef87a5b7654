// What is said of whole lines of the editor: a few words after one, or that it does not apply.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** `[line, isDimmed, words]`. The words may be empty. */
export type LineRemark = [number, boolean, string];

export const setLineRemarks = StateEffect.define<LineRemark[]>();

/** The style sheet draws the words, so that they are no part of the text. */
const decoration = (isDimmed: boolean, words: string) =>
  Decoration.line({ class: isDimmed ? "cm-dimmed" : "", attributes: words ? { "data-remark": words } : {} });

export const lineRemarks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(shown, { effects, changes, newDoc }) {
    const remarks = effects.find((effect) => effect.is(setLineRemarks))?.value;
    if (!remarks) return shown.map(changes);
    const inText = remarks.filter(([line]) => line >= 1 && line <= newDoc.lines);
    return Decoration.set(
      inText.map(([line, isDimmed, words]) => decoration(isDimmed, words).range(newDoc.line(line).from)),
      true,
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});
