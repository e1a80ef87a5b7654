// CodeMirror, behind the few methods that web/src/page/widgets/editor/mod.rs calls.

import { standardKeymap } from "@codemirror/commands";
import { Annotation, Compartment, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  runScopeHandlers,
  type ViewUpdate,
} from "@codemirror/view";
import { difference } from "./difference";
import { type LineMark, lineMarks, setLineMarks } from "./gutter";
import { highlighting } from "./highlight";
import { matches, setMatches } from "./matches";
import { type LineRemark, lineRemarks, setLineRemarks } from "./remarks";
import { scrollToLine, scrollingToLines } from "./scrolling";
import { ANYWHERE, asStep, type EditKind, kindOf, stepHistory } from "./steps";
import { type Problem, setProblems, underlines } from "./underlines";
import { wrapping } from "./wrapping";

type OnEdit = (text: string, line: number, kind: EditKind) => void;

/** Past this many characters, edits are reported once typing pauses. */
const LARGE = 500_000;
const PAUSE_MS = 300;

const fromPage = Annotation.define<true>();
const wrap = new Compartment();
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

const cursorLine = ({ doc, selection }: EditorState) => doc.lineAt(selection.main.head).number;

/** The editors whose text can be changed. The one that was changed last comes first. */
let editable: Editor[] = [];

export function flushEditors() {
  for (const editor of editable) editor.flush();
}

