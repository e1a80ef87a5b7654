//! Matches the rows of two texts that share no ids, such as consecutive dumps.
//!
//! It goes from strong evidence to weak, each round pairing only what is still unpaired. The same text is
//! trusted anywhere in a block, which finds moves. Weak evidence, such as the same opcode, is trusted only
//! between the same paired neighbours, which is what follows an instruction through register allocation.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::common_subsequence;
use super::moves::{staying, weight};
use super::tokens::{Language, Piece, pieces};
use crate::explore::{Aside, RowKind, TokenKind};

/// Hashes of what a row says, in more and less detail.
#[derive(Clone, Copy, Debug)]
pub struct TextRow {
    pub kind: RowKind,
    /// All but liveness flags, comments and what LLVM renumbers between dumps.
    pub meaning: u64,
    /// That, without the registers and implicit operands. For a label: without its number.
    shape: u64,
    /// The opcode, without what names its encoding. For a label: its number.
    stem: u64,
    /// The first register that it defines.
    result: Option<u64>,
    /// Whether that is virtual, and so likely to be defined nowhere else.
    is_virtual: bool,
    /// Its memory operands, which outlast changes of addressing mode.
    accesses: Option<u64>,
}

impl TextRow {
    pub fn new(text: &str, kind: RowKind, language: Language) -> Self {
        if kind == RowKind::Label {
            return Self::label(text);
        }
        let (mut meaning, mut shape) = (FxHasher::default(), FxHasher::default());
        let (mut opcode, mut result) = (None, None);
        for piece in pieces(text, language).filter(|piece| !is_noise(piece)) {
            let is_class = piece.kind == TokenKind::Keyword && piece.text.starts_with(':');
            // A dump repeats the class at each use, where a change of it is not a change of that instruction.
            if !is_class || opcode.is_none() {
                piece.text.hash(&mut meaning);
            }
            match piece.kind {
                TokenKind::Opcode => opcode = Some(piece.text),
                TokenKind::Register if opcode.is_none() => result = result.or(Some(piece.text)),
                _ => {}
            }
            let is_name = is_class || matches!(piece.kind, TokenKind::Register | TokenKind::Block);
            if !is_name && piece.aside != Some(Aside::Implicit) {
                piece.text.hash(&mut shape);
            }
        }
        Self {
            kind,
            meaning: meaning.finish(),
            shape: shape.finish(),
            stem: hash(opcode.map_or_else(|| text.split(':').next().unwrap_or(text), stem)),
            result: result.map(|register| hash((register, language))),
            is_virtual: result.is_some_and(|register| register.starts_with('%')),
            accesses: text.split_once(" :: (").map(|(_, memory)| hash(memory.split(';').next())),
        }
    }

    fn label(text: &str) -> Self {
        let digits = |rest: &str| "bb.".len() + rest.bytes().take_while(u8::is_ascii_digit).count();
        let (number, name) = text.split_at(text.strip_prefix("bb.").map_or(0, digits));
        let (meaning, shape, stem) = (hash(text), hash(name), hash(number));
        Self { kind: RowKind::Label, meaning, shape, stem, result: None, is_virtual: false, accesses: None }
    }
}

fn is_noise(piece: &Piece) -> bool {
    let is_metadata = piece.text.strip_prefix('!').is_some_and(|id| id.parse::<u32>().is_ok());
    let is_remark = piece.kind == TokenKind::Comment || piece.aside == Some(Aside::DebugLocation);
    is_metadata || is_remark || piece.is_liveness_flag() || piece.text.trim().is_empty()
}

/// Passes swap one encoding of an operation for another, and the reader takes it for the same instruction.
fn stem(opcode: &str) -> &str {
    ["_term", "_soft", "_e32", "_e64", "_sdwa", "_dpp", "_ec"]
        .iter()
        .fold(opcode, |rest, suffix| rest.trim_end_matches(suffix))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For each row of `after`, its index in `before`.
pub fn match_rows(before: &[TextRow], after: &[TextRow]) -> Vec<Option<usize>> {
    let mut matcher = Matcher { before, after, taken: vec![false; before.len()], origin: vec![None; after.len()] };
    let label =
        |evidence: fn(&TextRow) -> u64| move |row: &TextRow| (row.kind == RowKind::Label).then(|| evidence(row));
    matcher.pair_unique(label(|row| row.shape));
    matcher.pair_in_order(label(|row| row.shape));
    matcher.pair_unique(label(|row| row.stem));

    matcher.pair_in_order(|row| Some(row.meaning));
    matcher.pair_within_blocks(|row| Some(row.meaning));
    matcher.pair_unique(|row| row.is_virtual.then_some(row.meaning));
    matcher.pair_in_order(|row| Some(row.shape));
    matcher.pair_in_order(|row| row.result);
    matcher.pair_in_order(|row| row.accesses);
    matcher.pair_in_order(|row| Some(row.stem));
    matcher.pair_unique(|row| row.is_virtual.then(|| hash((row.result, row.stem))));
    matcher.origin
}

struct Matcher<'a> {
    before: &'a [TextRow],
    after: &'a [TextRow],
    taken: Vec<bool>,
    origin: Vec<Option<usize>>,
}

