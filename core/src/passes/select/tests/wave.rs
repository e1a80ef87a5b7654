//! Runs selected MIR for a small wave, with one program counter and a mask of active lanes.
//!
//! A phi acts as the copies that it will become: one at the end of each predecessor, under that block's mask, and one
//! at the top of its own block, once the lanes have rejoined. Whatever is undefined is garbage.

use rustc_hash::FxHashMap;

use super::alu;
use super::world::{LDS, SCRATCH, World, scramble};
use crate::ir::{BlockId, Function, Inst, InstId, Operand, Reg};
use crate::target::{OperandType, PhysReg, Prop, Role, op};

pub const LANES: usize = 6;

/// A scalar register has the same value in every lane.
type Lanes = [u128; LANES];

pub struct Wave<'a> {
    pub function: &'a Function,
    pub exec: u64,
    pub registers: FxHashMap<Reg, Lanes>,
    pub worlds: [World; LANES],
    /// Whether a load only guesses, so that any answer is right.
    pub is_guess: &'a dyn Fn(InstId) -> bool,
}

fn garbage(seed: impl std::hash::Hash + Copy) -> Lanes {
    std::array::from_fn(|lane| u128::from(scramble((seed, lane))) * (1 + (1 << 64)))
}

pub fn vgpr(index: usize) -> Reg {
    PhysReg::vgpr(index as u32).expect("a low register").into()
}

