//! What is known of a 32-bit number: the ranges that it lies in, and some of its bits.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

/// Enough for a signed range with two values left out.
const MAX_RANGES: usize = 4;
const SIGN: u32 = 1 << 31;
const MODULUS: i64 = 1 << 32;

type Ranges = SmallVec<[(u32, u32); MAX_RANGES]>;

/// A set of numbers that is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// The first `count` are inclusive, rising and apart. The others are `(0, 0)`.
    ranges: [(u32, u32); MAX_RANGES],
    count: u8,
    zeros: u32,
    ones: u32,
}

bitflags::bitflags! {
    /// How one number may compare with another.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Order: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
    }
}

impl Order {
    pub fn swapped(self) -> Self {
        let mut swapped = self & Self::EQUAL;
        swapped.set(Self::LESS, self.contains(Self::GREATER));
        swapped.set(Self::GREATER, self.contains(Self::LESS));
        swapped
    }
}

/// An operation on two numbers. Each wraps round, and a shift takes five bits of its amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Min,
    Max,
}

impl Arithmetic {
    pub fn of(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => a.cast_signed().wrapping_shr(b).cast_unsigned(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }
}

/// The lowest `count` bits.
pub fn low_bits(count: u32) -> u32 {
    !u32::MAX.unbounded_shl(count)
}

impl Number {
    pub fn unknown() -> Self {
        Self::with_bits(0, 0)
    }

    pub fn constant(value: u32) -> Self {
        Self::with_bits(!value, value)
    }

    /// The bounds and the common bits of some numbers.
    pub fn of_all(values: &[u32]) -> Self {
        let (mut min, mut max, mut zeros, mut ones) = (u32::MAX, 0, u32::MAX, u32::MAX);
        for &value in values {
            (min, max, zeros, ones) = (min.min(value), max.max(value), zeros & !value, ones & value);
        }
        Self::new([(min.into(), max.into())], zeros, ones).unwrap_or_else(Self::unknown)
    }

    /// The numbers with these bits in these ranges, which may wrap round. `None` if there is none.
    fn new(ranges: impl IntoIterator<Item = (i64, i64)>, zeros: u32, ones: u32) -> Option<Self> {
        let mut parts = Ranges::new();
        for (low, high) in ranges.into_iter().filter(|(low, high)| low <= high) {
            match (low as u32, high as u32) {
                _ if high - low >= MODULUS => parts.push((0, u32::MAX)),
                (low, high) if low <= high => parts.push((low, high)),
                (low, high) => parts.extend([(0, high), (low, u32::MAX)]),
            }
        }
        parts.sort_unstable();
        let mut ranges = Ranges::new();
        for (low, high) in parts.into_iter().map(|(low, high)| (low.max(ones), high.min(!zeros))) {
            match ranges.last_mut() {
                _ if low > high || (low == high && (low & zeros != 0 || !low & ones != 0)) => {}
                Some(last) if low <= last.1.saturating_add(1) => last.1 = last.1.max(high),
                _ => ranges.push((low, high)),
            }
        }
        while ranges.len() > MAX_RANGES {
            let closest = (1..ranges.len()).min_by_key(|&next| ranges[next].0 - ranges[next - 1].1)?;
            ranges[closest - 1].1 = ranges.remove(closest).1;
        }
        let (min, max) = (ranges.first()?.0, ranges.last()?.1);
        let shared = !low_bits(u32::BITS - (min ^ max).leading_zeros());
        let (zeros, ones) = (zeros | (!min & shared), ones | (min & shared));
        let mut number = Self { ranges: Default::default(), count: ranges.len() as u8, zeros, ones };
        number.ranges[..ranges.len()].copy_from_slice(&ranges);
        (zeros & ones == 0).then_some(number)
    }

    pub fn value(&self) -> Option<u32> {
        (self.min() == self.max()).then(|| self.min())
    }

    fn min(&self) -> u32 {
        self.ranges[0].0
    }

    fn max(&self) -> u32 {
        self.ranges[usize::from(self.count) - 1].1
    }

    fn parts(&self) -> &[(u32, u32)] {
        &self.ranges[..self.count.into()]
    }

