//! One spelling for an ALU instruction, whichever encoding it has and whichever way round its sources are.

use crate::ir::{Inst, Operand, RegOperand};
use crate::target::{PhysReg, Prop, Role, Subtarget};

/// The operations whose first two sources may change places, as words of a mnemonic. The scalar minimum and maximum are
/// not among them, since those say in SCC which source they took.
const SYMMETRIC: [&str; 23] = [
    "_ADD_", "_ADDC_", "_ADD3_", "_MUL_", "_MAD_", "_MAC_", "_FMA_", "_FMAC_", "_AND_", "_NAND_", "_OR_", "_OR3_",
    "_NOR_", "_XOR_", "_XOR3_", "_XNOR_", "V_MIN_", "V_MAX_", "_EQ_", "_NE_", "_NEQ_", "_LG_", "_NLG_",
];
/// The first of each pair does to two sources what the second does with them exchanged.
const MIRRORED: [(&str, &str); 6] = [
    ("_SUBREV_", "_SUB_"),
    ("_SUBBREV_", "_SUBB_"),
    ("_GT_", "_LT_"),
    ("_GE_", "_LE_"),
    ("_NGT_", "_NLT_"),
    ("_NGE_", "_NLE_"),
];

/// `None` for any other instruction, and for one with an operand that is no register and no number.
pub fn key(inst: &Inst, subtarget: &Subtarget, register: &dyn Fn(&RegOperand) -> String) -> Option<String> {
    let name = inst.opcode.name();
    let mut mnemonic = match name.strip_suffix("_e32").or(name.strip_suffix("_e64")) {
        Some(stem) => stem.to_owned(),
        None if inst.has(Prop::SOP2 | Prop::SOPC) => name.clone(),
        None => return None,
    };
    let spell = |operand: &Operand| match operand {
        Operand::Reg(operand) => {
            // The short encoding only implies `vcc`, which is its lower half in wave32.
            let is_implied = operand.is_implicit() && operand.reg.overlaps(PhysReg::VCC.into());
            let reg = if is_implied { subtarget.vcc().into() } else { operand.reg };
            let kind = [(operand.is_def(), "def "), (operand.is_undef(), "undef ")];
            let kind: String = kind.into_iter().filter(|&(holds, _)| holds).map(|(_, word)| word).collect();
            Some(kind + &register(&RegOperand { reg, ..*operand }))
        }
        operand => Some(operand.imm()?.to_string()),
    };

    let roles = [[Role::Src0, Role::Src0Modifiers], [Role::Src1, Role::Src1Modifiers]];
    let mut sources = Vec::new();
    for [source, modifiers] in roles {
        if let Some(operand) = inst.operand(source) {
            sources.push(format!("{} {}", spell(operand)?, inst.imm(modifiers).unwrap_or(0)));
        }
    }
    if let Some((mirrored, plain)) = MIRRORED.into_iter().find(|(mirrored, _)| mnemonic.contains(mirrored)) {
        mnemonic = mnemonic.replace(mirrored, plain);
        sources.reverse();
    } else if is_symmetric(inst, &mnemonic) {
        sources.sort_unstable();
    }

    // A field that is 0 is as if the encoding lacked it. No two registers here can be taken for one another.
    let is_source = |index: usize| roles.as_flattened().iter().any(|&role| inst.position(role) == Some(index));
    let mut others = Vec::new();
    for (index, operand) in inst.operands.iter().enumerate().filter(|&(index, _)| !is_source(index)) {
        match operand.imm() {
            Some(0) => {}
            Some(value) => others.push(format!("{index}={value}")),
            None => others.push(spell(operand)?),
        }
    }
    others.sort_unstable();
    Some(format!("{mnemonic} {}; {}", sources.join(", "), others.join(", ")))
}

/// In `v_lshl_add_u32` it is the first operation that has the first two sources.
fn is_symmetric(inst: &Inst, mnemonic: &str) -> bool {
    let words = if inst.has(Prop::COMPARE) { 3 } else { 2 };
    let operation: String = mnemonic.split_inclusive('_').take(words).collect();
    inst.has(Prop::COMMUTABLE) && SYMMETRIC.iter().any(|word| operation.ends_with(word))
}
