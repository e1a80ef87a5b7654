// The editor's history. Some of its entries are steps, for which web/src/page/state/editing.rs keeps more than the text.

import { history, historyKeymap, invertedEffects, isolateHistory, redo, undo } from "@codemirror/commands";
import { EditorState, type Extension, StateEffect, type Text, Transaction } from "@codemirror/state";
import { keymap } from "@codemirror/view";

export type EditKind = "typed" | "cut" | "replaced" | "undone" | "redone";

/** The scope of the keys that also work while the focus is outside the editor. */
export const ANYWHERE = "anywhere";

/** An edit that removes this share of the text is a cut. */
const CUT = 0.5;
/** An edit that puts text in the place of this share of the old one replaces it. */
const REPLACED = 0.9;
/** How many entries the history keeps, at least. */
const DEPTH = 1000;

const step = StateEffect.define<null>();

/** Makes a transaction a step, and an entry of its own however soon it follows another. */
export const asStep = { effects: step.of(null), annotations: isolateHistory.of("full") };

const isStep = (transaction: Transaction) => transaction.effects.some((effect) => effect.is(step));

function isBlank(text: Text) {
  for (const piece of text) if (/\S/.test(piece)) return false;
  return true;
}

/** A single character is typing, even in a text that has no other. */
function extent({ changes, startState: { doc } }: Transaction): EditKind {
  let removed = 0;
  let inserted = 0;
  changes.iterChangedRanges((from, to, newFrom, newTo) => {
    removed += to - from;
    inserted += newTo - newFrom;
  });
  if (inserted > 1 && (removed >= doc.length * REPLACED || isBlank(doc))) return "replaced";
  return removed > 1 && removed >= doc.length * CUT ? "cut" : "typed";
}

/** Of a transaction of the user's. */
export function kindOf(transaction: Transaction): EditKind {
  if (!isStep(transaction)) return "typed";
  if (transaction.isUserEvent("undo")) return "undone";
  return transaction.isUserEvent("redo") ? "redone" : extent(transaction);
}

const markSteps = EditorState.transactionExtender.of((transaction) => {
  const isOfUser = ["input", "delete", "move"].some((event) => transaction.isUserEvent(event));
  // The history joins the parts of a composition into one entry, and an entry is at most one step.
  const isJoined = transaction.annotation(Transaction.userEvent) === "input.type.compose";
  return isOfUser && !isJoined && extent(transaction) !== "typed" ? asStep : null;
});

const keys = [
  ...historyKeymap.filter(({ run }) => run === undo || run === redo),
  { key: "Mod-Shift-z", run: redo, preventDefault: true },
];

export const stepHistory: Extension = [
  history({ minDepth: DEPTH }),
  markSteps,
  invertedEffects.of((transaction) => (isStep(transaction) ? [step.of(null)] : [])),
  keymap.of(keys.map((key) => Object.assign({ scope: `editor ${ANYWHERE}` }, key))),
];
