//! Takes one state through one segment, and out of it by each way that its test allows.

use super::action::{Action, Slot};
use super::slice::Placed;
use super::{Flow, Fuel, Number, Registers, SegmentId, Value};
use crate::ir::BlockId;

/// One way out of a segment.
pub struct Exit {
    pub to: SegmentId,
    pub enters_block: bool,
    pub registers: Registers,
}

/// One state on its way through one segment.
#[derive(Clone)]
pub struct Walk<'a> {
    flow: &'a Flow,
    segment: SegmentId,
    /// Those that are left.
    actions: &'a [Placed],
    registers: Registers,
}

impl Flow {
    pub fn walk(&self, segment: SegmentId, registers: Registers) -> Walk<'_> {
        Walk { flow: self, segment, actions: &self[segment].actions, registers }
    }
}

impl Walk<'_> {
    /// Goes on to just before an instruction.
    pub fn before(&mut self, position: u32) -> &mut Registers {
        while let [(at, action), rest @ ..] = self.actions
            && *at < position
        {
            self.flow.wave.execute(&mut self.registers, action);
            self.actions = rest;
        }
        &mut self.registers
    }

    pub fn finish(mut self, fuel: &mut Fuel) -> Option<Vec<Exit>> {
        fuel.spend(self.actions.len() + self.registers.slots().len())?;
        self.before(u32::MAX);
        let (flow, segment) = (self.flow, &self.flow[self.segment]);
        let exit = |block: Option<&BlockId>, mut registers: Registers| {
            let to = block.map_or(SegmentId(self.segment.0 + 1), |block| flow.firsts[block.index()]);
            flow[to].rejoined.iter().for_each(|written| registers.forget_numbers(written));
            registers.keep_only(&flow[to].live);
            Exit { to, enters_block: block.is_some(), registers }
        };
        let Some((action, test)) = segment.test.and_then(|action| Some((action, action.test()?))) else {
            return Some(segment.successors.iter().map(|block| exit(Some(block), self.registers.clone())).collect());
        };

        let answers =
            [true, false].map(|answer| Some((answer, flow.wave.assume(self.registers.clone(), test, answer)?)));
        let waves_differ = !segment.is_uniform && answers.iter().all(Option::is_some);
        let mut exits = Vec::new();
        for (answer, assumed) in answers.into_iter().flatten() {
            let mut registers = if segment.is_uniform { assumed } else { self.registers.clone() };
            match action {
                Action::Branch { when, .. } if when == answer => {
                    exits.push(exit(segment.successors.first(), registers))
                }
                Action::Test(_) => {
                    let scc = if waves_differ { Value::unknown() } else { Number::constant(answer.into()).into() };
                    flow.wave.write(&mut registers, Slot::SCC, scc);
                    exits.push(exit(None, registers));
                }
                _ => exits.push(exit(None, registers)),
            }
        }
        exits.dedup_by(|a, b| a.to == b.to && a.registers == b.registers);
        Some(exits)
    }
}
