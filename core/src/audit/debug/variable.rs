//! The source variable or label that a debug instruction speaks of.

use crate::ir::{Inst, Metadata, Operand};
use crate::llvm_ir::Facts;
use crate::target::op;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Where it is declared.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The source line at which it takes this value, if that is known.
    pub assigned_at: Option<u32>,
}

/// What two values must share for one to override the other: the variable, its inlined copy, and the fragment.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity<'a> {
    variable: &'a Metadata,
    scope: Option<&'a Metadata>,
    inlined_at: Option<&'a str>,
    fragment: Option<&'a str>,
}

/// The variable or the label, and then the expression.
fn nodes(inst: &Inst) -> impl Iterator<Item = &Metadata> {
    inst.operands.iter().filter_map(|operand| if let Operand::Metadata(node) = operand { Some(&**node) } else { None })
}

impl Variable {
    pub fn of(ir: &Facts, inst: &Inst) -> Option<Self> {
        let node = nodes(inst).next()?;
        // A dump prints the name in place of the node.
        let printed = || ir.node(node)?.strip_prefix("!\"")?.strip_suffix('"');
        let line = |node| ir.field(node, "line")?.parse().ok().filter(|&line| line != 0);
        let file = ir.field_node(node, "file").and_then(|file| Some(ir.field(&file, "filename")?.to_owned()));
        Some(Self {
            name: ir.field(node, "name").or_else(printed)?.to_owned(),
            file,
            line: line(node),
            assigned_at: inst.debug_location.as_ref().and_then(line),
        })
    }

    /// `None` for a label.
    pub(super) fn identity<'a>(ir: &'a Facts, inst: &'a Inst) -> Option<Identity<'a>> {
        if inst.opcode == op::DBG_LABEL {
            return None;
        }
        let mut nodes = nodes(inst);
        let variable = nodes.next()?;
        let location = inst.debug_location.as_ref();
        let inlined_at = location.and_then(|location| ir.field(location, "inlinedAt"));
        // A dump gives only the name, so the location has to tell namesakes and inlined copies apart.
        let is_only_named = ir.node(variable).is_some_and(|node| node.starts_with("!\""));
        let scope = if is_only_named { location } else { None };
        let fragment =
            nodes.next().and_then(|expression| Some(ir.node(expression)?.split_once("DW_OP_LLVM_fragment")?.1));
        Some(Identity { variable, scope, inlined_at, fragment })
    }
}
