//! Physical registers in the very spelling that llc prints, which are half of all MIR after register allocation.
//!
//! Each method takes a whole operand or nothing. What it leaves, errors included, is for the general reader.

use super::cursor::Cursor;
use crate::ir::{LiveIn, RegFlags, RegOperand};
use crate::target::PhysReg;

impl Cursor<'_> {
    /// `killed renamable $vgpr0`, with nothing attached.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn plain_register(&mut self, mut flags: RegFlags) -> Option<RegOperand> {
        let mut rest = self.bytes();
        let name = loop {
            let (flag, after) = match rest {
                [b'$', name @ ..] => break name,
                [b'k', ..] => (RegFlags::KILLED, after(rest, b"killed ")?),
                [b'r', ..] => (RegFlags::RENAMABLE, after(rest, b"renamable ")?),
                [b'd', ..] => (RegFlags::DEAD, after(rest, b"dead ")?),
                [b'u', ..] => (RegFlags::UNDEF, after(rest, b"undef ")?),
                _ => match after(rest, b"implicit")? {
                    [b' ', rest @ ..] => (RegFlags::IMPLICIT, rest),
                    rest => (RegFlags::IMPLICIT | RegFlags::DEF, after(rest, b"-def ")?),
                },
            };
            (flags, rest) = (flags | flag, after);
        };
        let (reg, rest) = PhysReg::leading(name)?;
        matches!(rest, [] | [b',', ..] | [b' ', b'=', ..] | [b' ', b':', b':', ..]).then(|| {
            self.leave(rest);
            RegOperand::new(reg, flags)
        })
    }

    /// `$vgpr0` or `$vgpr0_vgpr1:0x000000000000000F`, and the comma after it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(super) fn plain_live_in(&mut self) -> Option<LiveIn> {
        let (reg, mut rest) = PhysReg::leading(after(self.bytes(), b"$")?)?;
        let mut lanes = None;
        if let Some(mask) = after(rest, b":0x00000000") {
            let digits: &[u8; 8];
            (digits, rest) = mask.split_first_chunk()?;
            let digits = after(digits, b"0000").unwrap_or(digits);
            let add = |lanes: u64, &digit: &u8| Some(lanes << 4 | u64::from(char::from(digit).to_digit(16)?));
            lanes = Some(digits.iter().try_fold(0, add)?);
        }
        self.leave(if rest.is_empty() { rest } else { after(rest, b", ")? });
        Some(LiveIn { reg, lanes })
    }

    /// The value of an operand of one digit, as most immediates are. The cursor stays before it.
    #[inline]
    pub(super) fn plain_digit(&self) -> Option<i64> {
        if let [digit @ b'0'..=b'9', b',', ..] = self.bytes() { Some((digit - b'0').into()) } else { None }
    }

    fn leave(&mut self, rest: &[u8]) {
        self.at = self.line.text.len() - rest.len();
    }
}

/// As `strip_prefix`, but the length is part of the type, so that the comparison is a word or two and no call.
#[inline]
fn after<'t, const N: usize>(text: &'t [u8], prefix: &[u8; N]) -> Option<&'t [u8]> {
    text.split_first_chunk().and_then(|(start, rest)| (start == prefix).then_some(rest))
}
