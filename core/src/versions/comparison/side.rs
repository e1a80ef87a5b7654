//! The function as one of two compared texts has it.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::audit::Kind;
use crate::diff::{Entry, Line, Role, Stall};
use crate::explain::text;
use crate::findings::Checked;
use crate::findings::offsets::Locator;
use crate::ir::{Function, InstId};
use crate::records::{Findings, RowKey, RowKind, RowRef, Severity, Text};
use crate::syntax::asm;
use crate::target::Subtarget;
use crate::versions::machine::Machine;

pub struct Side {
    pub name: String,
    /// No pass ran on it.
    pub machine: Machine,
    /// Whether it is a dump from before the wait pass, which an audit would only fault for that.
    pub(super) lacks_waits: bool,
    /// Its rows, with the keys that `machine` has for them.
    own: Vec<Entry>,
    /// For each of those, its key in the diff.
    keys: Vec<RowKey>,
    /// From a key of `machine`, and from one of the diff, to the row's place.
    places: [FxHashMap<RowKey, u32>; 2],
    audit: OnceCell<Result<Audited, &'static str>>,
}

pub(super) struct Audited {
    pub errors: u32,
    pub warnings: u32,
    pub is_complete: bool,
    /// Errors first. At most [`Findings::MAX_LISTED`].
    faults: Vec<Fault>,
    /// For an instruction, the faults that a wait just before it could mend.
    mendable: FxHashMap<InstId, Vec<usize>>,
}

/// An error or a warning of the audit.
pub(super) struct Fault {
    pub severity: Severity,
    /// It names rows by the keys of the side's `machine`.
    pub headline: Text,
    /// Those that its fix waits on. None for a hazard.
    counters: u16,
}

impl Side {
    pub fn new(name: &str, machine: Machine, lacks_waits: bool) -> Self {
        let (name, own) = (name.to_owned(), machine.entries(0));
        Self { name, machine, lacks_waits, own, keys: Vec::new(), places: Default::default(), audit: OnceCell::new() }
    }

    pub(super) fn function(&self) -> &Function {
        &self.machine.run.input
    }

    pub(super) fn subtarget(&self) -> &Subtarget {
        &self.machine.run.target.subtarget
    }

    /// Those of assembly give values, so that a changed symbol shows where it is used, and another spelling does not.
    pub(super) fn lines(&self) -> Vec<(RowKind, Line)> {
        let machine = &self.machine;
        let line = |entry: &Entry| {
            let mut line = machine.line(0, entry.key).expect("each entry has a line");
            if self.function().assembly.is_some()
                && let Some((_, inst)) = machine.inst(0, entry.key)
            {
                line.text = asm::spell_values(inst, self.subtarget()).into_owned();
                line.wait.take_if(|wait| line.text.contains(wait.as_str()));
            }
            // The printers leave room to spare, which would be kept for each row.
            line.text = line.text.as_str().to_owned();
            (entry.kind, line)
        };
        self.own.iter().map(line).collect()
    }

    pub(super) fn roles(&self) -> Vec<Role> {
        let role = |entry: &Entry| {
            let inst = self.machine.inst(0, entry.key).map(|(_, inst)| (inst.opcode, inst.first_imm().unwrap_or(0)));
            Role::new(entry.kind, inst, self.subtarget())
        };
        self.own.iter().map(role).collect()
    }

    pub(super) fn set_keys(&mut self, in_diff: &[Entry]) {
        self.keys = in_diff.iter().map(|entry| entry.key).collect();
        self.places = [&self.own[..], in_diff].map(|entries| entries.iter().map(|entry| entry.key).zip(0..).collect());
    }

    pub(super) fn key(&self, row: usize) -> RowKey {
        self.keys[row]
    }

    /// The place of a row of the diff, if this side has it.
    pub(super) fn row(&self, key: RowKey) -> Option<usize> {
        self.places[1].get(&key).map(|&row| row as usize)
    }

    pub(super) fn id(&self, row: usize) -> Option<InstId> {
        Some(self.machine.inst(0, self.own[row].key)?.0)
    }

    /// For a key of `machine`, the row of the diff, with its line in this side's text.
    pub fn reference(&self, own: RowKey, in_diff: &dyn Fn(RowKey) -> Option<RowRef>) -> Option<RowRef> {
        let row = in_diff(self.keys[*self.places[0].get(&own)? as usize])?;
        Some(RowRef { line: self.machine.input_line(0, own), ..row })
    }

    /// The error is a phrase that says why there is none.
    pub fn checked(&self) -> Result<Checked<'_>, &'static str> {
        if self.lacks_waits {
            return Err("the wait pass is yet to run");
        }
        Checked::new(&self.machine.run, 0).map_err(|_| "it has virtual registers")
    }

    pub(super) fn audit(&self) -> Result<&Audited, &'static str> {
        self.audit.get_or_init(|| self.checked().map(|checked| Audited::new(&checked))).as_ref().map_err(|why| *why)
    }
}

impl Audited {
    fn new(checked: &Checked) -> Self {
        let (audit, no_text) = (&checked.audit, Locator::new("", false));
        let of = |severity| audit.findings.iter().filter(move |found| severity == Severity::from(found.severity()));
        let (mut faults, mut mendable) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for found in of(Severity::Error).chain(of(Severity::Warning)).take(Findings::MAX_LISTED) {
            let mut steps = vec![found.step];
            let counters = found.missing_wait().map_or(0, |wait| Stall { wait, ..Stall::default() }.counters());
            if let Kind::MissingWait(missing) = &found.kind {
                steps.extend(
                    audit.replay(found.step, missing).into_iter().skip(usize::from(missing.producer.is_some())),
                );
            }
            steps.into_iter().for_each(|step| mendable.entry(audit.program[step].inst).or_default().push(faults.len()));
            let record = checked.record(found, true, &no_text, &|_| None);
            faults.push(Fault {
                severity: record.severity,
                headline: text!["The audit, at ", record.row.key, ": ", record.section.headline],
                counters,
            });
        }
        let (errors, warnings) = (checked.count(Severity::Error), checked.count(Severity::Warning));
        Self { errors, warnings, is_complete: checked.is_complete(), faults, mendable }
    }

    /// The worst that a wait on these counters could mend, just before an instruction. With no counters, a nop is meant.
    pub fn fault_before(&self, id: InstId, counters: u16) -> Option<&Fault> {
        let mut faults = self.mendable.get(&id)?.iter().map(|&at| &self.faults[at]);
        faults.find(|fault| fault.counters & counters != 0 || (fault.counters | counters) == 0)
    }
}
