//! `DecomposedGEP`: a pointer as a base plus a sum of scaled integers, and what the difference of two can be.

use super::value::{Expression, Layout, Parts, Value, index_bits, integer_bits};
use super::{Pointers, SEARCH_DEPTH, TYPE_FUEL};

/// How far an index is taken apart, and how far its bits are traced.
const INDEX_DEPTH: usize = 6;

#[derive(Clone, Debug)]
pub struct Sum<'a> {
    pub base: Value<'a>,
    pub offset: i64,
    pub terms: Vec<Term<'a>>,
    /// The width of the arithmetic.
    bits: u32,
    pub in_bounds: bool,
    /// No addition wraps as an unsigned one.
    only_grows: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    index: Index<'a>,
    scale: i64,
    /// The product does not wrap as a signed one.
    is_exact: bool,
}

/// An integer value, as it is widened for the arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Index<'a> {
    value: Value<'a>,
    bits: u32,
    zero_extended: bool,
    sign_extended: bool,
    /// Widening with zeros and with the sign give the same.
    is_positive: bool,
}

impl Index<'_> {
    fn same(&self, other: &Self) -> bool {
        let alike = (self.zero_extended, self.sign_extended) == (other.zero_extended, other.sign_extended);
        self.value == other.value && (alike || self.is_positive || other.is_positive)
    }
}

