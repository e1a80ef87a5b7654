//! Types, values and operations: the vocabulary of the subset that mirx compiles.

use std::fmt;

use super::ValueId;
use crate::ir::{AddressSpace, Ordering, Text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Int(u32),
    Ptr(AddressSpace),
    /// What `cmpxchg` returns: the old value, and whether it was replaced.
    IntPair(u32),
    PtrPair(AddressSpace),
    /// An integer with a bit for each lane of the wave.
    Mask(u32),
    /// What `llvm.amdgcn.if` returns: whether any lane enters, and the lanes that wait.
    MaskPair(u32),
}

impl Type {
    pub const BOOL: Self = Self::Int(1);

    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Mask(bits) => bits,
            Self::Ptr(AddressSpace::LOCAL | AddressSpace::PRIVATE) => 32,
            Self::Ptr(_) => 64,
            _ => 0,
        }
    }

    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    pub fn space(self) -> Option<AddressSpace> {
        if let Self::Ptr(space) = self { Some(space) } else { None }
    }

    pub fn paired(self) -> Self {
        self.space().map_or(Self::IntPair(self.bits()), Self::PtrPair)
    }

    /// The fields of a pair, or else the type itself.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        let parts = match self {
            Self::IntPair(bits) => [Self::Int(bits), Self::BOOL],
            Self::PtrPair(space) => [Self::Ptr(space), Self::BOOL],
            Self::MaskPair(bits) => [Self::BOOL, Self::Mask(bits)],
            _ => [self, Self::Void],
        };
        parts.into_iter().filter(|&part| part != Self::Void)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Void => out.write_str("void"),
            Self::Int(bits) | Self::Mask(bits) => write!(out, "i{bits}"),
            Self::Ptr(AddressSpace::FLAT) => out.write_str("ptr"),
            Self::Ptr(space) => write!(out, "ptr addrspace({})", space.0),
            _ => write!(out, "{{ {} }}", self.parts().map(|part| part.to_string()).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// The number whose low `bits` bits are set.
pub fn ones(bits: u32) -> u64 {
    u64::MAX.checked_shr(64 - bits).unwrap_or(0)
}

/// The low `bits` bits of `value`, read as a signed number.
pub fn signed(value: u64, bits: u32) -> i64 {
    value.wrapping_shl(64 - bits).cast_signed().wrapping_shr(64 - bits)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An argument, or the result of an instruction.
    Of(ValueId),
    /// With the bits above its type's cleared. `null` is 0.
    Const(Type, u64),
    Undef(Type),
    Poison(Type),
}

impl Value {
    pub const TRUE: Self = Self::Const(Type::BOOL, 1);
    pub const FALSE: Self = Self::Const(Type::BOOL, 0);

    pub fn int(ty: Type, value: u64) -> Self {
        Self::Const(ty, value & ones(ty.bits()))
    }

    pub fn id(self) -> Option<ValueId> {
        if let Self::Of(id) = self { Some(id) } else { None }
    }

    pub fn constant(self) -> Option<u64> {
        if let Self::Const(_, value) = self { Some(value) } else { None }
    }
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident $word:literal)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn name(self) -> &'static str {
                [$($word),*][self as usize]
            }

            pub fn named(word: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|known| known.name() == word)
            }
        }
    )*};
}

keywords! {
    Binary {
        Add "add" Sub "sub" Mul "mul" UDiv "udiv" SDiv "sdiv" URem "urem" SRem "srem"
        Shl "shl" LShr "lshr" AShr "ashr" And "and" Or "or" Xor "xor"
    }
    /// Each is next to its negation.
    Predicate { Eq "eq" Ne "ne" Ult "ult" Uge "uge" Ugt "ugt" Ule "ule" Slt "slt" Sge "sge" Sgt "sgt" Sle "sle" }
    Cast {
        Trunc "trunc" ZExt "zext" SExt "sext" PtrToInt "ptrtoint" IntToPtr "inttoptr" Bit "bitcast"
        AddressSpace "addrspacecast"
    }
    /// What an `atomicrmw` does.
    Update {
        Xchg "xchg" Add "add" Sub "sub" And "and" Nand "nand" Or "or" Xor "xor" Max "max" Min "min" UMax "umax"
        UMin "umin" IncWrap "uinc_wrap" DecWrap "udec_wrap" SubCond "usub_cond" SubSat "usub_sat"
    }
}

impl Binary {
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// The right operand that leaves the left one as it is.
    pub fn identity(self, bits: u32) -> Option<u64> {
        match self {
            Self::Mul | Self::UDiv | Self::SDiv => Some(1),
            Self::And => Some(ones(bits)),
            Self::URem | Self::SRem => None,
            _ => Some(0),
        }
    }

    /// The operand that is also the result, whatever the other one is.
    pub fn absorbing(self, bits: u32) -> Option<u64> {
        match self {
            Self::Mul | Self::And => Some(0),
            Self::Or => Some(ones(bits)),
            _ => None,
        }
    }

