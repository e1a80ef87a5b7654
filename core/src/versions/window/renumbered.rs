//! llc numbers virtual registers afresh as it reads, so a row may call one otherwise than the text does.

use super::{Code, View};
use crate::records::{Renumbered, RowKey};

impl View<'_> {
    /// Those that the row has in any version that is shown, in the order of llc's numbers.
    pub fn renumbered(&self, key: RowKey) -> Vec<Renumbered> {
        let Code::Machine(machine) = self.code else { return Vec::new() };
        if machine.selection.is_some() {
            return Vec::new();
        }
        let mut numbers = Vec::new();
        for version in self.window.stages.start..=self.window.stages.end {
            let operands = machine.inst(version, key).into_iter().flat_map(|(_, inst)| inst.regs());
            for reg in operands.filter_map(|operand| operand.reg.virt()) {
                let info = &machine.run.before(version)[reg];
                let written = info.written.filter(|&written| written != reg.0 && info.name.is_none());
                numbers.extend(written.map(|written| (reg.0, written)));
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        let both = |(shown, written)| Renumbered { shown: format!("%{shown}"), written: format!("%{written}") };
        numbers.into_iter().map(both).collect()
    }
}
