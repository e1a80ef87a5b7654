//! The bits of the cache policy operand (`Role::Cpol`), as in LLVM's `CPol`.

pub const GLC: i64 = 1;
pub const SLC: i64 = 2;
pub const DLC: i64 = 4;

// gfx94x has other names for the bits.
pub const SC0: i64 = GLC;
pub const NT: i64 = SLC;
pub const SC1: i64 = 16;

// gfx12 has two fields: a temporal hint (here non-temporal, or last use) and a scope.
pub const TH: i64 = 7;
pub const TH_NT: i64 = 1;
pub const TH_LU: i64 = 3;
pub const SCOPE: i64 = 3 << 3;
pub const SCOPE_SE: i64 = 1 << 3;
pub const SCOPE_DEV: i64 = 2 << 3;
pub const SCOPE_SYS: i64 = 3 << 3;
