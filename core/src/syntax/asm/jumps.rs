//! Finds where each jump leads: by label, by a listing's addresses, or through the sum that a long jump computes.

use rustc_hash::FxHashMap;

use super::expression::{is_name_char, split_name};
use super::scan::{Code, Scanned};
use crate::ir::Operand;
use crate::target::{Prop, Role, op};

/// How far above an `s_setpc_b64` its `s_getpc_b64` is looked for.
const LONG_JUMP: usize = 12;

/// For each instruction, the position of the one that it may jump to. The end of the text is a position too.
pub fn targets(scanned: &Scanned) -> Vec<Option<usize>> {
    let index = Index::new(scanned);
    (0..scanned.code.len()).map(|at| index.target(at)).collect()
}

struct Index<'s, 'a> {
    code: &'s [Code<'a>],
    /// The positions of each name, rising. Pasting several outputs together repeats names.
    labels: FxHashMap<&'a str, Vec<usize>>,
    /// Addresses start again in each section, so they are keyed by its number too.
    addresses: FxHashMap<(u32, u64), usize>,
    sections: Vec<u32>,
    labelled: Vec<usize>,
}

impl<'s, 'a> Index<'s, 'a> {
    fn new(scanned: &'s Scanned<'a>) -> Self {
        let mut labels: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for label in &scanned.labels {
            labels.entry(label.name).or_default().push(label.next);
        }
        let (mut addresses, mut sections) = (FxHashMap::default(), Vec::new());
        let (mut section, mut last, mut start) = (0, None, 0);
        for (at, code) in scanned.code.iter().enumerate() {
            if let Some(address) = code.address {
                section += u32::from(last.replace(address).is_some_and(|last| last >= address));
                // A line that was added to a listing has no address, and belongs to the instruction after it.
                addresses.insert((section, address), std::mem::replace(&mut start, at + 1));
            }
            sections.push(section);
        }
        let labelled = scanned.labels.iter().map(|label| label.next).collect();
        Self { code: &scanned.code, labels, addresses, sections, labelled }
    }

    fn target(&self, at: usize) -> Option<usize> {
        let Code { inst, address, .. } = &self.code[at];
        match inst.opcode {
            op::S_SETPC_B64 => {
                let earlier = (at.saturating_sub(LONG_JUMP)..at).rev();
                let mut straight = earlier.take_while(|&at| !self.code[at].inst.has(Prop::BRANCH | Prop::CALL));
                let base = straight.find(|&at| self.code[at].inst.opcode == op::S_GETPC_B64)?;
                let next = self.code[base].address.map(|address| address.wrapping_add(4));
                (base + 1..at).find_map(|sum| self.summed(sum, next))
            }
            op::S_ADD_PC_I64 => self.summed(at, self.code.get(at + 1).and_then(|next| next.address)),
            _ if inst.has(Prop::BRANCH) => match inst.operand(Role::Simm16)? {
                Operand::Imm(words) => self.at_address(at, (*address)?.wrapping_add(4), 4 * i64::from(*words as i16)),
                Operand::Other(name) => self.labelled(at, name),
                _ => None,
            },
            _ => None,
        }
    }

    /// The target that an addition names, or that its literal reaches from `base`.
    fn summed(&self, at: usize, base: Option<u64>) -> Option<usize> {
        let Code { inst, text, .. } = &self.code[at];
        if let Some(target) = split_name(text).1.split(|c| !is_name_char(c)).find_map(|name| self.labelled(at, name)) {
            return Some(target);
        }
        let offset = inst.operand(Role::Src1).or(inst.operand(Role::Src0))?.imm().filter(|&offset| offset != 0)?;
        // A sum that reaches a symbol is a call.
        self.at_address(at, base?, i64::from(offset as i32))
            .filter(|target| self.labelled.binary_search(target).is_err())
    }

    fn at_address(&self, at: usize, base: u64, offset: i64) -> Option<usize> {
        self.addresses.get(&(self.sections[at], base.wrapping_add_signed(offset))).copied()
    }

    /// `1b` and `1f` are the nearest `1:` behind and ahead. Another name is the nearest of that name.
    fn labelled(&self, at: usize, name: &str) -> Option<usize> {
        let is_numeric = name.starts_with(|c: char| c.is_ascii_digit());
        let positions =
            self.labels.get(if is_numeric { name.strip_suffix(['b', 'f'])? } else { name.trim_matches('"') })?;
        let (behind, ahead) = positions.split_at(positions.partition_point(|&position| position <= at));
        let behind = behind.last().filter(|_| !(is_numeric && name.ends_with('f')));
        let ahead = ahead.first().filter(|_| !(is_numeric && name.ends_with('b')));
        behind.into_iter().chain(ahead).copied().min_by_key(|position| position.abs_diff(at))
    }
}
