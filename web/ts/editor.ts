// CodeMirror, behind the few methods that web/src/page/widgets/editor.rs calls.

import { history, historyKeymap, isolateHistory, standardKeymap } from "@codemirror/commands";
import { diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { Annotation, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { type LineMark, lineMarks, setLineMarks } from "./gutter";
import { highlighting } from "./highlight";

/** `replaced`: most of the text is new, as after a paste over all of it. */
type OnEdit = (text: string, line: number, replaced: boolean) => void;

/** `[from, to, severity, message]`, with offsets in UTF-16 code units. */
type Problem = [number, number, "error" | "warning" | "info", string];

/** Past this many characters, edits are reported once typing pauses. */
const LARGE = 500_000;
const PAUSE_MS = 300;

const fromPage = Annotation.define<true>();
const setMark = StateEffect.define<number | undefined>();
const sourceLine = Decoration.line({ class: "cm-source-line" });

const markedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const effect = transaction.effects.find((candidate) => candidate.is(setMark));
    if (!effect) return marks.map(transaction.changes);
    return effect.value === undefined ? Decoration.none : Decoration.set(sourceLine.range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Drops a paste that is too long before it is split into lines, and leaves the selection's text alone. */
function pasteLimit(mayPaste: (length: number) => boolean): Extension {
  let isRefused = false;
  return [
    EditorView.clipboardInputFilter.of((text) => {
      isRefused = !mayPaste(text.length);
      return isRefused ? "" : text;
    }),
    EditorState.transactionFilter.of((change) => (isRefused && change.isUserEvent("input.paste") ? [] : change)),
  ];
}

/** The one change that leads from `old` to `text`. It leaves the cursor and the scrolling alone where it can. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  while (head < shorter && old[head] === text[head]) head++;
  let tail = 0;
  while (head + tail < shorter && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** The text as the page knows it. While `unreported` runs, the editor is ahead of it. */
  private known = "";
  private unreported: number | undefined;

  constructor(
    parent: Element,
    label: string,
    hint: string,
    private readonly onEdit: OnEdit | undefined,
    private readonly onCursor: (line: number) => void,
    mayPaste: (length: number) => boolean,
  ) {
    this.extensions = [
      lineNumbers(),
      lineMarks,
      history(),
      keymap.of([...standardKeymap, ...historyKeymap]),
      highlighting,
      markedLine,
      pasteLimit(mayPaste),
      placeholder(hint),
      EditorState.readOnly.of(!onEdit),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      // The page opens a dropped file; the editor must not also insert it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of((update) => this.report(update)),
    ];
    this.view = new EditorView({ parent, extensions: this.extensions });
  }

  /** Starts afresh on another document. */
  open(text: string) {
    this.settle(text);
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Follows a change that the page made, which can be undone. */
  show(text: string) {
    if (text === this.known) return;
    this.settle(text);
    // Its own step of undo, however soon it follows the user's last edit.
    const annotations = [fromPage.of(true), isolateHistory.of("full")];
    this.view.dispatch({ changes: difference(this.view.state.doc.toString(), text), annotations });
  }

  /** Marks the source of the selected row, and scrolls to it unless the user is working here. */
  mark(line: number | undefined) {
    const { doc } = this.view.state;
    const position = line && line <= doc.lines ? doc.line(line).from : undefined;
    this.view.dispatch({ effects: setMark.of(position) });
    if (position === undefined || this.view.hasFocus) return;
    // CodeMirror's own scrolling would also move the page, which on a phone takes the diff out of view.
    this.view.requestMeasure({
      read: (view) => ({ block: view.lineBlockAt(position), height: view.scrollDOM.clientHeight }),
      write({ block, height }, { scrollDOM }) {
        const isVisible =
          block.top >= scrollDOM.scrollTop && block.bottom + block.height <= scrollDOM.scrollTop + height;
        if (!isVisible) scrollDOM.scrollTop = block.top - height / 2;
      },
    });
  }

  /** Puts the cursor at `offset`. */
  goTo(offset: number) {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  /** Underlines the problems of `text`, unless the editor has moved on from it. */
  underline(text: string, problems: Problem[]) {
    if (text !== this.known || this.unreported !== undefined) return;
    if (problems.length === 0 && diagnosticCount(this.view.state) === 0) return;
    const diagnostics = problems.map(([from, to, severity, message]) => ({
      from: Math.min(from, text.length),
      to: Math.min(to, text.length),
      severity,
      message,
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  setGutter(marks: LineMark[]) {
    this.view.dispatch({ effects: setLineMarks.of(marks) });
  }

  destroy() {
    clearTimeout(this.unreported);
    this.view.destroy();
  }

  private settle(text: string) {
    clearTimeout(this.unreported);
    this.unreported = undefined;
    this.known = text;
  }

  private cursorLine() {
    const { doc, selection } = this.view.state;
    return doc.lineAt(selection.main.head).number;
  }

  private report(update: ViewUpdate) {
    if (update.transactions.some((transaction) => transaction.annotation(fromPage))) return;
    if (!update.docChanged) {
      if (update.selectionSet && update.state.selection.main.empty) this.onCursor(this.cursorLine());
      return;
    }
    const { length } = update.state.doc;
    let replaced = false;
    update.changes.iterChanges((_from, _to, _newFrom, _newTo, inserted) => {
      replaced ||= inserted.lines > 1 && inserted.length > length / 2;
    });
    const send = () => {
      this.settle(this.view.state.doc.toString());
      this.onEdit?.(this.known, this.cursorLine(), replaced);
    };
    clearTimeout(this.unreported);
    if (length < LARGE || replaced) send();
    else this.unreported = setTimeout(send, PAUSE_MS);
  }
}
