//! The scalar opcodes that work on a lane mask of the wave's size, as in LLVM's `LaneMaskConstants`.

use super::{Opcode, Subtarget, op};

pub struct LaneMaskOps {
    pub mov: Opcode,
    pub cselect: Opcode,
    pub and: Opcode,
    pub andn2: Opcode,
    pub xor: Opcode,
    pub xor_term: Opcode,
    pub and_saveexec: Opcode,
    pub andn2_saveexec: Opcode,
    pub or_saveexec: Opcode,
}

const WAVE32: LaneMaskOps = LaneMaskOps {
    mov: op::S_MOV_B32,
    cselect: op::S_CSELECT_B32,
    and: op::S_AND_B32,
    andn2: op::S_ANDN2_B32,
    xor: op::S_XOR_B32,
    xor_term: op::S_XOR_B32_term,
    and_saveexec: op::S_AND_SAVEEXEC_B32,
    andn2_saveexec: op::S_ANDN2_SAVEEXEC_B32,
    or_saveexec: op::S_OR_SAVEEXEC_B32,
};

const WAVE64: LaneMaskOps = LaneMaskOps {
    mov: op::S_MOV_B64,
    cselect: op::S_CSELECT_B64,
    and: op::S_AND_B64,
    andn2: op::S_ANDN2_B64,
    xor: op::S_XOR_B64,
    xor_term: op::S_XOR_B64_term,
    and_saveexec: op::S_AND_SAVEEXEC_B64,
    andn2_saveexec: op::S_ANDN2_SAVEEXEC_B64,
    or_saveexec: op::S_OR_SAVEEXEC_B64,
};

impl Subtarget {
    pub fn lane_mask_ops(&self) -> &'static LaneMaskOps {
        if self.is_wave32() { &WAVE32 } else { &WAVE64 }
    }
}