// Undo and redo work wherever the focus is, but for a field that has its own.
addEventListener("keydown", (event) => {
  const isInField = event.target instanceof HTMLInputElement && ["text", "search", "number"].includes(event.target.type);
  if (!event.defaultPrevented && !isInField && editable[0]?.takeKey(event)) event.preventDefault();
});

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;
  /** The text as the page knows it. While `unreported` runs, the editor is ahead of it. */
  private known = "";
  private unreported: number | undefined;
  /** Whether an edit has been reported since the editor got its text or the focus. */
  private isTyping = false;
  /** Whether the user has typed or moved the cursor since the editor got its text, or was led to a line. */
  private hasOwnPlace = false;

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
      lineRemarks,
      underlines,
      matches,
      scrollingToLines,
      wrap.of([]),
      keymap.of(standardKeymap),
      onEdit ? stepHistory : [],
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
    if (onEdit) editable.push(this);
    // Whatever the user does next is done to the whole of what they typed.
    this.view.contentDOM.addEventListener("blur", () => {
      this.flush();
      this.isTyping = false;
    });
  }

  /** Starts afresh on another document. */
  open(text: string) {
    this.settle(text);
    this.isTyping = false;
    this.hasOwnPlace = false;
    this.view.setState(EditorState.create({ doc: text, extensions: this.extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /** Follows a change that the page made. A step can be undone even if it leaves this text as it is. */
  show(text: string, isStep: boolean) {
    if (text === this.known && !isStep) return;
    this.settle(text);
    // The smallest change leaves the cursor and the scrolling alone where it can.
    const changes = difference(this.view.state.doc.toString(), text);
    this.view.dispatch({ changes, annotations: fromPage.of(true) }, isStep ? asStep : {});
    if (isStep) this.comeFirst();
  }

  /** Reports the typing that is held back. */
  flush(state = this.view.state) {
    if (this.unreported !== undefined) this.send(state, "typed");
  }

  /** Undoes or redoes, if the key is one for that. */
  takeKey(event: KeyboardEvent) {
    return runScopeHandlers(this.view, event, ANYWHERE);
  }

  /** Marks the source of the selected row, and scrolls to it unless the user is working here. */
  mark(line: number | undefined) {
    this.view.dispatch({ effects: setMark.of(this.startOf(line)) });
    const isWorkedIn = this.hasOwnPlace && this.view.dom.closest(".editor")?.matches(":focus-within");
    if (line && !isWorkedIn) this.reveal(line);
  }

  /** Scrolls to a line, and leaves the cursor where it is. */
  reveal(line: number) {
    const position = this.startOf(line);
    this.hasOwnPlace = false;
    if (position !== undefined) this.view.dispatch({ effects: scrollToLine(position) });
  }

  wrap(wraps: boolean) {
    this.view.dispatch({ effects: wrap.reconfigure(wraps ? wrapping : []) });
  }

  text() {
    return this.view.state.doc.toString();
  }

  /** The arrays are views of the page's memory, so they are copied. */
  showMatches(starts: Uint32Array, ends: Uint32Array) {
    if (starts.length === 0 && !this.view.state.field(matches)?.starts.length) return;
    this.view.dispatch({ effects: setMatches.of({ starts: starts.slice(), ends: ends.slice() }) });
  }

  /** Leaves the focus where it is. */
  selectMatch(anchor: number, head: number) {
    if (head > this.view.state.doc.length) return;
    this.view.dispatch({ selection: { anchor, head }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.onCursor(cursorLine(this.view.state));
  }

  selectionStart() {
    return this.view.state.selection.main.from;
  }

  focus() {
    this.view.focus();
  }

  /** Puts the cursor at `offset`. */
  goTo(offset: number) {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  /** Selects the code of a line, without reporting that. Line 0 is the start of the text. */
  goToLine(number: number) {
    const { doc } = this.view.state;
    const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
    const head = number === 0 ? 0 : line.to - line.text.trimStart().length;
    this.view.dispatch({
      selection: { anchor: number === 0 ? 0 : line.to, head },
      effects: EditorView.scrollIntoView(head, { y: "center" }),
      annotations: fromPage.of(true),
    });
    this.hasOwnPlace = true;
    this.view.focus();
  }

  /** Underlines the problems of `text`, unless the editor has moved on from it. */
  underline(text: string, problems: Problem[]) {
    if (text !== this.known || this.unreported !== undefined) return;
    if (problems.length === 0 && this.view.state.field(underlines).size === 0) return;
    this.view.dispatch({ effects: setProblems.of(problems) });
  }

  setGutter(marks: LineMark[]) {
    this.view.dispatch({ effects: setLineMarks.of(marks) });
  }

  setRemarks(remarks: LineRemark[]) {
    this.view.dispatch({ effects: setLineRemarks.of(remarks) });
  }

  destroy() {
    this.settle("");
    editable = editable.filter((editor) => editor !== this);
    this.view.destroy();
  }

  private startOf(line: number | undefined) {
    const { doc } = this.view.state;
    return line && line <= doc.lines ? doc.line(line).from : undefined;
  }

  private settle(text: string) {
    clearTimeout(this.unreported);
    this.unreported = undefined;
    this.known = text;
  }

  private comeFirst() {
    editable = [this, ...editable.filter((editor) => editor !== this)];
  }

  private send(state: EditorState, kind: EditKind) {
    this.settle(state.doc.toString());
    this.onEdit?.(this.known, cursorLine(state), kind);
  }

  private report({ transactions, docChanged, selectionSet, startState, state }: ViewUpdate) {
    if (transactions.some((transaction) => transaction.annotation(fromPage))) return;
    const kind = transactions.map(kindOf).find((found) => found !== "typed") ?? "typed";
    if (docChanged || selectionSet) this.hasOwnPlace = kind === "typed" || kind === "cut";
    if (kind === "typed" && !docChanged) {
      if (selectionSet && state.selection.main.empty) this.onCursor(cursorLine(state));
      return;
    }
    this.comeFirst();
    // The first edit is never held back: it gives the text a draft, which a reload then opens.
    if (kind === "typed" && this.isTyping && state.doc.length >= LARGE) {
      clearTimeout(this.unreported);
      this.unreported = setTimeout(() => this.flush(), PAUSE_MS);
      return;
    }
    // The draft that a step leaves behind must have all that was typed.
    if (kind !== "typed") this.flush(startState);
    this.send(state, kind);
    this.isTyping = true;
  }
}
