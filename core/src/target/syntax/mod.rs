//! The syntax of assembly, as LLVM's assembler has it.
//!
//! A [`Mnemonic`] has several [`Form`]s, which the assembler tries in order. A form is a row of [`Slot`]s, one for each
//! operand or modifier in the text, and leads to the opcode that MIR has for the instruction. Which forms exist, and
//! which registers and constants a slot takes, depends on the [`Dialect`].

mod class;
mod dialect;
mod families;
mod form;
mod mnemonic;
mod names;
mod slot;

pub use class::{Class, Kind};
pub use dialect::{Dialect, Dialects};
pub use families::Families;
pub use form::{Ending, Form, Trait};
pub use mnemonic::{Mnemonic, Vocabulary};
pub use names::Group;
pub use slot::{Element, Elements, Format, Named, Slot, Takes, Wrappers};
