//! Refuses text that has far more lines than code of its size has.
//!
//! mirx takes at most 30 bytes of memory for each byte of input, beyond a fixed amount. A line costs much the same
//! however short it is, so each is weighed as the bytes of input that would pay for it. Compilers and people write
//! longer lines than that.

use super::paste::Line;
use crate::ir::{Diagnostic, Span};

/// The bytes by which the weight of a text may exceed its size. They stand for the fixed amount.
const ALLOWANCE: usize = 2_500_000;

/// The weight of a line that is not empty.
pub const LINE: usize = 10;

/// That weight where assembly is only expanded, which keeps nothing but its text.
pub const EXPANDED_LINE: usize = 6;

/// What an instruction or a label adds to its line, where those of the whole file are in memory at once.
pub const CODE: usize = 10;

/// What a branch of assembly adds, for the blocks that it makes.
pub const BRANCH: usize = 20;

/// What a function of assembly adds.
pub const FUNCTION: usize = 60;

/// How much more weight the text can take, if each of its lines that is not empty has this one.
pub fn room(lines: &[Line], weight: usize) -> Result<usize, Diagnostic> {
    let (mut bytes, mut filled) = (ALLOWANCE, 0);
    for line in lines.iter().filter(|line| !line.text.is_empty()) {
        bytes += line.text.len() + 1;
        filled += 1;
    }
    bytes.checked_sub(weight * filled).ok_or_else(too_dense)
}

pub fn too_dense() -> Diagnostic {
    let message = "this text has so many very short lines or functions that they would take too much memory; \
                   cut it down to the functions you need";
    Diagnostic::error(Span::default(), message)
}
