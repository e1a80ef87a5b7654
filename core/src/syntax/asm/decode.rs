//! Makes an instruction of a statement: picks the opcode whose spelling fits best, and gives it LLVM's operands.
//!
//! A register for which the opcode has no place, such as the second of a list of addresses or one of a dual
//! instruction's second half, follows the declared operands. So no register that is written is ever lost.

use super::expression::{Symbols, evaluate};
use super::register::{self, half_of, with_high_bits};
use super::statement::{Statement, Value};
use super::waits;
use crate::ir::{Inst, Operand, Reg};
use crate::target::{Families, Field, Opcode, OperandInfo, OperandType, PhysReg, Prop, Role, Spelling, Words, op};

/// What decoding depends on besides the instruction's own text.
pub struct Decoder {
    /// The GPUs that the text may be for.
    pub families: Families,
    pub symbols: Symbols,
    /// The operand of the last `s_set_vgpr_msb`: two bits each for three sources and the result.
    pub high_bits: u8,
}

pub struct Decoded {
    pub inst: Inst,
    /// A field that should be a register, but cannot be read as one.
    pub unread: Option<String>,
    /// It names all of `vcc` where the wave size decides.
    pub is_wave64: bool,
}

impl Decoder {
    pub fn new(families: Families) -> Self {
        Self { families, symbols: Symbols::default(), high_bits: 0 }
    }

    /// `code` has no label or comment.
    pub fn decode(&self, code: &str) -> Decoded {
        let Some((first, second)) = code.split_once("::") else { return self.plain(code) };
        let (mut first, second) = (self.plain(first), self.plain(second.trim_ascii()));
        let declared = first.inst.operands.iter().take_while(|operand| !operand.is_implicit()).count();
        let (implicit, explicit): (Vec<_>, Vec<_>) =
            second.inst.operands.into_iter().filter(|operand| operand.reg().is_some()).partition(Operand::is_implicit);
        first.inst.operands.splice(declared..declared, explicit);
        first.inst.operands.extend(implicit);
        if second.inst.opcode == Opcode::UNKNOWN {
            first.inst.opcode = Opcode::UNKNOWN;
        }
        Decoded { unread: first.unread.or(second.unread), ..first }
    }

    fn plain(&self, code: &str) -> Decoded {
        let statement = Statement::parse(code, &self.symbols);
        let spellings = statement.mnemonic.map_or(&[][..], |mnemonic| mnemonic.spellings);
        let unknown = Spelling { opcode: Opcode::UNKNOWN, families: self.families, fields: &[], words: Words::empty() };
        let spelling = spellings.iter().min_by_key(|spelling| self.misfit(&statement, spelling)).unwrap_or(&unknown);
        self.build(&statement, spelling)
    }

    /// The fields of `spelling` that the statement fills. The implicit ones may be left out.
    fn fields(statement: &Statement, spelling: &Spelling) -> impl Iterator<Item = Field> + use<> {
        let all = statement.values.len() >= spelling.fields.len();
        spelling.fields.iter().copied().filter(move |field| all || *field != Field::Implicit)
    }

    /// Lower is better, and earlier parts outweigh later ones.
    fn misfit(&self, statement: &Statement, spelling: &Spelling) -> impl Ord + use<> {
        let opcode = spelling.opcode;
        let clashes = |(field, value): &(Field, &Value)| match (field, value) {
            (Field::Off, value) => !matches!(value, Value::Off),
            (Field::Implicit, Value::Registers(regs)) => !regs.iter().all(|reg| is_implicit(opcode, *reg)),
            (Field::Implicit, _) => true,
            (Field::Operand(index), value) => opcode.operands().get((*index).into()).is_some_and(|info| match value {
                Value::Registers(_) => matches!(info.kind, OperandType::Immediate | OperandType::Label),
                Value::Number(_) => info.is_register,
                Value::Off => !opcode.has(Prop::EXP),
                Value::Other(_) => false,
            }),
        };
        let differing = spelling.words ^ statement.words;
        let is_atomic = opcode.has(Prop::ATOMIC_RET | Prop::ATOMIC_NO_RET | Prop::SMRD) && !opcode.has(Prop::DS);
        (
            differing.contains(Words::LDS),
            Self::fields(statement, spelling).count().abs_diff(statement.values.len()),
            Self::fields(statement, spelling).zip(&statement.values).filter(clashes).count(),
            is_atomic && (opcode.num_defs() > 0) != statement.asks_for_result(),
            (differing - Words::LO16 - Words::HI16 - (Words::E32 | Words::E64).difference(statement.words))
                .bits()
                .count_ones(),
            !spelling.families.intersects(self.families),
            spelling.words.contains(Words::E64),
        )
    }

