// Signs beside the lines of the editor.

import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { gutter, GutterMarker } from "@codemirror/view";

/** `[line, class, title]`. */
export type LineMark = [number, string, string];

export const setLineMarks = StateEffect.define<LineMark[]>();

class Sign extends GutterMarker {
  constructor(
    private readonly className: string,
    private readonly title: string,
  ) {
    super();
  }

  override toDOM() {
    return Object.assign(document.createElement("span"), { className: this.className, title: this.title });
  }
}

export const lineMarks = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(signs, { effects, changes, newDoc }) {
    const marks = effects.find((effect) => effect.is(setLineMarks))?.value;
    if (!marks) return signs.map(changes);
    const inText = marks.filter(([line]) => line >= 1 && line <= newDoc.lines);
    return RangeSet.of(
      inText.map(([line, name, title]) => new Sign(name, title).range(newDoc.line(line).from)),
      true,
    );
  },
  provide: (field) => gutter({ markers: (view) => view.state.field(field) }),
});
