//! What is known about the hardware and about LLVM's description of it: GPUs and their features, registers, opcodes,
//! counters and the encodings of waits. The facts come from the tables in `core/tables`; see `docs/tables.md`.

mod class;
mod counter;
pub mod cpol;
mod delay_alu;
mod depctr;
pub mod export;
mod feature;
mod gpu;
mod hwreg;
pub mod inline;
mod mask;
mod mask_ops;
mod occupancy;
mod opcode;
mod operand;
mod packed;
mod predicates;
mod prop;
mod reg_set;
mod register;
mod schedule;
pub mod sdwa;
mod spelling;
mod sub_reg;
mod subtarget;
pub mod syntax;
#[cfg(test)]
mod tests;
mod vgpr_msb;
mod wait;

pub use class::RegClass;
pub use counter::Counter;
pub use delay_alu::{Delay, DelayField};
pub use depctr::DepCtr;
pub use feature::Feature;
pub use gpu::{Generation, Gpu, Isa};
pub use hwreg::Hwreg;
pub use mask::RegMask;
pub use opcode::{Opcode, op};
pub use operand::{OperandInfo, OperandType, Operands, Role};
pub use prop::Prop;
pub use register::{Bank, PhysReg};
pub use schedule::{Model, Timing, Variant};
pub use sub_reg::{LaneMask, SubReg};
pub use subtarget::{Os, Subtarget};
pub use syntax::{Families, Mnemonic};
pub use vgpr_msb::{ADDRESSABLE_VGPRS, MsbField};
pub use wait::{Wait, WaitField, WaitLayout};
