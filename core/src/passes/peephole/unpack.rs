//! Splits packed 32-bit arithmetic that follows an MFMA into two plain instructions.
//!
//! On gfx942 and gfx950 most vector instructions issue while an MFMA runs, but packed ones wait for it. The search
//! goes down from each MFMA, counting issue cycles, until the MFMA would be over or something else would wait.

use super::Reason;
use crate::analysis::timing::timing_of;
use crate::hazards::class::is_mfma;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, Position, Reg, RegFlags, RegOperand};
use crate::target::{Model, Opcode, PhysReg, Prop, Role, SubReg, op};

/// Bits of a source's modifiers.
const NEG: i64 = 1;
const NEG_HI: i64 = 2;
const OP_SEL: i64 = 4;
const OP_SEL_HI: i64 = 8;

const SOURCES: [(Role, Role); 3] =
    [(Role::Src0, Role::Src0Modifiers), (Role::Src1, Role::Src1Modifiers), (Role::Src2, Role::Src2Modifiers)];

/// What LLVM reckons for the two halves together.
const UNPACKED_CYCLES: u32 = 2;

/// Besides these, no transcendental, dot product or MFMA issues beside an MFMA.
const NEVER_COISSUE: [Opcode; 30] = [
    op::V_CVT_PK_BF8_F32_e64,
    op::V_CVT_PK_FP8_F32_e64,
    op::V_MQSAD_PK_U16_U8_e64,
    op::V_MQSAD_U32_U8_e64,
    op::V_PK_ADD_F16,
    op::V_PK_ADD_F32,
    op::V_PK_ADD_I16,
    op::V_PK_ADD_U16,
    op::V_PK_ASHRREV_I16,
    op::V_PK_FMAC_F16_e32,
    op::V_PK_FMAC_F16_e64,
    op::V_PK_FMA_F16,
    op::V_PK_FMA_F32,
    op::V_PK_LSHLREV_B16,
    op::V_PK_LSHRREV_B16,
    op::V_PK_MAD_I16,
    op::V_PK_MAD_U16,
    op::V_PK_MAX_F16,
    op::V_PK_MAX_I16,
    op::V_PK_MAX_U16,
    op::V_PK_MIN_F16,
    op::V_PK_MIN_I16,
    op::V_PK_MIN_U16,
    op::V_PK_MOV_B32,
    op::V_PK_MUL_F16,
    op::V_PK_MUL_F32,
    op::V_PK_MUL_LO_U16,
    op::V_PK_SUB_I16,
    op::V_PK_SUB_U16,
    op::V_QSAD_PK_U16_U8_e64,
];