    /// Where LLVM leaves the result undefined, it is 0.
    pub fn apply(self, bits: u32, a: u64, b: u64) -> u64 {
        let (sa, sb) = (signed(a, bits), signed(b, bits));
        let result = match self {
            _ if self.is_shift() && b >= bits.into() => 0,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.checked_div(b).unwrap_or(0),
            Self::URem => a.checked_rem(b).unwrap_or(0),
            Self::SDiv => sa.checked_div(sb).unwrap_or(0).cast_unsigned(),
            Self::SRem => sa.checked_rem(sb).unwrap_or(0).cast_unsigned(),
            Self::Shl => a << b,
            Self::LShr => a >> b,
            Self::AShr => (sa >> b).cast_unsigned(),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        };
        result & ones(bits)
    }
}

impl Predicate {
    pub fn negated(self) -> Self {
        use Predicate::*;
        [Ne, Eq, Uge, Ult, Ule, Ugt, Sge, Slt, Sle, Sgt][self as usize]
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        [Eq, Ne, Ugt, Ule, Ult, Uge, Sgt, Sle, Slt, Sge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self as u8 >= Self::Slt as u8
    }

    pub fn holds(self, bits: u32, a: u64, b: u64) -> bool {
        let order = if self.is_signed() { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
        match self {
            Self::Eq => order.is_eq(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            _ => !self.negated().holds(bits, a, b),
        }
    }
}

/// The intrinsics that the compiler's own stages call. Input may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    PtrMask,
    IsPrivate,
    If,
    Else,
    IfBreak,
    Loop,
    EndCf,
}

/// How an instruction touches memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub ordering: Option<Ordering>,
    /// The ordering of a `cmpxchg` that fails.
    pub failure: Option<Ordering>,
    /// `None` is the system scope.
    pub scope: Option<Text>,
    pub align: u64,
    pub volatile: bool,
    pub weak: bool,
}

impl Access {
    pub fn plain(align: u64) -> Self {
        Self { align, ..Self::default() }
    }

    pub fn is_plain(&self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

/// The address arithmetic of a `getelementptr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Indexing {
    /// The element type, as written.
    pub element: Text,
    /// Bytes for each unit of each index. An index into a structure has 0, and its field is in `offset`.
    pub scales: Vec<u64>,
    pub offset: u64,
}

/// The attributes of a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    /// As written.
    pub text: Text,
    /// How a narrow value fills its register: [`Cast::ZExt`] or [`Cast::SExt`].
    pub extension: Option<Cast>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// Without the `@`.
    pub callee: Text,
    /// Whether the callee is sure to be in this code object, so that its address needs no look-up.
    pub is_local: bool,
    pub is_tail: bool,
    /// From `call` or `tail` to the result's type, and what follows the arguments, as written.
    pub prefix: Text,
    pub suffix: Text,
    pub arguments: Vec<Attributes>,
    /// The length and element size of a vector result. Nothing may use it, so the call's own type is `void`.
    pub vector: Option<(u32, u32)>,
}

/// Operands are in the order in which they are written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Argument(Attributes),
    Binary(Binary),
    Compare(Predicate),
    Cast(Cast),
    Freeze,
    Select,
    Gep(Box<Indexing>),
    Phi,
    Extract(usize),
    Insert(usize),
    Load(Access),
    Store(Access),
    Fence(Access),
    Rmw(Update, Access),
    CmpXchg(Access),
    Call(Box<Call>),
    Intrinsic(Intrinsic),
    /// With a condition, the first block is taken if it holds.
    Branch,
    /// The first operand picks the block that goes with an equal operand, or else the first block.
    Switch,
    Return,
    Unreachable,
}

impl Op {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load(it) | Self::Store(it) | Self::Fence(it) | Self::Rmw(_, it) | Self::CmpXchg(it) => Some(it),
            _ => None,
        }
    }

    /// Which operand is the address, if it has one.
    pub fn address(&self) -> Option<usize> {
        match self {
            Self::Store(_) => Some(1),
            Self::Load(_) | Self::Rmw(..) | Self::CmpXchg(_) => Some(0),
            _ => None,
        }
    }

    pub fn ends_block(&self) -> bool {
        matches!(self, Self::Branch | Self::Switch | Self::Return | Self::Unreachable)
    }

    /// Whether its result depends on its operands alone, and it does nothing else.
    pub fn is_pure(&self) -> bool {
        match self {
            Self::Intrinsic(intrinsic) => matches!(intrinsic, Intrinsic::PtrMask | Intrinsic::IsPrivate),
            Self::Argument(_) | Self::Phi | Self::Call(_) => false,
            _ => self.access().is_none() && !self.ends_block(),
        }
    }

    /// Whether it matters even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Load(access) => access.volatile || access.ordering.is_some_and(|it| it != Ordering::Unordered),
            _ => !self.is_pure() && *self != Self::Phi,
        }
    }
}