    fn build(&self, statement: &Statement, spelling: &Spelling) -> Decoded {
        let opcode = spelling.opcode;
        let declared = opcode.operands();
        let blank = |info: &OperandInfo| if info.is_register { Operand::read(Reg::None) } else { Operand::Imm(0) };
        let mut operands: Vec<Operand> = declared.iter().map(blank).collect();
        let (mut unread, mut is_wave64) = (None, false);

        let fields = Self::fields(statement, spelling).map(Some).chain(std::iter::repeat(None));
        for (field, value) in fields.zip(&statement.values) {
            let index = if let Some(Field::Operand(index)) = field { Some(usize::from(index)) } else { None };
            match (value, index) {
                (Value::Registers(regs), _) if field == Some(Field::Implicit) => {
                    is_wave64 |= regs[..] == [PhysReg::VCC]
                }
                (Value::Registers(regs), _) => {
                    let is_result = index.is_some_and(|index| index < opcode.num_defs());
                    for (position, &reg) in regs.iter().enumerate() {
                        let reg = index.map_or(reg, |index| self.meant(reg, spelling, index));
                        let operand = if is_result { Operand::def(reg) } else { Operand::read(reg) };
                        match index.filter(|_| position == 0) {
                            Some(index) => operands[index] = operand,
                            None => operands.push(operand),
                        }
                    }
                }
                (Value::Number(number), Some(index)) => operands[index] = Operand::Imm(*number),
                (Value::Other(text), _) => {
                    let info = index.and_then(|index| declared.get(index));
                    if register::is_meant(text) || info.is_some_and(|info| info.is_register) {
                        unread = Some((*text).to_owned());
                    } else if let Some(index) = index {
                        operands[index] = Operand::Other((*text).into());
                    }
                }
                (Value::Number(_) | Value::Off, _) => {}
            }
        }
        mirror_ties(opcode, &mut operands);
        let mut inst = Inst::new(opcode, operands);
        self.set_immediates(statement, &mut inst);
        Decoded { inst, unread, is_wave64 }
    }

    /// The register that operand `index` means when `reg` is written.
    fn meant(&self, reg: PhysReg, spelling: &Spelling, index: usize) -> PhysReg {
        let opcode = spelling.opcode;
        let role = opcode.operands().get(index).and_then(|info| info.role);
        let follows_literal = opcode.operand_index(Role::Imm).is_some_and(|literal| literal < index);
        let slot = match role {
            Some(Role::Vdata) if opcode.has(Prop::FLAT) => 1,
            Some(Role::Vdst | Role::Vdata) => 3,
            Some(Role::Src1) if follows_literal => 2,
            Some(Role::Src0 | Role::Addr | Role::Vaddr | Role::Vaddr0) => 0,
            Some(Role::Src1 | Role::Data0 | Role::Vaddr1) => 1,
            Some(Role::Src2 | Role::Data1 | Role::Vaddr2) => 2,
            _ => 4,
        };
        let reg = with_high_bits(reg, self.high_bits.checked_shr(2 * slot).unwrap_or(0) & 3);
        let is_half = spelling.words.intersects(Words::LO16 | Words::HI16)
            && matches!(role, Some(Role::Vdst | Role::Vdata | Role::Data0));
        half_of(reg, spelling.words.contains(Words::HI16)).filter(|_| is_half).unwrap_or(reg)
    }

    /// Fills in the immediates that are written as names or modifiers, as far as waits depend on them.
    fn set_immediates(&self, statement: &Statement, inst: &mut Inst) {
        for &(name, value) in &statement.modifiers {
            let (role, number) = match name {
                "gds" => (Role::Gds, Some(1)),
                "offset" => (Role::Offset, evaluate(value, &self.symbols)),
                "wait_exp" => (Role::Waitexp, evaluate(value, &self.symbols)),
                "tgt" => (Role::Tgt, export_target(value)),
                _ => continue,
            };
            inst.set_imm(role, number.unwrap_or(0));
        }
        let operand = match inst.opcode {
            op::S_SENDMSG | op::S_SENDMSGHALT if statement.rest.contains("GS_DONE") => Operand::Imm(3),
            op::S_SENDMSG | op::S_SENDMSGHALT if statement.rest.contains("DEALLOC_VGPRS") => Operand::Imm(3),
            opcode if waits::is_wait(opcode) => waits::operand(opcode, statement.rest, &self.symbols),
            _ => return,
        };
        if let Some(index) = inst.position(Role::Simm16) {
            inst.operands[index] = operand;
        }
    }
}

fn is_implicit(opcode: Opcode, reg: PhysReg) -> bool {
    opcode.implicit_defs().iter().chain(opcode.implicit_uses()).any(|implicit| implicit.overlaps(reg))
}

/// Assembly writes only one of two operands that are tied.
fn mirror_ties(opcode: Opcode, operands: &mut [Operand]) {
    for (source, info) in opcode.operands().iter().enumerate() {
        let Some(result) = info.tied_to.map(usize::from) else { continue };
        match [result, source].map(|index| operands[index].reg().and_then(|operand| operand.reg.phys())) {
            [Some(reg), None] => operands[source] = Operand::read(reg),
            [None, Some(reg)] => operands[result] = Operand::def(reg),
            _ => {}
        }
    }
}

fn export_target(name: &str) -> Option<i64> {
    let (kind, number) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
    let kinds =
        [("mrt", 0), ("mrtz", 8), ("null", 9), ("pos", 12), ("prim", 20), ("dual_src_blend", 21), ("param", 32)];
    Some(kinds.iter().find(|(known, _)| *known == kind)?.1 + i64::from(number.parse::<u8>().unwrap_or(0)))
}
