//! Whether a pass left the debug values telling the truth.
//!
//! [`DebugValues`] records, for one version of a function, what each debug instruction follows and which definitions
//! its registers name there. [`harms`] compares the versions before and after a pass. It knows nothing of the passes.
//!
//! It looks within blocks. Of a value that comes from another block it knows the definition only if the register has
//! just one, and it does not count a call as overwriting physical registers.

#[cfg(test)]
mod tests;
mod values;
mod variable;

use rustc_hash::FxHashMap;

pub use values::{DebugValue, DebugValues, Location, Source};
pub use variable::Variable;

use crate::ir::{Function, InstId, Reg};
use crate::llvm_ir::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// Nothing defines the register any more.
    NoDefinition(Reg),
    /// The definition that it described now comes after it.
    BeforeDefinition(Reg, InstId),
    /// This definition, which it did not describe, now comes last before it.
    OtherDefinition(Reg, InstId),
    /// The definition that it described is gone, so it names an older value.
    LostDefinition(Reg, InstId),
    /// It now comes after this later value of the same variable, and so overrides it.
    Swapped(InstId),
}

/// One version of a function.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub function: &'a Function,
    pub values: &'a DebugValues,
}

/// For an instruction of one version, the same in another.
pub type Counterpart<'a> = &'a dyn Fn(InstId) -> Option<InstId>;

/// What went wrong between two versions that share their ids, sorted by the debug instruction.
pub fn harms(before: Version, after: Version, ir: &Facts) -> Vec<(InstId, Harm)> {
    harms_across(before, after, [&Some, &Some], ir)
}

/// The same for versions with ids of their own, such as two dumps. The ids are those of `after`, but for the
/// definition in [`Harm::LostDefinition`].
pub fn harms_across(before: Version, after: Version, ways: [Counterpart; 2], ir: &Facts) -> Vec<(InstId, Harm)> {
    let [earlier, _] = ways;
    let mut harms = Vec::new();
    let mut latest = FxHashMap::default();
    for (id, new) in after.values.iter() {
        let Some(old_id) = earlier(id) else { continue };
        let Some(old) = before.values.get(old_id) else { continue };
        let mut pairs = old.locations.iter().zip(&new.locations);
        harms.extend(
            pairs.find_map(|(old, new)| misdescribes((before, after), ways, id, old, new)).map(|harm| (id, harm)),
        );

        let Some(variable) = Variable::identity(ir, &after.function[id]) else { continue };
        let last = latest.entry((after.function.block_of(id), variable)).or_insert(id);
        if earlier(*last).is_some_and(|last| before.values.precedes(old_id, last)) {
            if after.function[id].operands != after.function[*last].operands {
                harms.push((id, Harm::Swapped(*last)));
            }
        } else {
            *last = id;
        }
    }
    harms.sort_by_key(|(id, _)| *id);
    harms
}

fn misdescribes(
    (before, after): (Version, Version),
    [earlier, later]: [Counterpart; 2],
    id: InstId,
    old: &Location,
    new: &Location,
) -> Option<Harm> {
    let reg = new.operand.reg;
    // A physical register that replaces a virtual one has a history of its own.
    if matches!(old.source, Source::Nowhere | Source::Ahead(_)) || reg.phys().is_some() && reg != old.operand.reg {
        return None;
    }
    if new.source == Source::Nowhere {
        return Some(Harm::NoDefinition(reg));
    }
    let defines = |version: Version, def: InstId, reg| {
        version.function.block_of(def).is_some() && version.function[def].defs().any(|operand| operand.reg == reg)
    };
    let (were, are) = (old.source.definitions(), new.source.definitions());
    let mut dropped = were.iter().copied().filter(|&def| later(def).is_none_or(|def| !are.contains(&def)));
    let mut added = are.iter().copied().filter(|&def| earlier(def).is_none_or(|def| !were.contains(&def)));
    let is_ahead = |&def: &InstId| defines(after, def, reg) && after.values.precedes(id, def);
    if let Some(def) = dropped.clone().filter_map(later).find(is_ahead) {
        return Some(Harm::BeforeDefinition(reg, def));
    }
    // A definition that the pass made or retargeted stands in for the old one.
    if added.clone().any(|def| !earlier(def).is_some_and(|def| defines(before, def, old.operand.reg))) {
        return None;
    }
    if let Some(def) = dropped.find(|&def| !later(def).is_some_and(|def| defines(after, def, reg))) {
        return Some(Harm::LostDefinition(reg, def));
    }
    let Source::Local(_) = new.source else { return None };
    added.next().map(|def| Harm::OtherDefinition(reg, def))
}
