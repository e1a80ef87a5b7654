//! Loads, stores and atomics: the family of instructions for each address space, and what its offset field holds.

use std::ops::Range;

use super::dag::{Id, Op, Width};
use super::lower::Lowering;
use super::{class_named, has_flat_scratch};
use crate::ir::{AddressSpace, Diagnostic, MemFlags, MemOperand, MemSize, Metadata, Operand, Pointer};
use crate::llvm_ir::Binary::{Add, LShr, Or, Shl};
use crate::llvm_ir::{self, Access, Instruction, Predicate, Type, Update, Value, signed};
use crate::passes::select::error;
use crate::target::{Feature, Generation, Opcode, SubReg, op};

const ALIAS_METADATA: [&str; 3] = ["tbaa", "alias.scope", "noalias"];

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Flat,
    Global,
    Scratch,
    Lds,
    /// A buffer instruction with a 64-bit address, for global memory before gfx8.
    Buffer,
    /// A buffer instruction on the wave's scratch memory.
    ScratchBuffer,
}

/// One access of at most 64 bits.
struct Piece<'i> {
    inst: &'i Instruction,
    family: Family,
    /// Its bytes, counted from the instruction's address.
    bytes: Range<u64>,
}

impl Piece<'_> {
    fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

fn address_of(inst: &Instruction) -> Value {
    inst.operands[inst.op.address().unwrap_or(0)]
}

impl Lowering<'_, '_> {
    fn space(&self, inst: &Instruction) -> AddressSpace {
        self.function.type_of(address_of(inst)).space().unwrap_or_default()
    }

    /// Fails on gfx6, which has no flat instructions.
    pub fn require_flat(&self, inst: &Instruction) -> Result<(), Diagnostic> {
        let subtarget = self.dag.machine.subtarget;
        if subtarget.generation() > Generation::Gfx6 {
            return Ok(());
        }
        let message = "has no flat addresses; use `ptr addrspace(1)`, or a GPU from gfx700 on";
        Err(error(inst.line, format!("the GPU `{}` {message}", subtarget.gpu())))
    }

