//! Division, which the GPU lacks.
//!
//! A floating-point reciprocal gives a little less than 2^n / divisor. Newton's method refines that, once for 32 bits
//! and twice for 64. The quotient that it gives is at most 2 short.

use super::dag::{Dag, Id, Width};
use crate::llvm_ir::Binary::{self, AShr, Add, And, LShr, Mul, Sub, Xor};
use crate::llvm_ir::Predicate;
use crate::target::{Opcode, op};

const TWO_TO_32: f32 = 4_294_967_296.0;

impl Dag<'_> {
    /// Both operands are extended to a word or two already.
    pub fn divide(&mut self, op: Binary, a: Id, b: Id) -> Id {
        let wants_quotient = matches!(op, Binary::UDiv | Binary::SDiv);
        if matches!(op, Binary::UDiv | Binary::URem) {
            return self.divide_unsigned(a, b)[usize::from(!wants_quotient)];
        }
        let top = u64::from(self[a].width.bits() - 1);
        let (a_sign, b_sign) = (self.binary_with(AShr, a, top), self.binary_with(AShr, b, top));
        let (a, b) = (self.negate_if(a, a_sign), self.negate_if(b, b_sign));
        let magnitude = self.divide_unsigned(a, b)[usize::from(!wants_quotient)];
        let sign = if wants_quotient { self.binary(Xor, a_sign, b_sign) } else { a_sign };
        self.negate_if(magnitude, sign)
    }

    /// `sign` is 0 or -1.
    fn negate_if(&mut self, value: Id, sign: Id) -> Id {
        let flipped = self.binary(Xor, value, sign);
        self.binary(Sub, flipped, sign)
    }

    /// The quotient and the remainder.
    fn divide_unsigned(&mut self, a: Id, b: Id) -> [Id; 2] {
        if let Some(power) = self.value(b).filter(|divisor| divisor.is_power_of_two()) {
            return [self.binary_with(LShr, a, power.ilog2().into()), self.binary_with(And, a, power - 1)];
        }
        let width = self[a].width;
        let (mut inverse, zero) = (self.reciprocal(b), self.constant(width, 0));
        let negated = self.binary(Sub, zero, b);
        for _ in 0..width.bits() / 32 {
            let error = self.binary(Mul, negated, inverse);
            let step = self.multiply_high(inverse, error);
            inverse = self.binary(Add, inverse, step);
        }
        let mut quotient = self.multiply_high(a, inverse);
        let product = self.binary(Mul, quotient, b);
        let mut remainder = self.binary(Sub, a, product);
        for _ in 0..2 {
            let is_short = self.compare(Predicate::Uge, remainder, b);
            let (more, less) = (self.binary_with(Add, quotient, 1), self.binary(Sub, remainder, b));
            (quotient, remainder) = (self.select(is_short, more, quotient), self.select(is_short, less, remainder));
        }
        [quotient, remainder]
    }

    fn float(&mut self, opcode: Opcode, args: &[Id]) -> Id {
        self.valu(opcode, Width::Word, args)
    }

    fn reciprocal(&mut self, divisor: Id) -> Id {
        // The scales are just under a power of two, so that rounding never makes the estimate too large.
        let constants =
            [TWO_TO_32.to_bits(), (-TWO_TO_32).to_bits(), TWO_TO_32.recip().to_bits(), 0x4f7f_fffe, 0x5f7f_fffc];
        let [up, minus_up, down, scale_32, scale_64] = constants.map(|bits| self.word(bits.into()));
        if self[divisor].width == Width::Word {
            let real = self.float(op::V_CVT_F32_U32_e64, &[divisor]);
            let inverse = self.float(op::V_RCP_IFLAG_F32_e64, &[real]);
            let scaled = self.float(op::V_MUL_F32_e64, &[inverse, scale_32]);
            return self.float(op::V_CVT_U32_F32_e64, &[scaled]);
        }
        let [low, high] = self.halves(divisor).map(|half| self.float(op::V_CVT_F32_U32_e64, &[half]));
        let real = self.float(op::V_FMA_F32_e64, &[high, up, low]);
        let inverse = self.float(op::V_RCP_F32_e64, &[real]);
        let scaled = self.float(op::V_MUL_F32_e64, &[inverse, scale_64]);
        let high = self.float(op::V_MUL_F32_e64, &[scaled, down]);
        let high = self.float(op::V_TRUNC_F32_e64, &[high]);
        let low = self.float(op::V_FMA_F32_e64, &[high, minus_up, scaled]);
        let [low, high] = [low, high].map(|half| self.float(op::V_CVT_U32_F32_e64, &[half]));
        self.join(low, high)
    }
}