impl Wave<'_> {
    fn active(&self) -> impl Iterator<Item = usize> + use<> {
        let exec = self.exec;
        (0..LANES).filter(move |lane| exec >> lane & 1 == 1)
    }

    /// Its size, and whether each lane has its own.
    fn shape(&self, register: Reg) -> (u32, bool) {
        match register.virt().and_then(|it| self.function[it].class) {
            Some(class) => (class.bits(), !class.is_sgpr()),
            None => register.phys().map_or((0, false), |it| (it.bits(), it.is_vector())),
        }
    }

    fn read(&self, operand: &Operand) -> Lanes {
        let Some(operand) = operand.reg() else { return [operand.imm().unwrap_or(0).cast_unsigned().into(); LANES] };
        let whole = match operand.reg.phys().map(|it| it.to_string()).as_deref() {
            Some("exec" | "exec_lo") => [self.exec.into(); LANES],
            Some("src_shared_base") => [(LDS << 32).into(); LANES],
            Some("src_private_base") => [(SCRATCH << 32).into(); LANES],
            Some(_) => self.registers.get(&operand.reg).copied().unwrap_or([0; LANES]),
            None => self.registers[&operand.reg],
        };
        whole.map(|value| operand.sub.map_or(value, |sub| value >> sub.offset() & ((1 << sub.bits()) - 1)))
    }

    fn scalar(&self, operand: &Operand) -> u64 {
        self.read(operand)[0] as u64
    }

    fn blend(&self, register: Reg, old: Option<Lanes>, new: Lanes) -> Lanes {
        let ((bits, is_vector), old) = (self.shape(register), old.unwrap_or_else(|| garbage(register)));
        let pick = |lane: usize| [old[lane], new[lane]][(self.exec >> lane & 1) as usize];
        std::array::from_fn(|lane| (if is_vector { pick(lane) } else { new[0] }) & u128::MAX >> (128 - bits))
    }

    fn write(&mut self, operand: &Operand, new: Lanes) {
        let register = operand.reg().expect("a result").reg;
        let value = self.blend(register, self.registers.get(&register).copied(), new);
        self.registers.insert(register, value);
    }

    pub fn run(&mut self) {
        let function = self.function;
        let (mut block, mut staged) = (BlockId::ENTRY, FxHashMap::<InstId, Lanes>::default());
        let phis = |block| function.insts(block).filter(|&id| function[id].opcode == op::PHI);
        let result = |id: InstId| function[id].defs().next().expect("a phi has a result").reg;
        for _ in 0..100_000 {
            let mut came_in = 0;
            for is_vector in [false, true] {
                for id in phis(block).filter(|&id| self.shape(result(id)).1 == is_vector).collect::<Vec<_>>() {
                    self.write(&function[id].operands[0], staged[&id]);
                }
                if is_vector {
                    break;
                }
                for inst in function.insts(block).map(|id| &function[id]) {
                    came_in = self.exec;
                    match inst.opcode {
                        op::SI_END_CF => self.exec |= self.scalar(&inst.operands[0]),
                        op::SI_ELSE => self.exec |= self.scalar(&inst.operands[1]),
                        _ => continue,
                    }
                    break;
                }
            }
            let (branches, body): (Vec<_>, Vec<_>) =
                function.insts(block).partition(|&id| function[id].has(Prop::TERMINATOR));
            body.into_iter().for_each(|id| self.step(id));
            // What `SI_IF` defines is never a phi's input, so the copies can all come before the branches.
            for id in function.successors(block).flat_map(phis) {
                let inputs = function[id].operands[1..].chunks(2).find(|input| input[1] == Operand::Block(block));
                let value = self.read(&inputs.expect("an input for each edge")[0]);
                staged.insert(id, self.blend(result(id), staged.get(&id).copied(), value));
            }
            let mut target = None;
            for inst in branches.into_iter().map(|id| &function[id]) {
                if inst.has(Prop::RETURN) {
                    if inst.has(Prop::CALL) {
                        self.call(inst);
                    }
                    return;
                } else if self.jumps(inst, came_in) {
                    target = inst.operands.iter().find_map(Operand::block);
                    break;
                }
            }
            block = target.or(function.next_block(block)).expect("the last block does not fall through");
        }
        panic!("the wave does not end");
    }

    fn jumps(&mut self, inst: &Inst, came_in: u64) -> bool {
        let operands = &inst.operands;
        match inst.opcode {
            op::SI_IF | op::SI_ELSE => {
                let waiting = if inst.opcode == op::SI_IF { self.exec & !self.scalar(&operands[1]) } else { came_in };
                self.write(&operands[0], [waiting.into(); LANES]);
                self.exec &= !waiting;
                self.exec == 0
            }
            op::SI_LOOP => {
                self.exec &= !self.scalar(&operands[0]);
                self.exec != 0
            }
            op::S_CBRANCH_VCCNZ => {
                let vcc = [PhysReg::VCC, PhysReg::VCC_LO].into_iter().find_map(|it| self.registers.get(&it.into()));
                let taken = vcc.expect("a condition")[0] as u64;
                assert!(taken == 0 || taken == self.exec, "lanes disagree on a uniform branch");
                taken != 0
            }
            _ => true,
        }
    }

    fn call(&mut self, inst: &Inst) {
        let callee =
            inst.operands.iter().find_map(|it| if let Operand::Global(name) = it { Some(&name[1..]) } else { None });
        let passed: Vec<_> = (0..31).map(vgpr).filter(|&it| inst.uses().any(|used| used.reg == it)).collect();
        let mut results = [0; LANES];
        for lane in self.active() {
            let words = passed.iter().map(|it| self.registers[it][lane] as u32).collect();
            results[lane] = self.worlds[lane].call(callee.expect("a direct call"), words).into();
        }
        (0..2).for_each(|word| self.write(&Operand::def(vgpr(word)), results.map(|it: u128| it >> (32 * word))));
        self.registers.remove(&PhysReg::M0.into());
    }

    fn step(&mut self, id: InstId) {
        let inst = &self.function[id];
        let (operands, name) = (&inst.operands, inst.opcode.name());
        let value = match inst.opcode {
            op::PHI | op::SI_END_CF | op::ATOMIC_FENCE | op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN => return,
            op::SI_CALL => return self.call(inst),
            op::IMPLICIT_DEF | op::SI_PC_ADD_REL_OFFSET | op::S_LOAD_DWORDX2_IMM => garbage(id),
            op::S_LOAD_DWORD_IMM => {
                [if matches!(inst.imm(Role::Offset), Some(49 | 196)) { LDS } else { SCRATCH }.into(); LANES]
            }
            op::COPY | op::V_MOV_B64_PSEUDO | op::S_MOV_B64_IMM_PSEUDO => self.read(&operands[1]),
            op::SI_IF_BREAK => [(self.exec & self.scalar(&operands[1]) | self.scalar(&operands[2])).into(); LANES],
            op::REG_SEQUENCE => {
                let words: Vec<_> = operands[1..].iter().step_by(2).map(|word| self.read(word)).collect();
                std::array::from_fn(|lane| words.iter().rev().fold(0, |high, word| high << 32 | word[lane]))
            }
            _ if !inst.memory.is_empty() => return self.access(id, &name),
            _ => return self.arithmetic(inst, &name),
        };
        self.write(&operands[0], value);
    }

    fn arithmetic(&mut self, inst: &Inst, name: &str) {
        let stem = name[2..].trim_end_matches("_e64").trim_end_matches("_e32").trim_end_matches("_pseudo");
        let takes_mask = ["CNDMASK", "ADDC", "SUBB"].iter().any(|it| stem.starts_with(it));
        let sources: Vec<_> = [Role::Src0, Role::Src1, Role::Src2]
            .iter()
            .filter_map(|&it| inst.operand(it))
            .map(|it| self.read(it))
            .collect();
        let results: [_; LANES] = std::array::from_fn(|lane| {
            let bit = |index: usize, value: u64| if takes_mask && index == 2 { value >> lane & 1 } else { value };
            alu::compute(
                stem,
                &sources.iter().enumerate().map(|(index, it)| bit(index, it[lane] as u64)).collect::<Vec<_>>(),
            )
        });
        let flags = [self.active().map(|lane| u128::from(results[lane].1) << lane).sum(); LANES];
        self.write(&inst.operands[0], if stem.starts_with("CMP") { flags } else { results.map(|it| it.0.into()) });
        if inst.opcode.num_defs() == 2 {
            self.write(&inst.operands[1], flags);
        }
    }

    fn access(&mut self, id: InstId, name: &str) {
        let inst = &self.function[id];
        let words: Vec<_> = name.split('_').collect();
        let has = |wanted: &str| wanted.split(' ').any(|word| words.contains(&word));
        let sizes = [("UBYTE BYTE U8 B8", 1), ("USHORT SHORT U16 B16", 2), ("DWORDX2 X2 B64 U64 I64", 8)];
        let bytes = sizes.iter().find(|it| has(it.0)).map_or(4, |it| it.1);
        assert_eq!(inst.memory[0].bytes(), Some(bytes), "{name}");
        assert!(!inst.uses_phys(PhysReg::M0) || self.registers.contains_key(&PhysReg::M0.into()), "$m0 is not set");
        let segment = if has("DS") { Some(LDS) } else { has("SCRATCH OFFEN").then_some(SCRATCH) };
        let addresses = self.read(inst.operand(Role::Vaddr).or(inst.operand(Role::Addr)).expect("an address"));
        let is_data = |(info, _): &(&crate::target::OperandInfo, _)| {
            info.kind == OperandType::Register
                && matches!(info.role, Some(Role::Vdata | Role::VdataIn | Role::Data0 | Role::Data1))
        };
        let inputs = inst.opcode.operands().iter().zip(&inst.operands).skip(inst.opcode.num_defs());
        let data: Vec<_> = inputs.filter(is_data).map(|it| self.read(it.1)).collect();
        let mut results = [0; LANES];
        for lane in self.active() {
            let address = (addresses[lane] as u64).wrapping_add_signed(inst.imm(Role::Offset).expect("an offset"));
            let address = segment.map_or(address, |segment| segment << 32 | address & 0xffff_ffff);
            let mask = u64::MAX >> (64 - 8 * bytes);
            let first = data.first().map_or(0, |it| it[lane]);
            let [a, b] = [first, data.get(1).map_or(first >> (8 * bytes), |it| it[lane])].map(|it| it as u64 & mask);
            let (world, operation) = (&mut self.worlds[lane], words[if has("ATOMIC") { 2 } else { 1 }]);
            assert!(!(has("ATOMIC") && bytes == 8 && address >> 32 == SCRATCH), "a wide atomic on scratch memory");
            results[lane] = u128::from(match operation {
                "LOAD" | "READ" if (self.is_guess)(id) && lane % 2 == 0 => scramble(address) >> 1 & mask,
                "LOAD" | "READ" => world.load(address, bytes),
                "CMPST" => world.swap(address, bytes, a, b),
                "CMPSTORE" | "CMPSWAP" => world.swap(address, bytes, b, a),
                "STORE" | "WRITE" | "SWAP" | "WRXCHG" => world.update(address, bytes, "xchg", a),
                "INC" | "DEC" => world.update(address, bytes, &format!("u{}_wrap", operation.to_lowercase()), a),
                "MIN" | "MAX" if has("U32 U64") => {
                    world.update(address, bytes, &format!("u{}", operation.to_lowercase()), a)
                }
                "SMIN" | "SMAX" => world.update(address, bytes, &operation[1..].to_lowercase(), a),
                _ => world.update(address, bytes, &operation.to_lowercase(), a),
            });
        }
        if inst.opcode.num_defs() > 0 {
            self.write(&inst.operands[0], results);
        }
    }
}