/// `value` as a signed integer of this width.
fn wrap(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

impl<'a> Pointers<'a> {
    pub(super) fn sum(&self, pointer: Value<'a>) -> Sum<'a> {
        let mut sum = Sum { base: pointer, offset: 0, terms: Vec::new(), bits: 0, in_bounds: true, only_grows: true };
        for _ in 0..SEARCH_DEPTH {
            let Some(step) = sum.base.expression(self.function) else { break };
            let next = match step.opcode {
                "getelementptr" => self.add_indices(sum.clone(), &step),
                _ => step.same_address().map(|base| Sum { base, ..sum.clone() }),
            };
            let Some(next) = next else { break };
            sum = next;
        }
        sum
    }

    fn add_indices(&self, mut sum: Sum<'a>, step: &Expression<'a>) -> Option<Sum<'a>> {
        let bits = index_bits(step.items.get(1)?);
        if !std::mem::replace(&mut sum.bits, bits).is_multiple_of(bits) {
            return None;
        }
        sum.base = step.operand(1)?;
        sum.in_bounds &= step.has("inbounds");
        sum.only_grows &= step.has("nuw");
        let mut parts = Parts::Elements(step.items.first()?);
        for &item in &step.items[2..] {
            let value = Value::parse(item);
            let (inner, start) = match &parts {
                Parts::Elements(element) => (*element, None),
                Parts::Fields(fields) => {
                    let &(field, start) = fields.get(usize::try_from(value.integer()?).ok()?)?;
                    (field, Some(start))
                }
                Parts::None => return None,
            };
            let layout = Layout::of(self.facts, inner, &mut { TYPE_FUEL })?;
            let stride = layout.bytes.cast_signed();
            match start {
                Some(start) => sum.offset = sum.offset.wrapping_add_unsigned(start),
                None => {
                    let width = integer_bits(item)?;
                    let sign_extended = width < bits;
                    let index = Index { value, bits: width, zero_extended: false, sign_extended, is_positive: false };
                    let is_exact = stride == 1 || step.has("inbounds") || step.has("nusw");
                    self.add_index(&mut sum, Term { index, scale: stride, is_exact });
                }
            }
            parts = layout.parts;
        }
        sum.offset = wrap(sum.offset, bits);
        Some(sum)
    }

    /// Moves the constants that an index is built with into the offset and the scale.
    fn add_index(&self, sum: &mut Sum<'a>, mut term: Term<'a>) {
        let widen = |constant: i64, index: &Index| {
            if index.zero_extended { constant & (u64::MAX >> (64 - index.bits)).cast_signed() } else { constant }
        };
        for _ in 0..INDEX_DEPTH {
            if let Some(constant) = term.index.value.integer() {
                sum.offset = sum.offset.wrapping_add(term.scale.wrapping_mul(widen(constant, &term.index)));
                return;
            }
            let Some(step) = term.index.value.expression(self.function) else { break };
            if matches!(step.opcode, "zext" | "sext") {
                let (Some(value), Some(bits)) = (step.source(), integer_bits(step.items[0])) else { break };
                let (zero_extended, is_positive) = (step.opcode == "zext", step.has("nneg"));
                if term.index.zero_extended && !zero_extended {
                    break;
                }
                term.index = Index { value, bits, zero_extended, sign_extended: !zero_extended, is_positive };
                continue;
            }
            let (Some(value), Some(constant)) = (step.operand(0), step.operand(1).and_then(Value::integer)) else {
                break;
            };
            let (unsigned, signed) = (step.has("nuw") || step.has("disjoint"), step.has("nsw") || step.has("disjoint"));
            if term.index.zero_extended && !unsigned || term.index.sign_extended && !signed {
                break;
            }
            let scaled = term.scale.wrapping_mul(widen(constant, &term.index));
            match step.opcode {
                "or" if step.has("disjoint") => sum.offset = sum.offset.wrapping_add(scaled),
                "add" => sum.offset = sum.offset.wrapping_add(scaled),
                "sub" => sum.offset = sum.offset.wrapping_sub(scaled),
                "mul" => term.scale = scaled,
                "shl" if (0..term.index.bits.into()).contains(&constant) => term.scale <<= constant,
                _ => break,
            }
            let adds = !matches!(step.opcode, "mul" | "shl");
            term.is_exact &= signed && (!adds || term.scale == 1);
            sum.only_grows &= unsigned && step.opcode != "sub";
            term.index = Index { value, is_positive: term.index.is_positive && !adds && signed, ..term.index };
        }
        sum.add(term);
    }

    /// Whether an access of `size` bytes at `distance` from one of `other` bytes is sure to miss it.
    pub(super) fn misses(&self, distance: &Sum<'a>, size: u64, other: u64) -> bool {
        let (offset, size, other) = (i128::from(distance.offset), i128::from(size), i128::from(other));
        if distance.terms.is_empty() || distance.only_grows && offset >= other {
            return offset >= other || offset + size <= 0;
        }

        // The terms only move it by multiples of some period. One that may wrap keeps just its power of two.
        let step =
            |term: &Term| if term.is_exact { term.scale.unsigned_abs() } else { 1 << term.scale.trailing_zeros() };
        let period = i128::from(distance.terms.iter().map(step).fold(0, greatest_common_divisor));
        let phase = offset.rem_euclid(period);
        if phase >= other && period - phase >= size {
            return true;
        }

        let (mut low, mut high) = (offset, offset);
        for term in &distance.terms {
            let Some((least, most)) = self.bounds(&term.index) else { return false };
            let ends = [least, most].map(|end| end * i128::from(term.scale));
            (low, high) = (low.saturating_add(ends[0].min(ends[1])), high.saturating_add(ends[0].max(ends[1])));
        }
        let fits = low.abs().max(high.abs()) < 1 << (distance.bits - 1);
        fits && (low >= other || high + size <= 0)
    }

    fn bounds(&self, index: &Index<'a>) -> Option<(i128, i128)> {
        let width = u64::MAX >> (64 - index.bits);
        let (zeros, ones) = self.known_bits(index.value, index.bits, INDEX_DEPTH);
        let most = !zeros & width;
        (index.zero_extended || most <= width >> 1).then_some((i128::from(ones & width), most.into()))
    }

    /// The bits of an integer that are sure to be 0, and those that are sure to be 1.
    fn known_bits(&self, value: Value<'a>, bits: u32, depth: usize) -> (u64, u64) {
        let above = !(u64::MAX >> (64 - bits));
        if let Some(constant) = value.integer().map(i64::cast_unsigned) {
            return (!constant | above, constant & !above);
        }
        let (Some(step), 1..) = (value.expression(self.function), depth) else { return (above, 0) };
        let known = |index| step.operand(index).map_or((0, 0), |value| self.known_bits(value, bits, depth - 1));
        let shift = step.operand(1).and_then(Value::integer).filter(|shift| (0..bits.into()).contains(shift));
        let at_most = |most: u64| !u64::MAX.checked_shr(most.leading_zeros()).unwrap_or(0);
        let (zeros, ones) = match (step.opcode, shift) {
            ("and" | "or" | "xor" | "add", _) => {
                let (a, b) = (known(0), known(1));
                match step.opcode {
                    "and" => (a.0 | b.0, a.1 & b.1),
                    "or" => (a.0 & b.0, a.1 | b.1),
                    "xor" => (a.0 & b.0 | a.1 & b.1, a.0 & b.1 | a.1 & b.0),
                    _ if a.0 | b.0 == u64::MAX => (a.0 & b.0, a.1 | b.1),
                    _ => (at_most((!a.0).saturating_add(!b.0)) | a.0 & b.0 & !(a.0 & b.0).wrapping_add(1), 0),
                }
            }
            ("select", _) => {
                let (a, b) = (known(1), known(2));
                (a.0 & b.0, a.1 & b.1)
            }
            ("shl" | "lshr", Some(shift)) => {
                let moved = |set: u64| if step.opcode == "shl" { set << shift } else { set >> shift };
                let (zeros, ones) = known(0);
                (!moved(!zeros), moved(ones))
            }
            ("zext" | "trunc", _) => match (step.source(), step.items.first().and_then(|item| integer_bits(item))) {
                (Some(source), Some(bits)) => self.known_bits(source, bits, depth - 1),
                _ => (0, 0),
            },
            ("call", _) => (step.upper_bound().map_or(0, at_most), 0),
            _ => (0, 0),
        };
        (zeros | above, ones & !above)
    }
}

impl<'a> Expression<'a> {
    /// The pointer that this one merely renames.
    pub(super) fn same_address(&self) -> Option<Value<'a>> {
        match self.opcode {
            "bitcast" | "addrspacecast" => self.source(),
            "phi" if self.items.len() == 1 => self.choices()?.pop(),
            "call" => {
                let call = self.items.first()?;
                let arguments = &call[call.find("@llvm.amdgcn.make.buffer.rsrc")?..];
                Some(Value::parse(arguments.split_once('(')?.1.split(", ").next()?))
            }
            _ => None,
        }
    }

    /// The highest result of a call that is marked `range(i32 0, N)`.
    fn upper_bound(&self) -> Option<u64> {
        let range = self.items.first()?.split('@').next()?.split_once("range(")?.1.split_once(')')?.0;
        let (start, end) = range.split_once(' ')?.1.split_once(", ")?;
        let (start, end) = (start.parse::<u64>().ok()?, end.parse::<u64>().ok()?);
        (start < end).then(|| end - 1)
    }
}

