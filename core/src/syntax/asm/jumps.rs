//! Finds where each jump leads: by label, by a count of words, or through the sum that a long jump computes.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::expression::{Address, Expression, WORD_BYTES, is_name_char, split_name};
use super::line::without_comments;
use super::scan::{Code, Scanned};
use crate::ir::Operand;
use crate::target::{PhysReg, Prop, Role, op};

/// How far above an `s_setpc_b64` its `s_getpc_b64` is looked for.
const LONG_JUMP: usize = 12;

#[derive(Clone, Copy)]
pub struct Target {
    /// The position of an instruction. The end of the text is a position too.
    pub position: usize,
    /// If the text gives that and no label, so that it has to change with the code between.
    pub distance: Option<Distance>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distance {
    /// From the end of the branch.
    pub words: i16,
    /// From the branch itself.
    pub instructions: i32,
}

/// For each instruction, the one that it may jump to.
pub fn targets(scanned: &Scanned) -> Vec<Option<Target>> {
    let index = Index::new(scanned);
    (0..scanned.code.len()).map(|at| index.target(at)).collect()
}

struct Index<'s> {
    scanned: &'s Scanned,
    code: &'s [Code],
    /// The positions of each name, rising. Pasting several outputs together repeats names.
    labels: FxHashMap<&'s str, Vec<usize>>,
    /// Where functions may start, rising.
    starts: Vec<usize>,
    /// A listing's addresses start again in each section, so they are keyed by its number too.
    listed: FxHashMap<(u32, u64), usize>,
    sections: Vec<u32>,
    addresses: OnceCell<FxHashMap<Address, usize>>,
}

impl<'s> Index<'s> {
    fn new(scanned: &'s Scanned) -> Self {
        let code = &scanned.code;
        let (mut labels, mut starts) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for label in &scanned.labels {
            labels.entry(&*label.name).or_default().push(label.next);
            let follows_end = label.next.checked_sub(1).is_some_and(|last| code[last].inst.has(Prop::BARRIER));
            if scanned.declares(&label.name) || (follows_end && !is_local(&label.name)) {
                starts.push(label.next);
            }
        }
        let (mut listed, mut sections) = (FxHashMap::default(), Vec::new());
        let (mut section, mut last, mut start) = (0, None, 0);
        for (at, code) in code.iter().enumerate() {
            if let Some(address) = code.listed {
                section += u32::from(last.replace(address).is_some_and(|last| last >= address));
                // A line that was added to a listing has no address, and belongs to the instruction after it.
                listed.insert((section, address), std::mem::replace(&mut start, at + 1));
            }
            sections.push(section);
        }
        Self { scanned, code, labels, starts, listed, sections, addresses: OnceCell::new() }
    }

    fn target(&self, at: usize) -> Option<Target> {
        let Code { inst, listed, address, target, .. } = &self.code[at];
        let position = match inst.opcode {
            op::S_SETPC_B64 => {
                let base = self.base_of_long_jump(at)?;
                let next = self.code[base].listed.map(|address| address.wrapping_add_signed(WORD_BYTES));
                (base + 1..at)
                    .filter(|&sum| !self.code[sum].inst.has(Prop::BRANCH))
                    .find_map(|sum| self.summed(sum, next))
            }
            op::S_ADD_PC_I64 => self.summed(at, self.code.get(at + 1).and_then(|next| next.listed)),
            _ if inst.has(Prop::BRANCH) => match (inst.operand(Role::Simm16)?, listed) {
                (Operand::Imm(words), Some(listed)) => self.at_listed(at, *listed, bytes_of(*words)),
                (Operand::Imm(words), None) => {
                    let offset = address.offset.wrapping_add(bytes_of(*words));
                    return self.counted(at, Address { offset, ..*address });
                }
                (Operand::Other(name), _) if self.labels.contains_key(label_of(name)) => self.labelled(at, name),
                _ => return self.computed(at, target.as_ref()?),
            },
            _ => None,
        };
        Some(Target { position: position?, distance: None })
    }

    /// The `s_getpc_b64` whose result an `s_setpc_b64` jumps to, once it has been added to. Tensile branches on the sign
    /// of the distance, to one of two such jumps, so only a call or an unconditional branch ends the search.
    fn base_of_long_jump(&self, at: usize) -> Option<usize> {
        let register = |at: usize, role| self.code[at].inst.reg(role).map(|operand| operand.reg);
        let may_pass = |&earlier: &usize| {
            let Code { inst, listed, .. } = &self.code[earlier];
            match inst.opcode {
                op::S_SETPC_B64 => self.follows_sign_test(earlier),
                // A listing has only the distance, whose sign the branch may have changed.
                _ if listed.is_some() => !inst.has(Prop::CALL | Prop::BRANCH | Prop::BARRIER),
                _ => !inst.has(Prop::CALL | Prop::BARRIER),
            }
        };
        let is_base = |&earlier: &usize| {
            self.code[earlier].inst.opcode == op::S_GETPC_B64
                && register(earlier, Role::Sdst) == register(at, Role::Src0)
        };
        (at.saturating_sub(LONG_JUMP)..at).rev().take_while(may_pass).find(is_base)
    }

