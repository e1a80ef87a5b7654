//! Matches the rows of two texts that share no ids, such as consecutive dumps.
//!
//! It goes from strong evidence to weak, each round pairing only what is still unpaired. The same text is
//! trusted anywhere in a block, which finds moves. Weak evidence, such as the same opcode, is trusted only
//! between the same paired neighbours, which is what follows an instruction through register allocation.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::moves::{staying, weight};
use super::sequence::{common_subsequence, numbered};
use super::tokens::{Language, Piece, pieces};
use crate::records::{Aside, RowKind, TokenKind};

/// Two texts are taken to have one allocation of registers if this share of their like instructions have the same.
const SAME_ALLOCATION_PERCENT: usize = 75;

/// Hashes of what a row says, in more and less detail.
#[derive(Clone, Copy, Debug)]
pub struct TextRow {
    pub kind: RowKind,
    /// All but liveness flags, comments and what LLVM renumbers between dumps.
    pub meaning: u64,
    /// That, without the registers and implicit operands. For a label: without its number.
    pub shape: u64,
    /// The opcode, without what names its encoding, and the variable of a debug value. For a label: its number.
    stem: u64,
    has_registers: bool,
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
        let (mut opcode, mut result, mut has_registers) = (None, None, false);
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
            has_registers |= piece.kind == TokenKind::Register && piece.aside.is_none();
            let is_name = is_class || matches!(piece.kind, TokenKind::Register | TokenKind::Block);
            if !is_name && piece.aside != Some(Aside::Implicit) {
                piece.text.hash(&mut shape);
            }
        }
        let variable = text.split_once("!\"").and_then(|(_, name)| name.split('"').next());
        Self {
            kind,
            meaning: meaning.finish(),
            shape: shape.finish(),
            stem: hash((opcode.map_or_else(|| text.split(':').next().unwrap_or(text), stem), variable)),
            has_registers,
            result: result.map(|register| hash((register, language))),
            is_virtual: result.is_some_and(|register| register.starts_with('%')),
            accesses: text.split_once(" :: (").map(|(_, memory)| hash(memory.split(';').next())),
        }
    }

    fn label(text: &str) -> Self {
        let digits = |rest: &str| "bb.".len() + rest.bytes().take_while(u8::is_ascii_digit).count();
        let (number, name) = text.split_at(text.strip_prefix("bb.").map_or(0, digits));
        let (meaning, shape, stem) = (hash(text), hash(name), hash(number));
        Self {
            kind: RowKind::Label,
            meaning,
            shape,
            stem,
            has_registers: false,
            result: None,
            is_virtual: false,
            accesses: None,
        }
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

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// For each row of `after`, its index in `before`.
pub fn match_rows(before: &[TextRow], after: &[TextRow]) -> Vec<Option<usize>> {
    match_in_rounds(before, after, false)
}

/// The same for texts that two compilers may have made. If they chose other registers, equal text is mostly chance.
pub fn match_strangers(before: &[TextRow], after: &[TextRow]) -> Vec<Option<usize>> {
    let in_common = |evidence: Evidence| -> usize {
        let sides = [before, after].map(|rows| Candidates::new(rows, &|_| true, evidence));
        alike(sides).iter().map(|[old, new]| old.len().min(new.len())).sum()
    };
    let by_text = in_common(|row| row.has_registers.then_some(row.meaning));
    let by_shape = in_common(|row| row.has_registers.then_some(row.shape));
    match_in_rounds(before, after, by_text * 100 < by_shape * SAME_ALLOCATION_PERCENT)
}

fn match_in_rounds(before: &[TextRow], after: &[TextRow], is_reallocated: bool) -> Vec<Option<usize>> {
    let mut matcher = Matcher { before, after, taken: vec![false; before.len()], origin: vec![None; after.len()] };
    let label_name: Evidence = |row| (row.kind == RowKind::Label).then_some(row.shape);
    matcher.pair_unique(label_name);
    matcher.pair_in_order(label_name);
    matcher.pair_unique(|row| (row.kind == RowKind::Label).then_some(row.stem));

    if is_reallocated {
        matcher.pair_in_order(|row| Some(row.shape));
        matcher.pair_within_blocks(|row| Some(row.shape));
    }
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

type Evidence = fn(&TextRow) -> Option<u64>;

/// The unpaired rows of one side that have some evidence.
#[derive(Default)]
struct Candidates {
    rows: Vec<usize>,
    /// For each, the stretch of rows that its partner must be in, and its evidence.
    keys: Vec<(u32, u64)>,
}

impl Candidates {
    fn new(rows: &[TextRow], is_free: &dyn Fn(usize) -> bool, evidence: Evidence) -> Self {
        let mut candidates = Self::default();
        for (at, row) in rows.iter().enumerate() {
            if is_free(at)
                && let Some(evidence) = evidence(row)
            {
                candidates.rows.push(at);
                candidates.keys.push((0, hash((row.kind as u8, evidence))));
            }
        }
        candidates
    }

    /// `stretches` has a number for each row of the side.
    fn confine(&mut self, stretches: &[u32]) {
        self.rows.iter().zip(&mut self.keys).for_each(|(&at, key)| key.0 = stretches[at]);
    }
}

impl Matcher<'_> {
    fn candidates(&self, evidence: Evidence) -> [Candidates; 2] {
        [
            Candidates::new(self.before, &|old| !self.taken[old], evidence),
            Candidates::new(self.after, &|new| self.origin[new].is_none(), evidence),
        ]
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.taken[old] = true;
        self.origin[new] = Some(old);
    }

    /// Pairs rows that keep their order, and are between the same paired rows on both sides.
    fn pair_in_order(&mut self, evidence: Evidence) {
        let [mut old, mut new] = self.candidates(evidence);
        if old.rows.is_empty() || new.rows.is_empty() {
            return;
        }
        let new_pins = staying(&self.origin, &|new| weight(self.after[new].kind));
        let mut old_pins = vec![false; self.before.len()];
        for (&old, &pin) in self.origin.iter().zip(&new_pins) {
            if let Some(old) = old {
                old_pins[old] = pin;
            }
        }
        old.confine(&gaps(&old_pins));
        new.confine(&gaps(&new_pins));
        for (i, j) in common_subsequence(&old.keys, &new.keys) {
            self.pair(old.rows[i], new.rows[j]);
        }
    }

    /// Pairs the first with the first, and so on, in blocks whose labels are paired.
    fn pair_within_blocks(&mut self, evidence: Evidence) {
        let [mut old, mut new] = self.candidates(evidence);
        old.confine(&blocks(self.before, &Some));
        new.confine(&blocks(self.after, &|label| self.origin[label]));
        for [old, new] in alike([old, new]) {
            old.into_iter().zip(new).for_each(|(old, new)| self.pair(old, new));
        }
    }

    /// Pairs rows whose evidence no other row has, wherever they are.
    fn pair_unique(&mut self, evidence: Evidence) {
        for [old, new] in alike(self.candidates(evidence)) {
            if let (&[old], &[new]) = (old.as_slice(), new.as_slice()) {
                self.pair(old, new);
            }
        }
    }
}

/// For each key, the rows of each side that have it.
fn alike(sides: [Candidates; 2]) -> Vec<[SmallVec<[usize; 2]>; 2]> {
    let (numbers, count) = numbered([&sides[0].keys, &sides[1].keys]);
    let mut groups = vec![[SmallVec::new(), SmallVec::new()]; count];
    for side in 0..2 {
        numbers[side].iter().zip(&sides[side].rows).for_each(|(number, &at)| groups[number.0 as usize][side].push(at));
    }
    groups
}

/// For each row, a number for its block. Two blocks have the same if `origin` gives the same for their labels.
fn blocks(rows: &[TextRow], origin: &dyn Fn(usize) -> Option<usize>) -> Vec<u32> {
    let mut block = 0;
    let of = |(at, row): (usize, &TextRow)| {
        if row.kind == RowKind::Label {
            block = origin(at).map_or(u32::MAX, |label| label as u32 + 1);
        }
        block
    };
    rows.iter().enumerate().map(of).collect()
}

/// For each row, how many pinned rows come before it.
fn gaps(pinned: &[bool]) -> Vec<u32> {
    pinned.iter().scan(0, |count, &pin| Some(std::mem::replace(count, *count + u32::from(pin)))).collect()
}