impl<'a> Sum<'a> {
    fn add(&mut self, mut term: Term<'a>) {
        if let Some(at) = self.terms.iter().position(|other| other.index.same(&term.index)) {
            term.scale = term.scale.wrapping_add(self.terms.remove(at).scale);
            term.is_exact = false;
        }
        term.scale = wrap(term.scale, self.bits);
        if term.scale != 0 {
            self.terms.push(term);
        }
    }

    /// How far this pointer is ahead of another with the same base.
    pub fn minus(&self, other: &Self) -> Option<Self> {
        let bits = self.bits.max(other.bits);
        if bits == 0 || !self.bits.is_multiple_of(bits) || !other.bits.is_multiple_of(bits) {
            return None;
        }
        let mut distance = Self { bits, offset: wrap(self.offset.wrapping_sub(other.offset), bits), ..self.clone() };
        distance.only_grows &= self.offset.cast_unsigned() >= other.offset.cast_unsigned();
        for term in &other.terms {
            let covers =
                |own: &Term| own.index.same(&term.index) && own.scale.cast_unsigned() >= term.scale.cast_unsigned();
            distance.only_grows &= distance.terms.iter().any(covers);
            distance.add(Term { scale: term.scale.wrapping_neg(), ..*term });
        }
        Some(distance)
    }
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
