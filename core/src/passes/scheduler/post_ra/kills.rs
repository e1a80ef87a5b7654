//! `fixupKills`: marks the last read of each register's value, whatever the flags said before.

use rustc_hash::FxHashMap;

use crate::ir::{BlockId, Editor, Function, InstId, Operand, RegFlags, Text};
use crate::passes::scheduler::function_info::FunctionInfo;
use crate::passes::scheduler::reason::Reason;
use crate::passes::scheduler::region::is_scheduled;
use crate::target::{Feature, PhysReg, Prop, RegMask, op};

pub struct Kills<'a> {
    info: &'a FunctionInfo<'a>,
    /// The register units that the function reads. No other is followed.
    units: Vec<u16>,
    /// Those that the caller expects back: all of them at a return, and everywhere those that are not saved.
    callee_saved: Vec<u16>,
    pristine: Vec<u16>,
    /// Those that each mask of a call does not preserve.
    clobbered: FxHashMap<Text, Vec<u16>>,
    /// By unit.
    live: Vec<bool>,
}

fn named_in(list: &str) -> impl Iterator<Item = PhysReg> {
    list.split(|c: char| !c.is_alphanumeric() && c != '_').filter_map(PhysReg::named)
}

/// Parts units into those that a mask preserves and the others. Any text but a mask's name is a list of registers.
fn partition(units: &[u16], mask: &str) -> (Vec<u16>, Vec<u16>) {
    let (named, listed): (_, Vec<_>) = (RegMask::named(mask), named_in(mask).collect());
    units.iter().partition(|&&unit| match named {
        Some(mask) => PhysReg::of_unit(unit).is_some_and(|reg| mask.preserves(reg)),
        None => listed.iter().any(|reg| reg.units().contains(&unit)),
    })
}

/// The registers that the function must give back unchanged, in a form that [`partition`] takes.
fn callee_saved_mask<'a>(function: &'a Function, info: &FunctionInfo) -> &'a str {
    let convention = info.ir.function(&function.name).and_then(|definition| definition.calling_convention());
    let by_convention = match (convention, info.subtarget.has(Feature::Gfx90aInsts)) {
        (None | Some("fastcc" | "coldcc"), false) => "csr_amdgpu",
        (None | Some("fastcc" | "coldcc"), true) => "csr_amdgpu_gfx90ainsts",
        (Some("amdgpu_gfx" | "amdgpu_gfx_whole_wave"), false) => "csr_amdgpu_si_gfx",
        (Some("amdgpu_gfx" | "amdgpu_gfx_whole_wave"), true) => "csr_amdgpu_si_gfx_gfx90ainsts",
        (Some("amdgpu_cs_chain_preserve"), _) => "csr_amdgpu_cs_chainpreserve",
        _ => "",
    };
    function.properties.get("calleeSavedRegisters").unwrap_or(by_convention)
}

fn register_read(operand: &Operand) -> Option<PhysReg> {
    operand.reg().filter(|operand| operand.reads())?.reg.phys()
}

/// LLVM clears every flag of a scheduled instruction. Those that [`Kills::update`] sets anew are left to it here, since
/// an instruction that is written to is no longer shared with the version before.
pub fn clear_stale(editor: &mut Editor<Reason>, head: InstId) {
    let is_marked = editor[head].opcode == op::BUNDLE || editor.bundle(head).nth(1).is_none();
    for index in 0..editor[head].operands.len() {
        if !is_marked || register_read(&editor[head].operands[index]).is_none() {
            editor.set_liveness(head, index, RegFlags::KILLED, false);
        }
    }
}

impl<'a> Kills<'a> {
    pub fn new(function: &Function, info: &'a FunctionInfo<'a>) -> Self {
        let mut is_read = vec![false; PhysReg::UNIT_COUNT];
        let reads = function.all_insts().flat_map(|id| function[id].uses()).filter_map(|read| read.reg.phys());
        reads.flat_map(PhysReg::units).for_each(|unit| is_read[usize::from(unit)] = true);
        let units: Vec<_> = (0..).zip(&is_read).filter(|(_, is_read)| **is_read).map(|(unit, _)| unit).collect();

        let slots = function.stack.iter().filter_map(|object| object.properties.get("callee-saved-register"));
        let saved: Vec<_> = slots.flat_map(named_in).collect();
        let has_frame = function.properties.is_true("frameInfo.isCalleeSavedInfoValid") || !saved.is_empty();
        let callee_saved = if has_frame { partition(&units, callee_saved_mask(function, info)).0 } else { Vec::new() };
        let is_unsaved = |unit: &u16| !saved.iter().any(|reg| reg.units().contains(unit));
        let pristine = callee_saved.iter().copied().filter(is_unsaved).collect();
        Self { info, units, callee_saved, pristine, clobbered: FxHashMap::default(), live: is_read }
    }

    pub fn update(&mut self, editor: &mut Editor<Reason>, block: BlockId) {
        self.start_at_end(editor, block);
        let heads = editor.heads_rev(block).filter(|&id| is_scheduled(&editor[id]));
        let mut members = Vec::new();
        for head in heads.collect::<Vec<_>>() {
            members.clear();
            members.extend(editor.bundle(head));
            members.iter().for_each(|&member| self.remove_defs(&editor[member].operands));
            if members.len() == 1 {
                self.mark(editor, head, true);
                continue;
            }
            if editor[head].opcode == op::BUNDLE {
                self.mark(editor, head, false);
            }
            for &member in members[1..].iter().rev() {
                if is_scheduled(&editor[member]) {
                    self.mark(editor, member, true);
                }
            }
        }
    }

    fn start_at_end(&mut self, function: &Function, block: BlockId) {
        self.live.fill(false);
        let returns = function.last(block).is_some_and(|last| function[last].has(Prop::RETURN));
        let kept = if returns { &self.callee_saved } else { &self.pristine };
        kept.iter().for_each(|&unit| self.live[usize::from(unit)] = true);
        for live_in in function.successors(block).flat_map(|next| &function[next].live_ins) {
            // A lane mask has two bits for each 32-bit part.
            let is_live = |(number, _): &(usize, u16)| live_in.lanes.unbounded_shr(*number as u32 & !1) & 3 != 0;
            live_in.reg.units().enumerate().filter(is_live).for_each(|(_, unit)| self.live[usize::from(unit)] = true);
        }
    }

    fn remove_defs(&mut self, operands: &[Operand]) {
        for operand in operands {
            let mut remove = |unit: u16| self.live[usize::from(unit)] = false;
            match operand {
                Operand::Reg(def) if def.is_def() => {
                    def.reg.phys().into_iter().flat_map(PhysReg::units).for_each(remove)
                }
                Operand::RegMask(mask) => {
                    let clobbered =
                        self.clobbered.entry(mask.clone()).or_insert_with(|| partition(&self.units, mask).1);
                    clobbered.iter().for_each(|&unit| remove(unit));
                }
                _ => {}
            }
        }
    }

    fn mark(&mut self, editor: &mut Editor<Reason>, id: InstId, makes_live: bool) {
        for index in 0..editor[id].operands.len() {
            let Some(reg) = register_read(&editor[id].operands[index]) else { continue };
            let is_last = !reg.units().any(|unit| self.live[usize::from(unit)]);
            editor.set_liveness(id, index, RegFlags::KILLED, is_last && !self.info.budget.reserves(reg));
            if makes_live {
                reg.units().for_each(|unit| self.live[usize::from(unit)] = true);
            }
        }
    }
}