/// The unpaired rows of one side, each with its index and its evidence.
type Candidates = Vec<(usize, u64)>;

impl Matcher<'_> {
    fn candidates(&self, evidence: impl Fn(&TextRow) -> Option<u64>) -> (Candidates, Candidates) {
        let of = |rows: &[TextRow], is_free: &dyn Fn(usize) -> bool| {
            let free = rows.iter().enumerate().filter(|&(at, _)| is_free(at));
            free.filter_map(|(at, row)| Some((at, hash((row.kind as u8, evidence(row)?))))).collect()
        };
        (of(self.before, &|old| !self.taken[old]), of(self.after, &|new| self.origin[new].is_none()))
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.taken[old] = true;
        self.origin[new] = Some(old);
    }

    /// Pairs rows that keep their order, and are between the same paired rows on both sides.
    fn pair_in_order(&mut self, evidence: impl Fn(&TextRow) -> Option<u64>) {
        let (old, new) = self.candidates(evidence);
        if old.is_empty() || new.is_empty() {
            return;
        }
        let new_pins = staying(&self.origin, |new| weight(self.after[new].kind));
        let mut old_pins = vec![false; self.before.len()];
        for (&old, &pin) in self.origin.iter().zip(&new_pins) {
            if let Some(old) = old {
                old_pins[old] = pin;
            }
        }
        let (old_gap, new_gap) = (gaps(&old_pins), gaps(&new_pins));
        let old_items = old.iter().map(|&(at, evidence)| (old_gap[at], evidence));
        for (i, j) in common_subsequence(old_items, new.iter().map(|&(at, evidence)| (new_gap[at], evidence))) {
            self.pair(old[i].0, new[j].0);
        }
    }

    /// Pairs the first with the first, and so on, in blocks whose labels are paired.
    fn pair_within_blocks(&mut self, evidence: impl Fn(&TextRow) -> Option<u64>) {
        let (old, new) = self.candidates(evidence);
        let (old_label, new_label) = (labels(self.before), labels(self.after));
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for &(at, evidence) in old.iter().rev() {
            waiting.entry((old_label[at].map(Some), evidence)).or_default().push(at);
        }
        for (at, evidence) in new {
            let block = new_label[at].map(|label| self.origin[label]);
            if let Some(old) = waiting.get_mut(&(block, evidence)).and_then(Vec::pop) {
                self.pair(old, at);
            }
        }
    }

    /// Pairs rows whose evidence no other row has, wherever they are.
    fn pair_unique(&mut self, evidence: impl Fn(&TextRow) -> Option<u64>) {
        let unique = |candidates: Candidates| {
            let mut found = FxHashMap::default();
            for (at, evidence) in candidates {
                found.entry(evidence).and_modify(|only| *only = None).or_insert(Some(at));
            }
            found
        };
        let (old, new) = self.candidates(evidence);
        let old = unique(old);
        for (evidence, new) in unique(new) {
            if let (Some(&Some(old)), Some(new)) = (old.get(&evidence), new) {
                self.pair(old, new);
            }
        }
    }
}

/// For each row, the index of its block's label.
fn labels(rows: &[TextRow]) -> Vec<Option<usize>> {
    let mut label = None;
    let of = |(at, row): (usize, &TextRow)| {
        label = if row.kind == RowKind::Label { Some(at) } else { label };
        label
    };
    rows.iter().enumerate().map(of).collect()
}

/// For each row, how many pinned rows come before it.
fn gaps(pinned: &[bool]) -> Vec<u32> {
    pinned.iter().scan(0, |count, &pin| Some(std::mem::replace(count, *count + u32::from(pin)))).collect()
}
