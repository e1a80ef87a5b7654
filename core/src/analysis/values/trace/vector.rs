//! The effects of vector instructions.
//!
//! One operation has many opcodes: for each encoding, for halves of registers, and for each pairing in `v_dual_*`. The
//! tables do not relate them, so they go by the mnemonic that the ISA gives them all, and become the plain 32-bit form.

use super::builder::Builder;
use super::effect::{Cause, Effect, Exact, Place, Wide, ZERO};
use crate::analysis::values::action::{Formula, Slot, Source};
use crate::analysis::values::lower::{ALL_ONES, source_operands};
use crate::analysis::values::number::Arithmetic::*;
use crate::analysis::values::number::{Order, low_bits};
use crate::ir::Operand;
use crate::target::{Generation, Opcode, Role, op, sdwa};

/// The modifiers that repeat which half a 16-bit register is.
const OP_SEL: i64 = 0b1100;
const SIGN: Source = Source::Constant(1 << 31);

/// `V_ADD_U32` of `V_ADD_U32_e64`.
fn mnemonic(name: &str) -> &str {
    name.find(|c: char| c.is_ascii_lowercase()).map_or(name, |at| name[..at].trim_end_matches('_'))
}

impl Builder<'_> {
    pub fn vector(&mut self) -> Option<()> {
        let (inst, name) = (self.inst, self.inst.opcode.name());
        if let Some(pair) = name.strip_prefix("V_DUAL_") {
            return self.dual(pair);
        }
        let name = mnemonic(name.strip_prefix("V_")?);
        if name.starts_with("CMP") {
            return self.compare(name);
        }
        let to = self.place(inst.operands.first()?)?;
        let sources = self.sources()?;
        let is_half = name.ends_with("16");
        let value = match inst.opcode {
            op::V_READLANE_B32 | op::V_WRITELANE_B32 => {
                let (to, [value, lane, _]) = (to.slot, sources);
                let reads = inst.opcode == op::V_READLANE_B32;
                self.effects.push(if reads {
                    Effect::ReadLane { to, of: value, lane }
                } else {
                    Effect::WriteLane { to, value, lane }
                });
                return Some(());
            }
            _ if to.bits == 64 => self.wide_operation(name)?,
            _ if is_half => [self.half_operation(name, sources)?, ZERO],
            _ => [self.operation(name, sources, inst.operand(Role::Src2))?, ZERO],
        };
        if is_half {
            // Up to gfx9 most clear the upper half. Later, only a 16-bit register says what becomes of it.
            let clears = self.subtarget.generation() <= Generation::Gfx9 && name != "MAD_U16";
            let rest = if clears { ZERO } else { Source::Unknown };
            self.set_half(to, value[0], if to.bits == 16 { Source::Slot(to.slot) } else { rest });
        } else {
            self.set_wide(to, value);
        }
        self.carry_out(name);
        Some(())
    }

    /// What the operation is given, unless a modifier has a part in that or in its result.
    fn sources(&mut self) -> Option<[Source; 3]> {
        let inst = self.inst;
        let names_halves = inst.regs().any(|operand| Place::of(operand, self.function).is_some_and(|it| it.bits == 16));
        let ignored = if names_halves { OP_SEL } else { 0 };
        let is_set = |role, ignored: i64| inst.imm(role).is_some_and(|bits| bits & !ignored != 0);
        let modifiers = [Role::Src0Modifiers, Role::Src1Modifiers, Role::Src2Modifiers];
        if modifiers.into_iter().any(|role| is_set(role, ignored))
            || is_set(Role::Clamp, 0)
            || (!names_halves && is_set(Role::OpSel, 0))
            || inst.imm(Role::DstSel).is_some_and(|part| part != sdwa::DWORD)
            || inst.operand(Role::DppCtrl).or(inst.operand(Role::Dpp8)).is_some()
        {
            return None;
        }
        let mut sources = source_operands(inst).map(|operand| operand.map_or(Source::Unknown, |it| self.half(it)));
        for (source, role) in sources.iter_mut().zip([Role::Src0Sel, Role::Src1Sel]) {
            let (index, bits) = match inst.imm(role) {
                Some(byte @ 0..sdwa::WORD_0) => (byte, 8),
                Some(word @ sdwa::WORD_0..sdwa::DWORD) => (word - sdwa::WORD_0, 16),
                _ => continue,
            };
            let shifted = self.apply(ShiftRight, *source, Source::Constant(index as u32 * bits));
            *source = self.apply(And, shifted, Source::Constant(low_bits(bits)));
        }
        Some(sources)
    }

    /// Both halves read before either writes.
    fn dual(&mut self, pair: &str) -> Option<()> {
        use Role::*;
        let (inst, (x, y)) = (self.inst, pair.split_once("_X_")?);
        let halves = [
            (x, VdstX, [Src0X, Vsrc1X, Vsrc2X], [Src0XModifiers, Vsrc1XModifiers]),
            (y, VdstY, [Src0Y, Vsrc1Y, Vsrc2Y], [Src0YModifiers, Vsrc1YModifiers]),
        ];
        let results = halves.map(|(name, result, roles, modifiers)| {
            let to = self.place(inst.operand(result)?).filter(|to| to.bits == 32)?;
            let sources = roles.map(|role| inst.operand(role).map_or(Source::Unknown, |it| self.source(it)));
            if modifiers.into_iter().any(|role| inst.imm(role).unwrap_or(0) != 0) {
                return None;
            }
            Some((to.slot, self.operation(mnemonic(name), sources, inst.operand(roles[2]))?))
        });
        for (to, value) in results.into_iter().flatten() {
            self.set(to, Formula::Copy(value));
        }
        Some(())
    }

    /// Each lane's bit of a mask, which is `vcc` unless it is named, as all ones or 0.
    fn spread(&mut self, mask: Option<&Operand>) -> Source {
        let (mask, to) = (mask.map_or(Source::Slot(Slot::VCC), |mask| self.mask(mask)), self.spare());
        self.effects.push(Effect::Spread { to, mask });
        Source::Slot(to)
    }

    /// Works out a 32-bit result in a temporary.
    fn operation(&mut self, name: &str, sources: [Source; 3], third: Option<&Operand>) -> Option<Source> {
        let [a, b, c] = sources;
        let exact = |this: &mut Self, function: Exact, sources: &[Source]| {
            Some(this.exact(function, &sources.iter().map(|&source| [source, ZERO]).collect::<Vec<_>>())[0])
        };
        let formula = match name {
            "CNDMASK_B32" | "BFI_B32" => {
                let [bits, set, clear] = if name == "BFI_B32" { sources } else { [self.spread(third), b, a] };
                let others = self.apply(Xor, bits, ALL_ONES);
                Formula::Apply(Or, self.apply(And, bits, set), self.apply(And, others, clear))
            }
            "ADD_CO_U32" | "ADDC_U32" | "SUB_CO_U32" | "SUBB_U32" | "SUBREV_CO_U32" | "SUBBREV_U32" => {
                let carry = if name.contains("_CO_") { ZERO } else { self.spread(third) };
                let [a, b] = if name.contains("REV") { [b, a] } else { [a, b] };
                let add: Exact = |a, b, carry| a + b + carry % 2;
                let subtract: Exact = |a, b, borrow| a.wrapping_sub(b + borrow % 2);
                return exact(self, if name.starts_with("ADD") { add } else { subtract }, &[a, b, carry]);
            }
            "MBCNT_LO_U32_B32" | "MBCNT_HI_U32_B32" => {
                let below = self.spare();
                let below = self.set(below, Formula::LanesBelow { is_upper: name.contains("HI") });
                let count: Exact = |mask, below, more| u64::from((mask & !(u64::MAX << below)).count_ones()) + more;
                return exact(self, count, &[a, below, b]);
            }
            "MAD_U32" => Formula::Apply(Add, self.apply(Multiply, a, b), c),
            "NOT_B32" => Formula::Apply(Xor, a, ALL_ONES),
            "BFREV_B32" => return exact(self, |a, _, _| a.reverse_bits() >> 32, &[a]),
            "BCNT_U32_B32" => return exact(self, |a, more, _| u64::from(a.count_ones()) + more, &[a, b]),
            "ALIGNBIT_B32" => return exact(self, |a, b, by| (a << 32 | b) >> (by % 32), &[a, b, c]),
            "MUL_HI_U32" => return exact(self, |a, b, _| (a * b) >> 32, &[a, b]),
            "MUL_HI_U32_U24" => return exact(self, |a, b, _| ((a & 0xff_ffff) * (b & 0xff_ffff)) >> 32, &[a, b]),
            "MUL_I32_I24" | "MAD_I32_I24" => {
                let [a, b] = [a, b].map(|source| self.extend(source, 24, true));
                Formula::Apply(Add, self.apply(Multiply, a, b), if name.starts_with("MAD") { c } else { ZERO })
            }
            "MIN_I32" | "MAX_I32" => {
                let [a, b] = [a, b].map(|source| self.apply(Xor, source, SIGN));
                Formula::Apply(Xor, self.apply(if name == "MIN_I32" { Min } else { Max }, a, b), SIGN)
            }
            _ => {
                let opcode = Opcode::named(&format!("V_{name}_e64")).unwrap_or(self.inst.opcode);
                let to = self.spare();
                self.shared(opcode, sources, &|lowering| {
                    let formula = lowering.vector_formula()?;
                    lowering.set(to, false, formula);
                    Some(())
                })?;
                return Some(Source::Slot(to));
            }
        };
        let to = self.spare();
        Some(self.set(to, formula))
    }

    fn extend(&mut self, source: Source, bits: u32, is_signed: bool) -> Source {
        if !is_signed {
            return self.apply(And, source, Source::Constant(low_bits(bits)));
        }
        let (field, sign) = (self.extend(source, bits, false), Source::Constant(1 << (bits - 1)));
        let biased = self.apply(Xor, field, sign);
        self.apply(Subtract, biased, sign)
    }

    /// Only the lower 16 bits of the result count.
    fn half_operation(&mut self, name: &str, sources: [Source; 3]) -> Option<Source> {
        let (whole, is_shift) = match name {
            "ADD_U16" | "ADD_NC_U16" => ("ADD_U32", false),
            "SUB_U16" | "SUB_NC_U16" => ("SUB_U32", false),
            "SUBREV_U16" => ("SUBREV_U32", false),
            "MUL_LO_U16" => ("MUL_LO_U32", false),
            "MAD_U16" => ("MAD_U32_U24", false),
            "MOV_B16" => ("MOV_B32", false),
            "AND_B16" => ("AND_B32", false),
            "OR_B16" => ("OR_B32", false),
            "XOR_B16" => ("XOR_B32", false),
            "LSHLREV_B16" => ("LSHLREV_B32", true),
            "LSHRREV_B16" => ("LSHRREV_B32", true),
            _ => return None,
        };
        let mut sources = sources.map(|source| self.extend(source, 16, false));
        if is_shift {
            sources[0] = self.extend(sources[0], 4, false);
        }
        self.operation(whole, sources, None)
    }

    fn wide_sources(&self) -> [Wide; 3] {
        source_operands(self.inst).map(|operand| operand.map_or([Source::Unknown; 2], |operand| self.wide(operand)))
    }

    fn wide_operation(&mut self, name: &str) -> Option<Wide> {
        let [a, b, c] = self.wide_sources();
        let [low_a, low_b] = [a, b].map(|[lower, _]| [lower, ZERO]);
        Some(match name {
            "MAD_U64_U32" | "MAD_NC_U64_U32" => {
                // Compilers leave the upper half of the addend undefined where they want only the lower of the sum.
                let product = self.apply(Multiply, a[0], b[0]);
                [self.apply(Add, product, c[0]), self.exact(|a, b, c| c.wrapping_add(a * b), &[low_a, low_b, c])[1]]
            }
            "LSHL_ADD_U64" => self.exact(|a, by, c| c.wrapping_add(a << (by % 8)), &[a, low_b, c]),
            "LSHLREV_B64" => self.exact(|by, b, _| b << (by % 64), &[low_a, b]),
            "LSHRREV_B64" => self.exact(|by, b, _| b >> (by % 64), &[low_a, b]),
            "ADD_U64" => self.exact(|a, b, _| a.wrapping_add(b), &[a, b]),
            "ADD_U64_PSEUDO" => {
                let [_, a, b, ..] = &self.inst.operands[..] else { return None };
                self.exact(|a, b, _| a.wrapping_add(b), &[self.wide(a), self.wide(b)])
            }
            _ => return None,
        })
    }

    /// A carry or a borrow is the lowest bit above the result that was last worked out.
    fn carry_out(&mut self, name: &str) {
        let sum =
            self.effects.iter().rev().find_map(|it| if let Effect::Exact(to, ..) = it { Some(*to) } else { None });
        let carries = name.contains("_CO_") || name.starts_with("ADDC") || name.starts_with("SUBB");
        if carries && let Some(sum) = sum {
            let of = self.extend(Source::Slot(sum.next()), 1, false);
            self.gather(of, Cause::Carry);
        }
    }

    /// Sets each mask among the results, `exec` last.
    fn gather(&mut self, of: Source, cause: Cause) {
        let results = self.inst.defs().filter_map(|def| Place::of(def, self.function));
        let scalar = results.map(|to| to.slot).filter(|to| !to.is_vector());
        let (exec, mut masks): (Vec<Slot>, Vec<Slot>) = scalar.partition(|&to| to == Slot::EXEC);
        masks.extend(exec);
        masks.dedup();
        self.effects.extend(masks.into_iter().map(|to| Effect::Gather { to, of, cause }));
    }

    fn compare(&mut self, name: &str) -> Option<()> {
        let holds = self.relation(name).unwrap_or(Source::Unknown);
        let is_vector =
            |operand: &Operand| self.place(operand).is_none_or(|it| it.slot.is_vector()) && operand.imm().is_none();
        let differs = source_operands(self.inst).into_iter().flatten().any(is_vector);
        self.gather(holds, if differs { Cause::Compare } else { Cause::Uniform });
        Some(())
    }

    /// 1 where a compare of integers, such as `CMPX_LT_U32`, holds, and 0 elsewhere.
    fn relation(&mut self, name: &str) -> Option<Source> {
        let (relation, kind) = name.split_once('_')?.1.split_once('_')?;
        let (less, equal, greater) = (Order::LESS, Order::EQUAL, Order::GREATER);
        let order = match relation {
            "F" => return Some(ZERO),
            "T" | "TRU" => return Some(Source::Constant(1)),
            "LT" => less,
            "LE" => less | equal,
            "EQ" => equal,
            "NE" => less | greater,
            "GE" => greater | equal,
            "GT" => greater,
            _ => return None,
        };
        let (is_signed, [a, b, _]) = (kind.starts_with('I'), self.sources()?);
        let mut sources = match kind {
            "U16" | "I16" => [a, b].map(|source| [ZERO, self.extend(source, 16, is_signed)]),
            "U32" | "I32" => [[ZERO, a], [ZERO, b]],
            "U64" | "I64" => [self.wide_sources()[0], self.wide_sources()[1]],
            _ => return None,
        };
        if is_signed {
            // With their signs flipped, signed numbers are in the order of unsigned ones.
            sources = sources.map(|[lower, upper]| [lower, self.apply(Xor, upper, SIGN)]);
        }
        let holds: Exact = |a, b, order| order >> (a.cmp(&b) as i8 + 1) & 1;
        Some(self.exact(holds, &[sources[0], sources[1], [Source::Constant(order.bits().into()), ZERO]])[0])
    }
}
