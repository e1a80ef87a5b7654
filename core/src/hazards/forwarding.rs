//! The one hazard that takes four instructions. In wave64 on gfx11, a VALU instruction may get stale lanes when it
//! reads two VGPRs that were written just before, one on each side of a SALU write of `$exec`:
//!
//! ```text
//! va = VALU              \
//! exec = SALU             | at most 2 other VALU instructions in all
//! vb = VALU              /
//!                          at most 4 VALU instructions
//! VALU va, vb
//! ```

use super::Shared;
use crate::ir::Inst;
use crate::target::{PhysReg, Prop};

const MAX_BETWEEN_WRITES: u8 = 2;
const MAX_AFTER_WRITES: u8 = 4;
const MAX_IN_ALL: u8 = MAX_BETWEEN_WRITES + MAX_AFTER_WRITES + 2;

/// How much of the sequence a walk back from the consumer has seen. A position is the number of VALU instructions
/// between an instruction and the consumer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Forwarding {
    position: u8,
    /// A bit for each source whose last write has been seen.
    written: u32,
    last_write: Option<u8>,
    exec_write: Option<u8>,
}

pub enum Verdict {
    Open,
    Safe,
    /// The instruction is the first of the sequence, and writes this source.
    Hazard(Shared),
}

impl Forwarding {
    /// Takes the next older instruction. `sources` are the consumer's VGPRs.
    pub fn step(&mut self, inst: &Inst, sources: &[Shared]) -> Verdict {
        if self.position > MAX_IN_ALL || (self.position > MAX_AFTER_WRITES && self.last_write.is_none()) {
            return Verdict::Safe;
        }
        if !inst.has(Prop::VALU) {
            let follows_write = self.last_write.is_some() && self.exec_write.is_none();
            if follows_write && inst.has(Prop::SALU) && inst.modifies_reg(PhysReg::EXEC) {
                self.exec_write = Some(self.position);
            }
            return Verdict::Open;
        }
        for (bit, source) in (0..u32::BITS).zip(sources) {
            if self.written & (1 << bit) != 0 || !source.is_touched_by(inst) {
                continue;
            }
            self.written |= 1 << bit;
            let last_write = *self.last_write.get_or_insert(self.position);
            if self.exec_write.is_some() {
                let is_close = self.position - last_write - 1 <= MAX_BETWEEN_WRITES;
                return if is_close { Verdict::Hazard(*source) } else { Verdict::Safe };
            }
        }
        self.position += 1;
        Verdict::Open
    }
}
