//! Memory operands: what an instruction says, after `::`, about the memory that it touches.

use super::{FrameIndex, Metadata, Text};

/// An AMDGPU address space, by LLVM's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddressSpace(pub u32);

impl AddressSpace {
    pub const FLAT: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    /// GDS.
    pub const REGION: Self = Self(2);
    /// LDS.
    pub const LOCAL: Self = Self(3);
    pub const CONSTANT: Self = Self(4);
    /// Scratch.
    pub const PRIVATE: Self = Self(5);
    pub const CONSTANT_32BIT: Self = Self(6);
    pub const BUFFER_FAT_POINTER: Self = Self(7);
    pub const BUFFER_RESOURCE: Self = Self(8);
    pub const BUFFER_STRIDED_POINTER: Self = Self(9);
}

/// An atomic ordering. The values are those in the first operand of `ATOMIC_FENCE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ordering {
    Unordered = 1,
    Monotonic = 2,
    Acquire = 4,
    Release = 5,
    AcqRel = 6,
    SeqCst = 7,
}

impl Ordering {
    pub const ALL: [Self; 6] =
        [Self::Unordered, Self::Monotonic, Self::Acquire, Self::Release, Self::AcqRel, Self::SeqCst];

    pub fn name(self) -> &'static str {
        match self {
            Self::Unordered => "unordered",
            Self::Monotonic => "monotonic",
            Self::Acquire => "acquire",
            Self::Release => "release",
            Self::AcqRel => "acq_rel",
            Self::SeqCst => "seq_cst",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ordering| ordering.name() == name)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MemFlags: u16 {
        const VOLATILE = 1;
        const NON_TEMPORAL = 1 << 1;
        const DEREFERENCEABLE = 1 << 2;
        const INVARIANT = 1 << 3;
        const NO_CLOBBER = 1 << 4;
        const LAST_USE = 1 << 5;
        const COOPERATIVE = 1 << 6;
        const THREAD_PRIVATE = 1 << 7;
        const LOAD = 1 << 8;
        const STORE = 1 << 9;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum MemSize {
    /// `unknown-size`.
    #[default]
    Unknown,
    /// `(load 4)`, as written up to LLVM 12.
    Bytes(u64),
    /// `(load (s32))`: the type without its parentheses, and its size.
    Type { name: Text, bytes: u64 },
}

/// What a memory operand's address is derived from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pointer {
    /// `%ir.name`: a value of the function's IR, by its name as written after the dot.
    Value(Text),
    /// `@name`, without the `@`.
    Global(Text),
    /// An IR constant, without its backquotes: `ptr addrspace(1) poison`.
    Constant(Text),
    Frame(FrameIndex),
    /// Memory with no IR value, as written: `stack`, `got`, `constant-pool`, `custom "GWSResource"`.
    Pseudo(Text),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemOperand {
    pub flags: MemFlags,
    /// The name in `syncscope("...")`. `None` is the system scope.
    pub scope: Option<Text>,
    pub ordering: Option<Ordering>,
    /// The ordering of a compare-and-swap that fails.
    pub failure_ordering: Option<Ordering>,
    pub size: MemSize,
    pub pointer: Option<Pointer>,
    pub offset: i64,
    /// The alignment of `pointer`, before `offset` is added.
    pub base_align: u64,
    /// As written, or else that of `pointer`'s type.
    pub address_space: AddressSpace,
    /// Attached metadata, by its name without `!` (`tbaa`, `alias.scope`, `noalias`), in llc's order.
    pub metadata: Vec<(&'static str, Metadata)>,
}

impl MemOperand {
    pub fn is_load(&self) -> bool {
        self.flags.contains(MemFlags::LOAD)
    }

    pub fn is_store(&self) -> bool {
        self.flags.contains(MemFlags::STORE)
    }

    /// Volatile, or atomic with an ordering above `unordered`.
    pub fn is_ordered(&self) -> bool {
        self.flags.contains(MemFlags::VOLATILE) || self.ordering.is_some_and(|o| o != Ordering::Unordered)
    }

    pub fn bytes(&self) -> Option<u64> {
        match self.size {
            MemSize::Unknown => None,
            MemSize::Bytes(bytes) | MemSize::Type { bytes, .. } => Some(bytes),
        }
    }

    /// The alignment of the access itself.
    pub fn align(&self) -> u64 {
        let both = self.base_align.max(1) | self.offset.cast_unsigned();
        1 << both.trailing_zeros()
    }

    pub fn attached(&self, kind: &str) -> Option<&Metadata> {
        self.metadata.iter().find(|(name, _)| *name == kind).map(|(_, node)| node)
    }
}
