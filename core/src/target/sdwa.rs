//! The selectors of SDWA, which name a part of a register: the four bytes, the two words, and then the whole.

pub const WORD_0: i64 = 4;
pub const DWORD: i64 = 6;
