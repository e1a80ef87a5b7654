//! The operands of an instruction.

use super::{BlockId, Text};
use crate::target::{PhysReg, SubReg};

/// A virtual register, numbered as llc numbers it: by first mention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VirtReg(pub u32);

impl VirtReg {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    /// `$noreg`.
    None,
    Phys(PhysReg),
    Virt(VirtReg),
}

impl Reg {
    pub fn phys(self) -> Option<PhysReg> {
        if let Self::Phys(reg) = self { Some(reg) } else { None }
    }

    pub fn virt(self) -> Option<VirtReg> {
        if let Self::Virt(reg) = self { Some(reg) } else { None }
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Phys(reg)
    }
}

impl From<VirtReg> for Reg {
    fn from(reg: VirtReg) -> Self {
        Self::Virt(reg)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const DEAD = 1 << 2;
        const KILLED = 1 << 3;
        /// On a use: the value does not matter. On a sub-register's definition: the other lanes do not.
        const UNDEF = 1 << 4;
        /// The value comes from earlier in the same bundle.
        const INTERNAL = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const RENAMABLE = 1 << 7;
        /// `debug-use`, which old releases print on the operands of `DBG_VALUE`.
        const DEBUG_USE = 1 << 8;
        /// The flags that only describe liveness.
        const LIVENESS = Self::DEAD.bits() | Self::KILLED.bits() | Self::UNDEF.bits();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub: Option<SubReg>,
    pub flags: RegFlags,
    /// A written `(tied-def N)`. [`Inst::tied_def`](super::Inst::tied_def) also knows the ties of the opcode.
    pub tied: Option<u16>,
}

impl RegOperand {
    pub fn new(reg: impl Into<Reg>, flags: RegFlags) -> Self {
        Self { reg: reg.into(), sub: None, flags, tied: None }
    }

    pub fn is_def(&self) -> bool {
        self.flags.contains(RegFlags::DEF)
    }

    pub fn is_use(&self) -> bool {
        !self.is_def()
    }

    pub fn is_implicit(&self) -> bool {
        self.flags.contains(RegFlags::IMPLICIT)
    }

    pub fn is_undef(&self) -> bool {
        self.flags.contains(RegFlags::UNDEF)
    }

    pub fn is_dead(&self) -> bool {
        self.flags.contains(RegFlags::DEAD)
    }

    /// Whether the register's earlier value matters: writing a sub-register keeps, so reads, the rest.
    pub fn reads(&self) -> bool {
        !self.flags.intersects(RegFlags::UNDEF | RegFlags::INTERNAL) && (self.is_use() || self.sub.is_some())
    }
}

/// A metadata node: `!12`, or one written in place such as `!DIExpression()`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Numbered(u32),
    /// With its `!`.
    Inline(Text),
}

/// `%stack.N` or `%fixed-stack.N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameIndex {
    pub fixed: bool,
    pub id: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Block(BlockId),
    Frame(FrameIndex),
    /// The registers that a call preserves, by name (`csr_amdgpu`) or as `CustomRegMask(...)`.
    RegMask(Text),
    /// Boxed, since it alone would make every operand half as large again.
    Metadata(Box<Metadata>),
    /// A global as written, with any target flags and offset: `target-flags(amdgpu-rel32-lo) @f + 4`.
    Global(Text),
    /// `&name` or `&"..."`, unescaped. The text of inline asm is one.
    Symbol(Text),
    /// An immediate written with names, such as `.Lgkmcnt_0`. Those of waits become [`Operand::Imm`] once the
    /// GPU is known.
    Mnemonic(Text),
    /// Anything that no pass looks into, as written.
    Other(Text),
}

impl Operand {
    pub fn def(reg: impl Into<Reg>) -> Self {
        Self::Reg(RegOperand::new(reg, RegFlags::DEF))
    }

    pub fn read(reg: impl Into<Reg>) -> Self {
        Self::Reg(RegOperand::new(reg, RegFlags::empty()))
    }

    pub fn reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn reg_mut(&mut self) -> Option<&mut RegOperand> {
        if let Self::Reg(reg) = self { Some(reg) } else { None }
    }

    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(value) = self { Some(*value) } else { None }
    }

    pub fn block(&self) -> Option<BlockId> {
        if let Self::Block(block) = self { Some(*block) } else { None }
    }

    pub fn is_implicit(&self) -> bool {
        self.reg().is_some_and(RegOperand::is_implicit)
    }
}
