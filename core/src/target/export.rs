//! The targets of an export (`Role::Tgt`), as in LLVM's `Exp::Target`.

pub const MRT0: i64 = 0;
pub const MRTZ: i64 = 8;
pub const NULL: i64 = 9;
pub const POS0: i64 = 12;
pub const POS_LAST: i64 = 16;
pub const PRIM: i64 = 20;
pub const DUAL_SRC_BLEND0: i64 = 21;
pub const DUAL_SRC_BLEND1: i64 = 22;
pub const PARAM0: i64 = 32;
pub const PARAM31: i64 = 63;
