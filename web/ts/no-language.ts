// bundle.js puts this in the place of @codemirror/language and @lezer/common. CodeMirror's commands consult them on
// Enter and Backspace, but the editor has no language, so they would add 13 KB to the download only to answer thus.

import { countColumn, type EditorState } from "@codemirror/state";

const leaf = { childBefore: (): null => null, childAfter: (): null => null };

export const syntaxTree = (): { resolveInner: () => typeof leaf } => ({ resolveInner: () => leaf });

/** No opinion, so a new line is indented as the one before. */
export const getIndentation = (): null => null;

export const getIndentUnit = (): number => 2;

export const indentString = (_state: EditorState, columns: number): string => " ".repeat(columns);

export class IndentContext {
  constructor(private readonly state: EditorState) {}

  lineIndent(position: number): number {
    const { text } = this.state.doc.lineAt(position);
    return countColumn(text, this.state.tabSize, text.search(/\S|$/));
  }
}

// Only commands that the editor does not bind use these.
export const [indentUnit, matchBrackets, NodeProp]: undefined[] = [];