    pub fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u32>> {
        self.parts().iter().map(|&(low, high)| low..=high)
    }

    fn wide(&self) -> impl Iterator<Item = (i64, i64)> + Clone {
        self.parts().iter().map(|&(low, high)| (low.into(), high.into()))
    }

    /// Whether it holds every number that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let is_inside = |part: &(u32, u32)| self.parts().iter().any(|whole| whole.0 <= part.0 && part.1 <= whole.1);
        self.zeros & !other.zeros == 0 && self.ones & !other.ones == 0 && other.parts().iter().all(is_inside)
    }

    pub fn join(&self, other: &Self) -> Self {
        let ranges = self.wide().chain(other.wide());
        Self::new(ranges, self.zeros & other.zeros, self.ones & other.ones).unwrap_or_else(Self::unknown)
    }

    pub fn is_multiple_of(&self, power_of_two: u32) -> bool {
        self.zeros.trailing_ones() >= power_of_two.ilog2()
    }

    /// How many bits are known, from the lowest up.
    pub fn known_low_bits(&self) -> u32 {
        (self.zeros | self.ones).trailing_ones()
    }

    /// Forgets all but the lowest `count` bits.
    pub fn residue(&self, count: u32) -> Self {
        Self::with_bits(self.zeros & low_bits(count), self.ones & low_bits(count))
    }

    /// The bits that are sure to be clear, and those that are sure to be set.
    pub(super) fn known_bits(&self) -> (u32, u32) {
        (self.zeros, self.ones)
    }

    pub(super) fn with_bits(zeros: u32, ones: u32) -> Self {
        let mut ranges = [(0, 0); MAX_RANGES];
        ranges[0] = (ones, !zeros);
        Self { ranges, count: 1, zeros, ones }
    }

    /// Those of its numbers in which the bits of `mask` are all set, or else all clear.
    pub fn where_bits(&self, mask: u32, are_set: bool) -> Option<Self> {
        let (zeros, ones) = if are_set { (0, mask) } else { (mask, 0) };
        Self::new(self.wide(), self.zeros | zeros, self.ones | ones)
    }

    /// Those of its numbers that compare so with some number of `other`.
    pub fn where_order(&self, order: Order, other: &Self, is_signed: bool) -> Option<Self> {
        if is_signed {
            // Adding the sign bit turns the signed order into the unsigned one.
            let biased = |number: &Self| number.apply(Arithmetic::Add, &Self::constant(SIGN));
            let kept = biased(&biased(self).where_order(order, &biased(other), false)?);
            return Self::new(kept.wide(), kept.zeros | self.zeros, kept.ones | self.ones);
        }
        let less = order.contains(Order::LESS).then(|| (0, i64::from(other.max()) - 1));
        let greater = order.contains(Order::GREATER).then(|| (i64::from(other.min()) + 1, MODULUS - 1));
        let equal = order.contains(Order::EQUAL).then(|| other.wide());
        let allowed = equal.into_iter().flatten().chain(less).chain(greater);
        let common =
            allowed.flat_map(|allowed| self.wide().map(move |own| (own.0.max(allowed.0), own.1.min(allowed.1))));
        let (zeros, ones) = if order == Order::EQUAL { (other.zeros, other.ones) } else { (0, 0) };
        Self::new(common, self.zeros | zeros, self.ones | ones)
    }

    pub fn apply(&self, operation: Arithmetic, other: &Self) -> Self {
        if let (Some(a), Some(b)) = (self.value(), other.value()) {
            return Self::constant(operation.of(a, b));
        }
        self.apply_to_ranges(operation, other).unwrap_or_else(Self::unknown)
    }

