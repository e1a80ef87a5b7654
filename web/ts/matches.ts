// The matches of a search. There may be a million, so only those on screen are decorated.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

/** Where each match starts and ends, in order. */
interface Matches {
  starts: Uint32Array;
  ends: Uint32Array;
}

export const setMatches = StateEffect.define<Matches>();

const match = Decoration.mark({ tagName: "mark", class: "match" });
const current = Decoration.mark({ tagName: "mark", class: "match current" });

function decorate(view: EditorView, { starts, ends }: Matches) {
  const { from, to } = view.viewport;
  const selected = view.state.selection.main;
  const marks = [];
  for (let at = ends.findIndex((end) => end > from); (starts[at] ?? to) < to; at++) {
    const [start = 0, end = 0] = [starts[at], ends[at]];
    marks.push((start === selected.from && end === selected.to ? current : match).range(start, end));
  }
  return Decoration.set(marks);
}

/** An edit drops the matches, until the page has found them again. */
export const matches = StateField.define<Matches | undefined>({
  create: () => undefined,
  update: (found, { effects, docChanged }) =>
    effects.find((effect) => effect.is(setMatches))?.value ?? (docChanged ? undefined : found),
  provide: (field) =>
    EditorView.decorations.from(field, (found) => (view) => (found ? decorate(view, found) : Decoration.none)),
});