    /// Whether a branch shortly before this jump leads to the instruction after it.
    fn follows_sign_test(&self, jump: usize) -> bool {
        (jump.saturating_sub(LONG_JUMP)..jump).any(|at| match self.code[at].inst.operand(Role::Simm16) {
            Some(Operand::Other(name)) => self.labelled(at, name) == Some(jump + 1),
            _ => false,
        })
    }

    /// The target of `s_branch .`, or of a symbol that stands for a place.
    fn computed(&self, at: usize, target: &Expression) -> Option<Target> {
        self.counted(at, self.scanned.symbols.address(target)?)
    }

    fn counted(&self, at: usize, target: Address) -> Option<Target> {
        let addresses = self.addresses.get_or_init(|| {
            let end = self.scanned.end.map(|end| (end, self.code.len()));
            self.code.iter().map(|code| code.address).zip(0..).chain(end).collect()
        });
        let own = self.code[at].address;
        let words = i16::try_from(target.offset.wrapping_sub(own.offset) / WORD_BYTES - 1).ok();
        let position = *addresses.get(&target)?;
        let distance = words.map(|words| Distance { words, instructions: position as i32 - at as i32 });
        Some(Target { position, distance: if own.fragment == target.fragment { distance } else { None } })
    }

    /// The target that an addition names, or that its literal reaches from `base`.
    fn summed(&self, at: usize, base: Option<u64>) -> Option<usize> {
        let inst = &self.code[at].inst;
        let statement = without_comments(inst.spelling.as_deref()?);
        let operands = split_name(&statement).1;
        let mut names =
            operands.split(|c| !is_name_char(c)).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
        if let Some(target) = names.find_map(|name| self.labelled(at, name)) {
            return Some(target);
        }
        let offset = inst.operand(Role::Src1).or(inst.operand(Role::Src0))?.imm().filter(|&offset| offset != 0)?;
        // A sum that reaches a symbol is a call.
        let is_labelled = |target| self.scanned.labels.binary_search_by_key(&target, |label| label.next).is_ok();
        self.at_listed(at, base?, i64::from(offset as i32)).filter(|&target| !is_labelled(target))
    }

    fn at_listed(&self, at: usize, base: u64, offset: i64) -> Option<usize> {
        self.listed.get(&(self.sections[at], base.wrapping_add_signed(offset))).copied()
    }

    /// `1b` and `1f` are the nearest `1:` behind and ahead. Of another name that is defined twice, the one in the jump's
    /// own function is meant; if that does not decide it, the target is not known.
    fn labelled(&self, at: usize, name: &str) -> Option<usize> {
        let label = label_of(name);
        let positions = self.labels.get(label)?;
        if label.bytes().all(|byte| byte.is_ascii_digit()) {
            let (behind, ahead) = positions.split_at(positions.partition_point(|&position| position <= at));
            return if name.ends_with('b') { behind.last() } else { ahead.first() }.copied();
        }
        let later = self.starts.partition_point(|&start| start <= at);
        let from = later.checked_sub(1).map_or(0, |own| self.starts[own]);
        let to = self.starts.get(later).copied().unwrap_or(usize::MAX);
        let own = positions.partition_point(|&position| position < from)
            ..positions.partition_point(|&position| position < to);
        match (&positions[..], &positions[own]) {
            ([only], _) | (_, [only]) => Some(*only),
            _ => None,
        }
    }
}

/// Whether `code` starts with an `s_getpc_b64` to which no label is added soon after, nor another low half given.
pub fn adds_numbers_to_pc(code: &[Code]) -> bool {
    let names_label = |code: &Code| code.inst.operands.iter().any(|operand| matches!(operand, Operand::Other(_)));
    let low_half = || code[0].inst.reg(Role::Sdst)?.reg.phys().and_then(|pc| PhysReg::new(pc.bank(), pc.index(), 1));
    let replaces_low_half = |code: &Code| {
        code.inst.opcode == op::S_MOV_B32
            && code.inst.reg(Role::Sdst).and_then(|result| result.reg.phys()) == low_half()
    };
    code[0].inst.opcode == op::S_GETPC_B64
        && !code.iter().take(LONG_JUMP).any(|code| names_label(code) || replaces_low_half(code))
}

/// The label that an operand names.
pub fn label_of(operand: &str) -> &str {
    let number = operand.strip_suffix(['b', 'f']).filter(|digits| digits.parse::<u64>().is_ok());
    number.unwrap_or_else(|| operand.trim_matches('"'))
}

/// In bytes from the start of the branch, which is one word long and counts words from its end.
fn bytes_of(words: i64) -> i64 {
    WORD_BYTES * (i64::from(words as i16) + 1)
}

/// Whether the label is one that compilers and drivers give to a block.
pub fn is_local(label: &str) -> bool {
    label.starts_with(".L") || label.starts_with("BB") || label.starts_with(|c: char| c.is_ascii_digit())
}