#[derive(Clone, Copy, Debug)]
pub struct Shadow {
    pub mfma: InstId,
    /// The cycles for which the MFMA keeps its unit busy.
    pub cycles: u32,
    /// Those that the instructions after it take to issue, up to and with the two halves.
    pub used: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnpackObstacle {
    /// The MFMA's cycles are used up by this instruction.
    PastShadow(InstId),
    NeverCoissues(InstId),
    UsesResult(InstId),
    /// The low half of this packed instruction would overwrite a source of its high half.
    Clobbers(InstId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Low,
    High,
}

pub(super) fn unpack(editor: &mut Editor<Reason>, model: Option<&'static Model>, block: BlockId) {
    let mfmas: Vec<_> = editor.insts(block).filter(|&id| is_mfma(&editor[id])).collect();
    for mfma in mfmas {
        let (found, obstacle) = search(editor, model, mfma);
        if let Some(obstacle) = obstacle
            && editor.explains()
        {
            let start = found.last().map_or(mfma, |&(packed, _)| packed);
            let mut rest = editor.insts_after(start).take_while(|&id| !is_mfma(&editor[id]));
            let missed = rest.find(|&id| unpacked_opcode(editor[id].opcode).is_some());
            drop(rest);
            missed.into_iter().for_each(|id| editor.note(id, || Reason::KeptPacked { mfma, obstacle }));
        }
        for (packed, shadow) in found {
            let Some(halves) = half_of(&editor[packed], Half::Low).zip(half_of(&editor[packed], Half::High)) else {
                editor.warn(packed, "mirx unpacks only instructions whose operands are physical registers or integers");
                continue;
            };
            for half in <[Inst; 2]>::from(halves) {
                let half = half.derived_from(packed, &editor[packed]);
                editor.insert(Position::Before(packed), half, || Reason::Unpacked { packed, shadow });
            }
            editor.remove(packed, || Reason::Unpacked { packed, shadow });
        }
    }
}

fn unpacked_opcode(opcode: Opcode) -> Option<Opcode> {
    match opcode {
        op::V_PK_ADD_F32 => Some(op::V_ADD_F32_e64),
        op::V_PK_MUL_F32 => Some(op::V_MUL_F32_e64),
        op::V_PK_FMA_F32 => Some(op::V_FMA_F32_e64),
        _ => None,
    }
}

/// The packed instructions in the shadow of an MFMA, and what ended the search before the block's end.
fn search(
    function: &Function,
    model: Option<&'static Model>,
    mfma: InstId,
) -> (Vec<(InstId, Shadow)>, Option<UnpackObstacle>) {
    let busy = |inst| timing_of(function, model, inst).and_then(|it| it.units.first()).map_or(0, |&(_, cycles)| cycles);
    let result = function[mfma].defs().next().map_or(Reg::None, |def| def.reg);
    let mut shadow = Shadow { mfma, cycles: busy(&function[mfma]), used: 0 };
    // The MFMA's own issue takes one of its cycles.
    let room = shadow.cycles.saturating_sub(1);
    let mut found = Vec::new();
    for id in function.insts_after(mfma).filter(|&id| !function[id].has(Prop::META)) {
        let inst = &function[id];
        let is_packed = unpacked_opcode(inst.opcode).is_some();
        let never_coissues = inst.has(Prop::TRANS | Prop::DOT) || is_mfma(inst) || NEVER_COISSUE.contains(&inst.opcode);
        if inst.has(Prop::TERMINATOR) {
            break;
        }
        shadow.used += if is_packed { UNPACKED_CYCLES } else { busy(inst) };
        let obstacle = if never_coissues && !is_packed {
            UnpackObstacle::NeverCoissues(id)
        } else if shadow.used >= room {
            UnpackObstacle::PastShadow(id)
        } else if inst.regs().any(|operand| operand.reg.overlaps(result)) {
            UnpackObstacle::UsesResult(id)
        } else if is_packed && clobbers_own_source(inst) {
            UnpackObstacle::Clobbers(id)
        } else {
            found.extend(is_packed.then_some((id, shadow)));
            continue;
        };
        return (found, Some(obstacle));
    }
    (found, None)
}

fn dword(pair: &RegOperand, is_second: bool) -> Option<PhysReg> {
    pair.reg.phys()?.sub(SubReg::at(if is_second { 32 } else { 0 }, 32)?)
}

fn clobbers_own_source(packed: &Inst) -> bool {
    let Some(low_result) = packed.reg(Role::Vdst).and_then(|result| dword(result, false)) else { return false };
    let high_source = |(source, modifiers)| dword(packed.reg(source)?, packed.imm(modifiers)? & OP_SEL_HI != 0);
    SOURCES.into_iter().any(|roles| high_source(roles) == Some(low_result))
}

fn half_of(packed: &Inst, half: Half) -> Option<Inst> {
    let (negate, select) = if half == Half::High { (NEG_HI, OP_SEL_HI) } else { (NEG, OP_SEL) };
    let mut operands = vec![Operand::def(dword(packed.reg(Role::Vdst)?, half == Half::High)?)];
    for (source, modifiers) in SOURCES {
        let Some(source) = packed.operand(source) else { continue };
        let modifiers = packed.imm(modifiers)?;
        operands.push(Operand::Imm(if modifiers & negate != 0 { NEG } else { 0 }));
        operands.push(match source {
            Operand::Reg(pair) => {
                let is_read_again = half == Half::Low && (modifiers & OP_SEL != 0) == (modifiers & OP_SEL_HI != 0);
                let killed = if is_read_again { RegFlags::empty() } else { pair.flags & RegFlags::KILLED };
                Operand::Reg(RegOperand::new(dword(pair, modifiers & select != 0)?, killed))
            }
            other => Operand::Imm(other.imm()?),
        });
    }
    let output_modifier = Operand::Imm(0);
    operands.extend([Operand::Imm(packed.imm(Role::Clamp)?), output_modifier]);
    Some(Inst { flags: packed.flags, ..Inst::new(unpacked_opcode(packed.opcode)?, operands) })
}
