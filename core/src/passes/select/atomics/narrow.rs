//! Atomics of 8 and 16 bits, done on the aligned 32-bit word that holds them.

use super::builder::Builder;
use crate::ir::InstFlags;
use crate::llvm_ir::{Access, Binary, Cast, Instruction, Intrinsic, Op, Predicate, Type, Update, Value, ones};

const WORD: Type = Type::Int(32);

/// Where a narrow value is in its word.
pub struct PartwordMask {
    ty: Type,
    address: Value,
    shift: Value,
    mask: Value,
    /// The bits of the word's other bytes.
    others: Value,
    /// The atomic's access, for the whole word.
    access: Access,
}

impl Builder<'_> {
    pub fn partword(&mut self, address: Value, ty: Type, access: &Access) -> PartwordMask {
        let (mut word, mut shift) = (address, Value::int(WORD, 0));
        if access.align < 4 {
            let pointer = self.function.type_of(address);
            let index = Type::Int(pointer.bits());
            let operands = [address, Value::int(index, !3)];
            word = self.add(Op::Intrinsic(Intrinsic::PtrMask), pointer, &operands, "AlignedAddr");
            let number = self.cast(Cast::PtrToInt, address, index, "");
            let byte = self.with_constant(Binary::And, number, 3, "PtrLSB");
            let bit = self.with_constant(Binary::Shl, byte, 3, "");
            shift = self.cast(Cast::Trunc, bit, WORD, "ShiftAmt");
        }
        let mask = self.binary(Binary::Shl, Value::int(WORD, ones(ty.bits())), shift, "Mask");
        let others = self.with_constant(Binary::Xor, mask, -1, "Inv_Mask");
        PartwordMask { ty, address: word, shift, mask, others, access: Access { align: 4, ..access.clone() } }
    }

    fn place(&mut self, partword: &PartwordMask, value: Value, name: &str) -> Value {
        let wide = self.cast(Cast::ZExt, value, WORD, "");
        self.binary(Binary::Shl, wide, partword.shift, name)
    }

    fn extract(&mut self, partword: &PartwordMask, word: Value) -> Value {
        let shifted = self.binary(Binary::LShr, word, partword.shift, "shifted");
        self.cast(Cast::Trunc, shifted, partword.ty, "extracted")
    }

    fn insert(&mut self, partword: &PartwordMask, word: Value, value: Value) -> Value {
        let wide = self.cast(Cast::ZExt, value, WORD, "extended");
        let shift = Instruction::new(Op::Binary(Binary::Shl), WORD, &[wide, partword.shift]);
        let shifted = self.push(Instruction { flags: InstFlags::NUW, ..shift }, "shifted");
        let kept = self.binary(Binary::And, word, partword.others, "unmasked");
        self.binary(Binary::Or, kept, shifted, "inserted")
    }

    /// `and`, `or` and `xor` have an operand that leaves the other bytes as they are.
    pub fn widen(&mut self, partword: &PartwordMask, update: Update, value: Value) -> Value {
        let mut operand = self.place(partword, value, "ValOperand_Shifted");
        if update == Update::And {
            operand = self.binary(Binary::Or, operand, partword.others, "AndOperand");
        }
        let old = self.add(Op::Rmw(update, partword.access.clone()), WORD, &[partword.address, operand], "");
        self.extract(partword, old)
    }

    pub fn partword_rmw(&mut self, partword: &PartwordMask, update: Update, value: Value) -> Value {
        // These need not see the field as a number of its own: whatever spills out of it is masked off.
        let works_in_place = matches!(update, Update::Xchg | Update::Add | Update::Sub | Update::Nand);
        let placed = works_in_place.then(|| self.place(partword, value, "ValOperand_Shifted"));
        let old = self.cmpxchg_loop(WORD, partword.address, &partword.access, |this, word| {
            let Some(mut new) = placed else {
                let old = this.extract(partword, word);
                let new = this.updated(update, old, value);
                return this.insert(partword, word, new);
            };
            if update != Update::Xchg {
                new = this.updated(update, word, new);
                new = this.binary(Binary::And, new, partword.mask, "");
            }
            let kept = this.binary(Binary::And, word, partword.others, "");
            this.binary(Binary::Or, kept, new, "")
        });
        self.extract(partword, old)
    }

    /// Guesses the other bytes, and tries again while a wrong guess is why the swap fails.
    pub fn partword_cmpxchg(&mut self, operands: [Value; 3], access: &Access) -> Value {
        let [address, expected, new] = operands;
        let [end, failure, attempt] =
            ["end", "failure", "loop"].map(|it| self.add_block(&format!("partword.cmpxchg.{it}")));
        self.split(&[attempt, failure, end]);
        let partword = self.partword(address, self.function.type_of(new), access);
        let [new, expected] = [new, expected].map(|value| self.place(&partword, value, ""));
        let word = self.load(WORD, partword.address, Access { volatile: access.volatile, ..Access::plain(4) }, "");
        let first_guess = self.binary(Binary::And, word, partword.others, "");

        let guess = self.enter_loop(attempt, first_guess, "");
        let [new, expected] = [new, expected].map(|value| self.binary(Binary::Or, guess, value, ""));
        let swap =
            self.add(Op::CmpXchg(partword.access.clone()), WORD.paired(), &[partword.address, expected, new], "");
        let old = self.add(Op::Extract(0), WORD, &[swap], "");
        let success = self.add(Op::Extract(1), Type::BOOL, &[swap], "");
        // A weak swap is allowed to fail for no reason.
        if access.weak {
            self.branch(None, &[end])
        } else {
            self.branch(Some(success), &[end, failure])
        }

        self.block = failure;
        let seen = self.binary(Binary::And, old, partword.others, "");
        let guessed_wrong = self.compare(Predicate::Ne, guess, seen);
        self.branch(Some(guessed_wrong), &[attempt, end]);
        self.close_loop(guess, seen);

        self.block = end;
        let old = self.extract(&partword, old);
        self.pair(old, success)
    }
}
