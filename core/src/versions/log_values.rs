//! The debug values that the passes of a log harmed. The dumps are read, and the rows say which instruction is which.

use rustc_hash::FxHashMap;

use super::listing::Listing;
use crate::audit::debug::{DebugValues, Harm, Version, harms_across};
use crate::explain::{backquoted, text};
use crate::findings::debug_values::{Made, harmed};
use crate::ir::{Diagnostic, Function, InstId, Reg, Span};
use crate::records::{RowKey, Text};
use crate::syntax::Source;
use crate::target::{PhysReg, Subtarget};

/// One debug value that one pass harmed.
pub struct Harmed {
    pub stage: usize,
    pub key: RowKey,
    /// A sentence without its stop, which names rows.
    pub words: Text,
    pub diagnostic: Diagnostic,
}

/// One dump, as it was read.
pub struct Dumped {
    source: Source,
    values: DebugValues,
    keys: FxHashMap<InstId, RowKey>,
    ids: FxHashMap<RowKey, InstId>,
}

impl Dumped {
    /// `None` unless all of it was read: a line that is skipped may be a definition.
    pub fn new(source: Source, listing: &Listing) -> Option<Self> {
        let function = source.functions.first().filter(|function| !function.has_gap)?;
        let at_line = |key| Some((listing.line(key)?.line?, key));
        let by_line: FxHashMap<_, _> = listing.entries().iter().filter_map(|entry| at_line(entry.key)).collect();
        let keys: FxHashMap<_, _> =
            function.all_insts().filter_map(|id| Some((id, *by_line.get(&function[id].line)?))).collect();
        let ids = keys.iter().map(|(&id, &key)| (key, id)).collect();
        Some(Self { values: DebugValues::new(function), source, keys, ids })
    }

    fn function(&self) -> &Function {
        &self.source.functions[0]
    }

    fn version(&self) -> Version<'_> {
        Version { function: self.function(), values: &self.values }
    }

    fn counterpart(&self, id: InstId, other: &Self) -> Option<InstId> {
        other.ids.get(self.keys.get(&id)?).copied()
    }

    /// The registers that a debug value names, by the names that the dump gives them.
    fn registers(&self, id: InstId) -> impl Iterator<Item = (Option<&str>, Option<PhysReg>)> {
        let name = |reg: Reg| (reg.virt().and_then(|reg| self.function()[reg].name.as_deref()), reg.phys());
        self.function()[id].regs().map(move |operand| name(operand.reg))
    }
}

/// What the pass of one stage did to the debug values.
pub fn harms(stage: usize, pass: &str, [before, after]: [&Dumped; 2], subtarget: &Subtarget) -> Vec<Harmed> {
    let (earlier, later) = (|id| after.counterpart(id, before), |id| before.counterpart(id, after));
    let made = Made { function: after.function(), ir: &after.source.ir, subtarget };
    let record = |(id, harm): (InstId, Harm)| {
        // A pass that gives the value another register has looked after it, and the text does not show how.
        let keeps_registers = before.registers(earlier(id)?).eq(after.registers(id));
        if !keeps_registers && !matches!(harm, Harm::NoDefinition(_) | Harm::Swapped(_)) {
            return None;
        }
        let owner = if let Harm::LostDefinition(..) = harm { before } else { after };
        let at_line = harmed(pass, made, id, harm, &|other| text!["line ", owner.function()[other].line]);
        Some(Harmed {
            stage,
            key: *after.keys.get(&id)?,
            words: harmed(pass, made, id, harm, &|other| text![owner.keys.get(&other).copied()]),
            diagnostic: Diagnostic::warning(Span::line(after.function()[id].line), backquoted(&at_line)),
        })
    };
    let harms = harms_across(before.version(), after.version(), [&earlier, &later], made.ir);
    harms.into_iter().filter_map(record).collect()
}
