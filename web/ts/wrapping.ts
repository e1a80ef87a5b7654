// Long lines wrap, unless the reader wants one row for each. Home and End go by the line either way.

import { EditorSelection, type Extension, type Line } from "@codemirror/state";
import { EditorView, type KeyBinding, keymap } from "@codemirror/view";

/** The start of a line's code, or from there the start of the line. */
function home({ from, text }: Line, head: number) {
  const code = from + text.length - text.trimStart().length;
  return head === code ? from : code;
}

function binding(key: string, target: (line: Line, head: number) => number): KeyBinding {
  const move = (extend: boolean) => (view: EditorView) => {
    const { anchor, head } = view.state.selection.main;
    const to = target(view.state.doc.lineAt(head), head);
    view.dispatch({ selection: EditorSelection.single(extend ? anchor : to, to), scrollIntoView: true, userEvent: "select" });
    return true;
  };
  return { key, run: move(false), shift: move(true) };
}

export const wrapping: Extension = [
  EditorView.lineWrapping,
  keymap.of([binding("Home", home), binding("End", (line) => line.to)]),
];
