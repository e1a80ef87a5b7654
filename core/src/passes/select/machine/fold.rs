//! Makes arithmetic nodes in the simplest form that their operands allow, as `getNode` and `DAGCombiner` do.

use super::dag::{Dag, Id, Op, Width};
use crate::llvm_ir::Binary::{self, AShr, Add, And, LShr, Mul, Or, Shl, Sub, Xor};
use crate::llvm_ir::{Predicate, ones, signed};
use crate::target::op;

impl Dag<'_> {
    pub fn binary_with(&mut self, op: Binary, left: Id, constant: u64) -> Id {
        let width = self[left].width;
        let right = self.constant(if op.is_shift() { width.min(Width::Word) } else { width }, constant);
        self.binary(op, left, right)
    }

    /// Any but division. The amount of a shift has at most 32 bits.
    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let width = self[a].width;
        let folded = match (self.value(a), self.value(b)) {
            (Some(a), Some(b)) => Some(self.constant(width, op.apply(width.bits(), a, b))),
            (Some(_), _) if op.commutes() => Some(self.binary(op, b, a)),
            (Some(0), _) if op.is_shift() => Some(a),
            (_, Some(constant)) => self.fold_constant(op, a, constant),
            _ if a == b && matches!(op, And | Or) => Some(a),
            _ => None,
        };
        if let Some(folded) = folded {
            return folded;
        }
        if width == Width::Double && matches!(op, And | Or | Xor | Mul) {
            let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
            let low = self.binary(op, a_low, b_low);
            let high = if op == Mul {
                let carry = self.multiply_high(a_low, b_low);
                let (first, second) = (self.binary(Mul, a_low, b_high), self.binary(Mul, a_high, b_low));
                let sum = self.binary(Add, carry, first);
                self.binary(Add, sum, second)
            } else {
                self.binary(op, a_high, b_high)
            };
            return self.join(low, high);
        }
        if let (Or, Some((x, first)), Some((y, second))) = (op, self.operands(a, And), self.operands(b, And))
            && x == y
            && [first, second].iter().all(|&mask| self.operands(mask, And).is_none())
        {
            let mask = self.binary(Or, first, second);
            return self.binary(And, x, mask);
        }
        self.node(Op::Binary(op), width, &[a, b])
    }

    fn fold_constant(&mut self, op: Binary, a: Id, constant: u64) -> Option<Id> {
        let width = self[a].width;
        let (bits, unknown) = (width.bits(), !self[a].zeros & width.ones());
        let inner = self[a].args.first().copied();
        let keeps_low_half = width == Width::Word && unknown & !constant == 0xffff_0000 && constant <= 0xffff;
        Some(match (op, self.with_constant(a, op)) {
            _ if Some(constant) == op.identity(bits) => a,
            _ if Some(constant) == op.absorbing(bits) => self.constant(width, constant),
            _ if op.is_shift() && constant >= bits.into() => self.constant(width, 0),
            (Sub, _) => self.binary_with(Add, a, constant.wrapping_neg()),
            (Mul, _) if constant.is_power_of_two() => self.binary_with(Shl, a, constant.ilog2().into()),
            (And, _) if unknown & !constant == 0 => a,
            (And, _) if unknown & constant == 0 => self.constant(width, 0),
            (_, Some((x, first))) if op.commutes() => self.binary_with(op, x, op.apply(bits, first, constant)),
            (And, _) if self[a].op == Op::Resize && keeps_low_half => self.node(Op::ZeroExtend, width, &[inner?]),
            (Or, _) if width != Width::Double => {
                let bare = self.without_mask(a, !constant & width.ones())?;
                let constant = self.constant(width, constant);
                self.node(Op::Binary(Or), width, &[bare, constant])
            }
            (Shl | LShr | AShr, _) if width == Width::Double && constant >= 32 => {
                let half = self.part(a, (op != Shl).into());
                let moved = self.binary_with(op, half, constant - 32);
                let filler = if op == AShr { self.binary_with(AShr, half, 31) } else { self.word(0) };
                if op == Shl { self.join(filler, moved) } else { self.join(moved, filler) }
            }
            _ => return None,
        })
    }

    /// What a node masks, if it clears none of the bits that are `needed`.
    fn without_mask(&mut self, id: Id, needed: u64) -> Option<Id> {
        if self[id].op == Op::ZeroExtend && needed <= Width::Half.ones() {
            return Some(self.resize(self[id].args[0], Width::Word));
        }
        self.with_constant(id, And).filter(|(_, mask)| needed & !mask == 0).map(|(bare, _)| bare)
    }

    /// The upper half of the unsigned product.
    pub fn multiply_high(&mut self, a: Id, b: Id) -> Id {
        if self[a].width == Width::Word {
            let is_zero = self.value(a) == Some(0) || self.value(b) == Some(0);
            return if is_zero { self.word(0) } else { self.valu(op::V_MUL_HI_U32_e64, Width::Word, &[a, b]) };
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.halves(a), self.halves(b));
        // No sum overflows: each is a product of words and up to two words.
        let multiply_add = |this: &mut Self, a: Id, b: Id, addends: &[Id]| {
            let (low, high, zero) = (this.binary(Mul, a, b), this.multiply_high(a, b), this.word(0));
            addends.iter().fold(this.join(low, high), |sum, &word| {
                let addend = this.join(word, zero);
                this.binary(Add, sum, addend)
            })
        };
        let lowest = self.multiply_high(a_low, b_low);
        let first = multiply_add(self, a_high, b_low, &[lowest]);
        let [middle, first_carry] = self.halves(first);
        let second = multiply_add(self, a_low, b_high, &[middle]);
        let second_carry = self.part(second, 1);
        multiply_add(self, a_high, b_high, &[first_carry, second_carry])
    }

    pub fn compare(&mut self, predicate: Predicate, a: Id, b: Id) -> Id {
        match (self.value(a), self.value(b)) {
            (Some(x), Some(y)) => self.constant(Width::Lanes, predicate.holds(self[a].width.bits(), x, y).into()),
            (Some(_), _) => self.compare(predicate.swapped(), b, a),
            _ => self.node(Op::Compare(predicate), Width::Lanes, &[a, b]),
        }
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        match (self.value(condition), self[a].width) {
            _ if a == b => a,
            (Some(holds), _) => [b, a][usize::from(holds != 0)],
            (_, Width::Lanes) => {
                let otherwise = self.binary_with(Xor, condition, 1);
                let (a, b) = (self.binary(And, condition, a), self.binary(And, otherwise, b));
                self.binary(Or, a, b)
            }
            (_, Width::Double) => {
                let (a, b) = (self.halves(a), self.halves(b));
                let [low, high] = [0, 1].map(|half| self.select(condition, a[half], b[half]));
                self.join(low, high)
            }
            (_, width) => self.node(Op::Select, width, &[condition, a, b]),
        }
    }

    pub fn join(&mut self, low: Id, high: Id) -> Id {
        match (&self[low].op, &self[high].op) {
            (Op::Const(low), Op::Const(high)) => self.constant(Width::Double, low | high << 32),
            (Op::ExtractSubreg(0), Op::ExtractSubreg(1)) if self[low].args == self[high].args => self[low].args[0],
            _ => self.node(Op::Join, Width::Double, &[low, high]),
        }
    }

    pub fn halves(&mut self, id: Id) -> [Id; 2] {
        [0, 1].map(|word| self.part(id, word))
    }

    /// One word of a 64-bit value.
    pub fn part(&mut self, id: Id, word: u32) -> Id {
        let node = &self[id];
        let is_opaque = node.detail.as_ref().is_some_and(|detail| detail.is_opaque);
        match (&node.op, self.with_constant(id, Shl)) {
            (Op::Const(value), _) => self.word(value >> (32 * word)),
            (Op::Undef, _) => self.node(Op::Undef, Width::Word, &[]),
            (Op::Join, _) if !is_opaque => node.args[word as usize],
            (_, Some((shifted, amount))) if word == 0 && self.operands(shifted, Shl).is_none() => {
                let low = self.part(shifted, 0);
                self.binary_with(Shl, low, amount)
            }
            _ => {
                let part = self.node(Op::ExtractSubreg(word), Width::Word, &[id]);
                // llc 20 takes the upper word as soon as it has the whole.
                if word == 1 {
                    self[part].order = self[id].order;
                }
                part
            }
        }
    }

    /// Drops upper bits, or adds garbage for them.
    pub fn resize(&mut self, id: Id, to: Width) -> Id {
        let from = self[id].width;
        match (&self[id].op, from, to) {
            _ if from == to => id,
            (&Op::Const(value), ..) => self.constant(to, value),
            (Op::Undef, ..) => self.node(Op::Undef, to, &[]),
            (_, Width::Lanes, _) => self.extend(id, 1, false, to),
            (_, _, Width::Double) => {
                let (low, high) = (self.resize(id, Width::Word), self.word(0));
                self.join(low, high)
            }
            (_, Width::Double, _) => {
                let low = self.part(id, 0);
                self.resize(low, to)
            }
            (_, _, Width::Lanes) => {
                let (bit, one) = (self.binary_with(And, id, 1), self.constant(from, 1));
                self.compare(Predicate::Eq, bit, one)
            }
            (Op::Resize | Op::ZeroExtend, ..) => self[id].args[0],
            _ => self.node(Op::Resize, to, &[id]),
        }
    }

    /// The low `bits` bits of a value, with zeros or copies of their sign above them. `to` holds at least `bits`.
    pub fn extend(&mut self, id: Id, bits: u32, is_signed: bool, to: Width) -> Id {
        let from = self[id].width;
        if let Some(value) = self.value(id) {
            return self.constant(to, if is_signed { signed(value, bits).cast_unsigned() } else { value & ones(bits) });
        } else if bits == to.bits() {
            return self.resize(id, to);
        } else if to == Width::Double && bits <= 32 {
            let low = self.extend(id, bits, is_signed, Width::Word);
            let high = if is_signed { self.binary_with(AShr, low, 31) } else { self.word(0) };
            return self.join(low, high);
        } else if to == Width::Double {
            let [low, high] = self.halves(id);
            let high = self.extend(high, bits - 32, is_signed, Width::Word);
            return self.join(low, high);
        } else if from == Width::Lanes {
            let (zero, one) = (self.imm(0), self.imm(if is_signed { -1 } else { 1 }));
            let chosen = self.valu(op::V_CNDMASK_B32_e64, to, &[zero, one, id]);
            self[chosen].zeros = if is_signed { 0 } else { to.ones() - 1 };
            return chosen;
        }
        let wide = self.resize(id, to);
        if !is_signed {
            return self.binary_with(And, wide, ones(bits));
        }
        let (start, length) = (self.imm(0), self.imm(bits.into()));
        self.valu(op::V_BFE_I32_e64, to, &[wide, start, length])
    }
}
