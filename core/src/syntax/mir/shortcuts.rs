//! Physical registers in the very spelling that llc prints, which are half of all MIR after register allocation.
//!
//! Each method takes whole operands or nothing. What it leaves, errors included, is for the general reader.

use super::cursor::Cursor;
use crate::ir::{LiveIn, Operand, RegFlags, RegOperand};
use crate::target::{LaneMask, PhysReg};

impl Cursor<'_> {
    /// A physical register before `=`.
    pub(super) fn plain_def(&mut self) -> Option<RegOperand> {
        let (def, rest) = register(self.bytes(), RegFlags::DEF)?;
        matches!(rest, [b',', ..] | [b' ', b'=', ..]).then(|| self.leave(rest))?;
        Some(def)
    }

    /// Physical registers and immediates of one digit, each with the comma after it.
    pub(super) fn plain_operands(&mut self, operands: &mut Vec<Operand>) {
        loop {
            let (operand, rest) = match self.bytes() {
                [digit @ b'0'..=b'9', rest @ ..] => (Operand::Imm((digit - b'0').into()), rest),
                text if let Some((reg, rest)) = register(text, RegFlags::empty()) => (Operand::Reg(reg), rest),
                _ => return,
            };
            match rest {
                [b',', b' ', rest @ ..] | rest @ ([] | [b' ', b':', b':', ..]) => self.leave(rest),
                _ => return,
            }
            operands.push(operand);
        }
    }

    /// `$vgpr0` or `$vgpr0_vgpr1:0x000000000000000F`, and the comma after it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn plain_live_in(&mut self) -> Option<LiveIn> {
        let (reg, mut rest) = PhysReg::leading(after(self.bytes(), b"$")?)?;
        let mut lanes = LaneMask::MAX;
        if let Some(mask) = after(rest, b":0x00000000") {
            let digits: &[u8; 8];
            (digits, rest) = mask.split_first_chunk()?;
            let digits = after(digits, b"0000").unwrap_or(digits);
            let add = |lanes: u64, &digit: &u8| Some(lanes << 4 | u64::from(char::from(digit).to_digit(16)?));
            lanes = digits.iter().try_fold(0, add)?;
        }
        self.leave(if rest.is_empty() { rest } else { after(rest, b", ")? });
        Some(LiveIn { reg, lanes })
    }

    fn leave(&mut self, rest: &[u8]) {
        self.at = self.line.text.len() - rest.len();
    }
}

/// `killed renamable $vgpr0`, and what follows it.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn register(mut text: &[u8], mut flags: RegFlags) -> Option<(RegOperand, &[u8])> {
    loop {
        let (flag, rest) = match text {
            [b'$', name @ ..] => return PhysReg::leading(name).map(|(reg, rest)| (RegOperand::new(reg, flags), rest)),
            [b'k', ..] => (RegFlags::KILLED, after(text, b"killed ")?),
            [b'r', ..] => (RegFlags::RENAMABLE, after(text, b"renamable ")?),
            [b'd', ..] => (RegFlags::DEAD, after(text, b"dead ")?),
            [b'u', ..] => (RegFlags::UNDEF, after(text, b"undef ")?),
            _ => match after(text, b"implicit")? {
                [b' ', rest @ ..] => (RegFlags::IMPLICIT, rest),
                rest => (RegFlags::IMPLICIT | RegFlags::DEF, after(rest, b"-def ")?),
            },
        };
        (flags, text) = (flags | flag, rest);
    }
}

/// As `strip_prefix`, but the length is part of the type, so that the comparison is a word or two and no call.
#[inline]
fn after<'t, const N: usize>(text: &'t [u8], prefix: &[u8; N]) -> Option<&'t [u8]> {
    text.split_first_chunk().and_then(|(start, rest)| (start == prefix).then_some(rest))
}
