// Scrolls the editor alone. CodeMirror's own scrolling would also move the page, which on a phone takes the diff out of view.

import { EditorSelection, type SelectionRange } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

const requested = new WeakSet<SelectionRange>();

/** Centres the line at a position, unless it is in view. */
export function scrollToLine(position: number) {
  const range = EditorSelection.cursor(position);
  requested.add(range);
  return EditorView.scrollIntoView(range);
}

/** It is called once the line is drawn. Until then, the heights of wrapped lines are guesses. */
export const scrollingToLines = EditorView.scrollHandler.of((view, range) => {
  if (!requested.has(range)) return false;
  const { scrollDOM, defaultLineHeight, documentPadding } = view;
  const { top, bottom, height } = view.lineBlockAt(range.head);
  if (top < scrollDOM.scrollTop || bottom + defaultLineHeight > scrollDOM.scrollTop + scrollDOM.clientHeight) {
    const centred = top - Math.max(scrollDOM.clientHeight - height, 0) / 2;
    const first = view.viewportLineBlocks.find((line) => line.top >= centred);
    scrollDOM.scrollTop = (first?.top ?? top) + documentPadding.top;
  }
  return true;
});