    /// Cuts an access of this type into those that the GPU can make at its alignment.
    fn pieces<'i>(&self, inst: &'i Instruction, ty: Type, access: &Access) -> Result<Vec<Piece<'i>>, Diagnostic> {
        let subtarget = self.dag.machine.subtarget;
        let family = match self.space(inst) {
            AddressSpace::LOCAL => Family::Lds,
            AddressSpace::PRIVATE if has_flat_scratch(self.dag.machine.subtarget) => Family::Scratch,
            AddressSpace::PRIVATE => Family::ScratchBuffer,
            AddressSpace::GLOBAL
                if !subtarget.has(Feature::FlatForGlobal) && subtarget.generation() < Generation::Gfx8 =>
            {
                Family::Buffer
            }
            AddressSpace::GLOBAL if subtarget.generation() >= Generation::Gfx9 => Family::Global,
            _ => self.require_flat(inst).map(|()| Family::Flat)?,
        };
        let unaligned = if family == Family::Lds { Feature::UnalignedDsAccess } else { Feature::UnalignedBufferAccess };
        let largest = match family {
            Family::ScratchBuffer => access.align.min(4),
            _ if subtarget.has(Feature::UnalignedAccessMode) && subtarget.has(unaligned) && family != Family::Lds => 8,
            _ if access.align >= 4 && family != Family::Lds => 8,
            _ => access.align.min(8),
        };
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start < ty.bytes() {
            let size = largest.min(1 << (ty.bytes() - start).ilog2());
            pieces.push(Piece { inst, family, bytes: start..start + size });
            start += size;
        }
        Ok(pieces)
    }

    /// What the offset field of a family's instructions can hold.
    fn offsets(&self, family: Family) -> Range<i64> {
        let subtarget = self.dag.machine.subtarget;
        let limit = match subtarget.generation() {
            Generation::Gfx9 | Generation::Gfx11 => 1 << 12,
            Generation::Gfx10 => 1 << 11,
            Generation::Gfx12 => 1 << 23,
            _ => 1,
        };
        match family {
            // gfx6 checks the bounds before it adds the offset.
            Family::Lds if subtarget.generation() == Generation::Gfx6 => 0..1,
            Family::Lds => 0..1 << 16,
            Family::Buffer | Family::ScratchBuffer => 0..1 << 12,
            Family::Flat if subtarget.has(Feature::FlatSegmentOffsetBug) => 0..1,
            Family::Global => -limit..limit,
            Family::Flat | Family::Scratch => 0..limit,
        }
    }

    /// Makes the node of one access. `data` is what it writes.
    fn access(&mut self, piece: &Piece, op: Op, width: Width, data: &[Id], flags: MemFlags) -> Id {
        let (inst, pointer) = (piece.inst, address_of(piece.inst));
        let address = self.get(pointer);
        let address = self.dag.binary_with(Add, address, piece.bytes.start);
        let bits = self.dag[address].width.bits();
        let folded = self.dag.with_constant(address, Add).map(|(base, offset)| (base, signed(offset, bits)));
        let (base, offset) = folded.filter(|(_, it)| self.offsets(piece.family).contains(it)).unwrap_or((address, 0));
        let descriptor = match piece.family {
            Family::Buffer => Some(self.whole_memory()),
            Family::ScratchBuffer => Some(self.dag.fixed(Operand::read(super::calls::scratch_descriptor()))),
            _ => None,
        };
        let args = match descriptor {
            Some(descriptor) => [data, &[base, descriptor, self.dag.imm(0)]].concat(),
            None if piece.family == Family::Scratch => [data, &[base]].concat(),
            None => [&[base], data].concat(),
        };
        let access = inst.op.access().cloned().unwrap_or_default();
        let mut memory = MemOperand {
            flags,
            size: MemSize::Type { name: format!("s{}", piece.size() * 8).into(), bytes: piece.size() },
            pointer: Some(match pointer.id().and_then(|id| self.printer.slots.value(self.function, id)) {
                Some(name) => Pointer::Value(name.into()),
                None => Pointer::Constant(self.printer.typed(pointer).into()),
            }),
            offset: piece.bytes.start.cast_signed(),
            base_align: access.align,
            address_space: self.space(inst),
            scope: access.scope.clone(),
            ordering: access.ordering,
            failure_ordering: access.failure,
            metadata: ALIAS_METADATA.into_iter().filter_map(|it| Some((it, self.metadata(inst, it)?))).collect(),
        };
        memory.flags.set(MemFlags::VOLATILE, access.volatile);
        let is_rmw = flags.contains(MemFlags::LOAD | MemFlags::STORE);
        memory.flags.set(MemFlags::NON_TEMPORAL, inst.attached("nontemporal").is_some() && !is_rmw);
        memory.flags.set(MemFlags::INVARIANT, inst.attached("invariant.load").is_some());
        let id = self.dag.unique_node(op, width, &args);
        let mmra = self.metadata(inst, "mmra");
        let detail = self.dag[id].detail_mut();
        (detail.memory, detail.mmra, detail.offset) = (Some(memory), mmra, offset);
        if access.is_plain() && flags == MemFlags::LOAD {
            self.dag.chain_load(id);
        } else {
            self.dag.append_to_chain(id);
        }
        id
    }

    pub fn metadata(&self, inst: &Instruction, kind: &str) -> Option<Metadata> {
        inst.attached(kind).map(|node| Metadata::Numbered(self.printer.numbering.node(node)))
    }

    /// A buffer descriptor with the base 0, so that the instruction's address is the whole address.
    fn whole_memory(&mut self) -> Id {
        const DEFAULT_FORMAT: u64 = 0xf000;
        let words = [0, 0, 0, DEFAULT_FORMAT].into_iter().zip(0..).flat_map(|(value, word)| {
            let value = self.dag.imm(value.cast_signed());
            let value = self.dag.node(Op::Machine(op::S_MOV_B32, Some(class_named("sreg_32"))), Width::Word, &[value]);
            [value, self.dag.imm(SubReg::at(32 * word, 32).map_or(0, |sub| sub.id().into()))]
        });
        let words: Vec<_> = words.collect();
        self.dag.node(Op::Machine(op::REG_SEQUENCE, Some(class_named("sgpr_128"))), Width::Quad, &words)
    }

    /// `vector` is the name in the families that reach global memory, and `lds` that in LDS's.
    fn opcode(&self, family: Family, vector: &str, lds: &str, ending: &str) -> Opcode {
        self.dag.machine.opcode(&match family {
            Family::Flat => format!("FLAT_{vector}{ending}"),
            Family::Global => format!("GLOBAL_{vector}{ending}"),
            Family::Scratch => format!("SCRATCH_{vector}"),
            Family::Buffer => format!("BUFFER_{vector}_ADDR64{ending}"),
            Family::ScratchBuffer => format!("BUFFER_{vector}_OFFEN"),
            // From gfx9 on, `$m0` no longer bounds the address.
            Family::Lds if self.dag.machine.subtarget.generation() >= Generation::Gfx9 => format!("DS_{lds}_gfx9"),
            Family::Lds => format!("DS_{lds}"),
        })
    }

    pub fn load(&mut self, inst: &Instruction, access: &Access) -> Result<Id, Diagnostic> {
        let (pieces, width) = (self.pieces(inst, inst.ty, access)?, self.dag.machine.width(inst.ty));
        let is_whole = pieces.len() == 1 && width != Width::Lanes;
        let mut words = [self.dag.word(0); 2];
        for piece in &pieces {
            let (size, start) = (piece.size(), piece.bytes.start);
            let vector = ["LOAD_UBYTE", "LOAD_USHORT", "LOAD_DWORD", "LOAD_DWORDX2"][size.ilog2() as usize];
            let lds = ["READ_U8", "READ_U16", "READ_B32", "READ_B64"][size.ilog2() as usize];
            let opcode = self.opcode(piece.family, vector, lds, "");
            let own = if is_whole { width } else { Width::Word };
            let value =
                self.access(piece, Op::Machine(opcode, Some(self.dag.machine.class(own))), own, &[], MemFlags::LOAD);
            self.dag[value].zeros = own.ones() & !llvm_ir::ones(8 * size as u32);
            if is_whole {
                return Ok(value);
            }
            let (placed, word) = (self.dag.binary_with(Shl, value, start % 4 * 8), &mut words[start as usize / 4]);
            *word = self.dag.binary(Or, placed, *word);
        }
        Ok(if width == Width::Double { self.dag.join(words[0], words[1]) } else { self.dag.resize(words[0], width) })
    }

    pub fn store(&mut self, inst: &Instruction, access: &Access) -> Result<(), Diagnostic> {
        let ty = self.function.type_of(inst.operands[0]);
        let pieces = self.pieces(inst, ty, access)?;
        let mut value = self.get(inst.operands[0]);
        let width = self.dag[value].width.max(Width::Word);
        if !ty.bits().is_multiple_of(8) {
            value = self.dag.extend(value, ty.bits(), false, width);
        } else if pieces.len() > 1 || access.ordering.is_none() && self.dag[value].op == Op::Resize {
            value = self.dag.resize(value, width);
        }
        for piece in &pieces {
            let (size, start) = (piece.size(), piece.bytes.start);
            let word = if width == Width::Double && size < 8 { self.dag.part(value, start as u32 / 4) } else { value };
            let data = self.dag.binary_with(LShr, word, start % 4 * 8);
            let vector = ["BYTE", "SHORT", "DWORD", "DWORDX2"][size.ilog2() as usize];
            let opcode = self.opcode(piece.family, &format!("STORE_{vector}"), &format!("WRITE_B{}", size * 8), "");
            self.access(piece, Op::Machine(opcode, None), Width::Word, &[data], MemFlags::STORE);
        }
        Ok(())
    }

    /// `atomicrmw`, or `cmpxchg` if there is no `update`. Returns the old value, and for the latter its success.
    pub fn atomic(
        &mut self,
        inst: &Instruction,
        update: Option<Update>,
        access: &Access,
    ) -> Result<Vec<Id>, Diagnostic> {
        let ty = self.function.type_of(inst.operands[1]);
        let (piece, width) = (&self.pieces(inst, ty, access)?[0], self.dag.machine.width(ty));
        let is_gfx11 = self.dag.machine.subtarget.generation() >= Generation::Gfx11;
        let (vector, lds, kind) = match update {
            Some(Update::Xchg) => ("SWAP", "WRXCHG", 'B'),
            Some(Update::Add) => ("ADD", "ADD", 'U'),
            Some(Update::Sub) => ("SUB", "SUB", 'U'),
            Some(Update::And) => ("AND", "AND", 'B'),
            Some(Update::Or) => ("OR", "OR", 'B'),
            Some(Update::Xor) => ("XOR", "XOR", 'B'),
            Some(Update::Max) => ("SMAX", "MAX", 'I'),
            Some(Update::Min) => ("SMIN", "MIN", 'I'),
            Some(Update::UMax) => ("UMAX", "MAX", 'U'),
            Some(Update::UMin) => ("UMIN", "MIN", 'U'),
            Some(Update::IncWrap) => ("INC", "INC", 'U'),
            Some(Update::DecWrap) => ("DEC", "DEC", 'U'),
            Some(Update::Nand | Update::SubCond | Update::SubSat) | None => {
                ("CMPSWAP", if is_gfx11 { "CMPSTORE" } else { "CMPST" }, 'B')
            }
        };
        let vector = format!("ATOMIC_{vector}{}", if width == Width::Double { "_X2" } else { "" });
        let opcode = |ending| self.opcode(piece.family, &vector, &format!("{lds}{ending}_{kind}{}", ty.bits()), ending);
        // LDS has no swap that returns nothing.
        let always_returns = lds == "WRXCHG" && piece.family == Family::Lds;
        let op = Op::Atomic(opcode("_RTN"), opcode(if always_returns { "_RTN" } else { "" }));
        let values: Vec<_> = inst.operands[1..].iter().map(|&value| self.get(value)).collect();
        let data = match values[..] {
            [expected, new] if piece.family == Family::Lds && is_gfx11 => vec![new, expected],
            [expected, new] if piece.family != Family::Lds && width == Width::Word => {
                vec![self.dag.node(Op::Join, Width::Double, &[new, expected])]
            }
            [expected, new] if piece.family != Family::Lds => {
                let words = [self.dag.halves(new), self.dag.halves(expected)].concat();
                vec![self.dag.node(Op::Join, Width::Quad, &words)]
            }
            _ => values.clone(),
        };
        // A buffer atomic returns in the registers of its data.
        let own = if piece.family == Family::Buffer { self.dag[data[0]].width } else { width };
        let mut old = self.access(piece, op, own, &data, MemFlags::LOAD | MemFlags::STORE);
        if own != width {
            old = self.dag.node(Op::ExtractSubreg(0), width, &[old]);
        }
        if update.is_some() {
            return Ok(vec![old]);
        }
        let success = self.dag.compare(Predicate::Eq, old, values[0]);
        self.dag[success].detail_mut().mmra = self.metadata(inst, "mmra");
        Ok(vec![old, success])
    }

    /// The upper word of the flat addresses of LDS or of scratch memory.
    pub fn aperture(&mut self, space: AddressSpace) -> Id {
        let (machine, is_lds) = (self.dag.machine, space == AddressSpace::LOCAL);
        if machine.subtarget.generation() >= Generation::Gfx9 {
            let base = super::register_named(if is_lds { "src_shared_base" } else { "src_private_base" });
            let base = self.dag.fixed(Operand::read(base));
            let base =
                self.dag.node(Op::Machine(op::S_MOV_B64, Some(machine.scalar(Width::Double))), Width::Double, &[base]);
            return self.dag.part(base, 1);
        }
        // Before gfx9 it is among the kernel's hidden arguments. gfx7 counts the offset in words.
        let offset = if is_lds { 196 } else { 192 };
        let arguments = self.hidden_arguments();
        let load = self.load_constant(arguments, Width::Word, class_named("sreg_32_xm0_xexec"), None);
        self.dag[load].detail_mut().offset =
            if machine.subtarget.generation() < Generation::Gfx8 { offset / 4 } else { offset };
        load
    }
}