    fn apply_to_ranges(&self, operation: Arithmetic, other: &Self) -> Option<Self> {
        use Arithmetic::*;
        let (a, b) = (self, other);
        let pairs = || a.wide().flat_map(|a| b.wide().map(move |b| (a, b)));
        // The low bits of a sum or a product depend on the low bits alone.
        let low = low_bits(a.known_low_bits().min(b.known_low_bits()));
        let (low_zeros, low_ones) = (!operation.of(a.ones, b.ones) & low, operation.of(a.ones, b.ones) & low);
        let has_no_carry = a.zeros | b.zeros == u32::MAX;
        let sums = || pairs().map(|(a, b)| (a.0 + b.0, a.1 + b.1));
        let differences = || pairs().map(|(a, b)| (a.0 - b.1, a.1 - b.0));
        let (xor_zeros, xor_ones) = ((a.zeros & b.zeros) | (a.ones & b.ones), (a.zeros & b.ones) | (a.ones & b.zeros));
        let amount = b.value().map(|amount| amount % u32::BITS);
        match operation {
            Add | Or | Xor if has_no_carry => Self::new(sums(), a.zeros & b.zeros, a.ones | b.ones),
            Add => Self::new(sums(), low_zeros, low_ones),
            Subtract => Self::new(differences(), low_zeros, low_ones),
            Xor if !b.zeros & !a.ones == 0 => Self::new(differences(), xor_zeros, xor_ones),
            Xor if !a.zeros & !b.ones == 0 => b.apply_to_ranges(Xor, a),
            Xor => Some(Self::with_bits(xor_zeros, xor_ones)),
            Or => Some(Self::with_bits(a.zeros & b.zeros, a.ones | b.ones)),
            And => Self::new([(0, a.max().min(b.max()).into())], a.zeros | b.zeros, a.ones & b.ones),
            Multiply => {
                let zeros = low_zeros | low_bits(a.zeros.trailing_ones() + b.zeros.trailing_ones());
                let bounds = a.max().checked_mul(b.max()).map_or((0, u32::MAX), |max| (a.min() * b.min(), max));
                Self::new([(bounds.0.into(), bounds.1.into())], zeros, low_ones)
            }
            ShiftLeft => {
                let by = amount?;
                Self::new(a.wide().map(|a| (a.0 << by, a.1 << by)), a.zeros << by | low_bits(by), a.ones << by)
            }
            ShiftRightSigned if a.zeros & SIGN == 0 => None,
            ShiftRight | ShiftRightSigned => match amount {
                Some(by) => Self::new(a.wide().map(|a| (a.0 >> by, a.1 >> by)), a.zeros >> by, a.ones >> by),
                None => Self::new([(0, a.max().into())], 0, 0),
            },
            Min | Max => {
                Self::new([(operation.of(a.min(), b.min()).into(), operation.of(a.max(), b.max()).into())], 0, 0)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::Arithmetic::*;
    use super::{Number, Order, SIGN};

    /// A few numbers near the edges, and a set that holds them.
    fn sets() -> impl Strategy<Value = (Vec<u32>, Number)> {
        let number = (select(&[0, 0, 0, 0x400, SIGN][..]), -9..9_i32, select(&[0, 0, 2, 9, 30][..]));
        let number = number.prop_map(|(edge, distance, shift)| edge.wrapping_add_signed(distance << shift));
        (prop::collection::vec(number, 1..7), 0..3).prop_map(|(all, how)| {
            let joined = all.iter().map(|&one| Number::constant(one)).reduce(|a, b| a.join(&b)).unwrap();
            let set = [joined.residue(3), joined, Number::of_all(&all)][how as usize];
            (all, set)
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(3000))]

        #[test]
        fn no_possible_number_is_lost((some, a) in sets(), (others, b) in sets()) {
            let holds = |set: Option<Number>, value| set.is_some_and(|set| set.covers(&Number::constant(value)));
            for (x, y) in some.iter().flat_map(|&x| others.iter().map(move |&y| (x, y))) {
                for operation in [Add, Subtract, Multiply, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned, Min, Max] {
                    prop_assert!(holds(Some(a.apply(operation, &b)), operation.of(x, y)), "{operation:?} {x} {y}");
                }
                for (is_signed, order) in [(false, x.cmp(&y)), (true, x.cast_signed().cmp(&y.cast_signed()))] {
                    let order = [Order::LESS, Order::EQUAL, Order::GREATER][(order as i8 + 1) as usize];
                    for more in Order::all().iter().chain([Order::empty()]) {
                        prop_assert!(holds(a.where_order(order | more, &b, is_signed), x), "{order:?} {x} {y}");
                    }
                }
                prop_assert!(holds(a.where_bits(4, x & 4 != 0), x));
            }
        }
    }
}
