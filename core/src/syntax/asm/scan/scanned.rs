//! What the scan finds. Each statement is an *item*, and goes by its position among all of them.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::ir::{Diagnostic, Inst, Text};
use crate::syntax::asm::environment::Missing;
use crate::syntax::asm::expand::Construct;
use crate::syntax::asm::expression::{Address, Expression, Symbols};
use crate::syntax::asm::line::spell_symbol;
use crate::target::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    Assignment,
    Other,
}

/// A statement, as it is needed to write it out again.
pub struct Item {
    pub role: Role,
    pub text: Text,
    pub indent: usize,
    /// The byte of its line where it starts, if it is written there.
    pub start: Option<usize>,
    /// The lines that hold it, or that hold the use that it comes from.
    pub extent: Range<usize>,
}

pub struct Label {
    pub name: Text,
    /// Its position among the items. The name that a log's shader is given has that of the shader's first item.
    pub item: usize,
    pub is_written: bool,
    /// Its number in the input.
    pub line: u32,
    /// The position of the instruction that follows it in its section, or else the number of instructions.
    pub next: usize,
}

pub struct Code {
    pub inst: Arc<Inst>,
    /// Its position among the items.
    pub item: usize,
    /// The position of the next instruction in its section.
    pub follower: Option<usize>,
    pub address: Address,
    /// The address that a listing gives.
    pub listed: Option<u64>,
    /// Where a branch leads, unless that is a plain number.
    pub target: Option<Expression>,
    /// The GPU that it was read for, and what the last directive above it named.
    pub gpu: Gpu,
    pub declared: Option<Gpu>,
}

#[derive(Default)]
pub struct Scanned {
    pub item_count: usize,
    /// Kept only for [`Purpose::Rewrite`](super::Purpose::Rewrite).
    pub items: Vec<Item>,
    /// The text of those that may be fields of a descriptor or of the metadata.
    pub fields: Vec<Text>,
    pub code: Vec<Code>,
    /// In the order of [`Label::next`].
    pub labels: Vec<Label>,
    pub constructs: Vec<Construct>,
    /// Whether the text that a use gives depends on how many uses came before it.
    pub counts_uses: bool,
    /// As they stand at the end.
    pub symbols: Symbols,
    /// The address after the last instruction, if nothing follows it in its section.
    pub end: Option<Address>,
    /// The symbols that directives declare to be functions, and to be kernels.
    pub functions: FxHashSet<Text>,
    pub kernels: FxHashSet<Text>,
    /// The kernels whose descriptors switch `MEM_ORDERED` off.
    pub unordered: FxHashSet<Text>,
    /// Whether directives, or else operands, show 64 lanes.
    pub is_wave64: bool,
    /// Whether XNACK is on, if the target directive says.
    pub xnack: Option<bool>,
    /// The positions of the items that were not understood, and of those that the assembler refuses.
    pub gaps: Vec<usize>,
    pub errors: Vec<usize>,
    /// The position of the first item that a fault in the macro language may have changed.
    pub in_doubt_from: Option<usize>,
    /// The [weight](crate::syntax::density) that the text can take besides its statements.
    pub room: usize,
    pub diagnostics: Vec<Diagnostic>,
    pub missing: Vec<Missing>,
    /// What `mirx expand` prints, if that was asked for.
    pub expansion: String,
}

impl Scanned {
    /// Whether a directive says that the label starts a function.
    pub fn declares(&self, label: &str) -> bool {
        self.functions.contains(label) || self.kernels.contains(label)
    }
}

/// A line that says the same on its own. Metadata needs its indentation.
impl std::fmt::Display for Item {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.role {
            Role::Label => write!(out, "{}:", spell_symbol(&self.text)),
            Role::Assignment | Role::Other => write!(out, "{:indent$}{}", "", self.text, indent = self.indent),
        }
    }
}
