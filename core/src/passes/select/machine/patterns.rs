//! The patterns of `AMDGPUDAGToDAGISel`, matched users first. An instruction may cover a node that has no other user.

use super::Machine;
use super::dag::{Dag, Id, Op, Width};
use crate::llvm_ir::Binary::{self, AShr, Add, And, LShr, Or, Shl, Sub, Xor};
use crate::llvm_ir::{Predicate, ones, signed};
use crate::target::inline::INLINE_INTEGERS;
use crate::target::{Feature, Generation, Opcode, op};

/// From gfx9 on: `outer(inner(a, b), c)` is one instruction.
const FUSED: [(Binary, Binary, Opcode); 7] = [
    (Or, And, op::V_AND_OR_B32_e64),
    (Or, Shl, op::V_LSHL_OR_B32_e64),
    (Or, Or, op::V_OR3_B32_e64),
    (Add, Shl, op::V_LSHL_ADD_U32_e64),
    (Add, Add, op::V_ADD3_U32_e64),
    (Add, Xor, op::V_XAD_U32_e64),
    (Shl, Add, op::V_ADD_LSHL_U32_e64),
];

struct Matcher<'d, 'a> {
    dag: &'d mut Dag<'a>,
    machine: &'a Machine<'a>,
    uses: Vec<u32>,
}

pub fn select(dag: &mut Dag, end: Id) {
    let (nodes, uses) = dag.live(end);
    let mut matcher = Matcher { machine: dag.machine, dag, uses };
    nodes.iter().for_each(|&id| matcher.shift_before_masking(id));
    let (nodes, uses) = matcher.dag.live(end);
    matcher.uses = uses;
    nodes.iter().rev().for_each(|&id| matcher.select(id));
    for index in 0..dag.nodes.len() {
        for place in 0..dag.nodes[index].args.len() {
            let arg = &dag[dag.nodes[index].args[place]];
            if arg.op == Op::Same {
                dag.nodes[index].args[place] = arg.args[0];
            }
        }
    }
}

/// The letter of an operand's type in an opcode's name.
fn kind(predicate: Predicate) -> char {
    if predicate.is_signed() { 'I' } else { 'U' }
}

impl Matcher<'_, '_> {
    fn has_one_use(&self, id: Id) -> bool {
        self.uses.get(id.0) == Some(&1)
    }

    /// The operands of a node with one user, if it is this operation.
    fn covered(&self, id: Id, op: Binary) -> Option<(Id, Id)> {
        if self.has_one_use(id) { self.dag.operands(id, op) } else { None }
    }

    /// Makes new nodes stand where `id` does.
    fn work_on(&mut self, id: Id) {
        (self.dag.order, self.dag.origin) = (self.dag[id].order, self.dag[id].origin);
    }

    /// A shared `(x & a) << b` becomes `(x << b) & (a << b)`, since a shift by it needs no mask.
    fn shift_before_masking(&mut self, id: Id) {
        let Some((masked, amount)) = self.dag.with_constant(id, Shl) else { return };
        let Some((x, mask)) = self.dag.with_constant(masked, And) else { return };
        if !self.has_one_use(id) && self.has_one_use(masked) && matches!(self.dag[x].op, Op::CopyFromReg(_)) {
            self.work_on(id);
            let shifted = self.dag.binary_with(Shl, x, amount);
            let mask = self.dag.constant(self.dag[id].width, mask << amount);
            (self.dag[id].op, self.dag[id].args) = (Op::Binary(And), [shifted, mask][..].into());
        }
    }

    fn select(&mut self, id: Id) {
        self.work_on(id);
        let (width, args) = (self.dag[id].width, self.dag[id].args.clone());

        let (opcode, args) = match self.dag[id].op {
            Op::Binary(op) if width == Width::Lanes => self.lane_logic(op, args[0], args[1]),
            Op::Binary(op @ (Add | Sub)) if width == Width::Double => return self.add_double(id, op),
            Op::Binary(op) => {
                self.combined(id, op, args[0], args[1]).unwrap_or_else(|| self.plain(op, args[0], args[1]))
            }
            Op::Compare(predicate) => self.compare(predicate, &args),
            Op::Select => (op::V_CNDMASK_B32_e64, vec![args[2], args[1], args[0]]),
            Op::MinMax(predicate) => {
                let name = if predicate.holds(8, 0, 1) { "MIN" } else { "MAX" };
                (self.machine.opcode(&format!("V_{name}_{}{}_e64", kind(predicate), width.bits())), args.to_vec())
            }
            Op::ExtractSubreg(0) if self.has_one_use(id) => return self.dag[id].order = self.dag[args[0]].order,
            Op::Resize if self.dag[args[0]].is_ordinary_load() && self.has_one_use(args[0]) => {
                return self.dag[id].op = Op::Same;
            }
            Op::Resize => {
                if let Some(late) = self.dag[id].detail.as_ref().and_then(|detail| detail.order_of_user)
                    && self.has_one_use(id)
                {
                    self.dag[id].order = late;
                }
                (op::COPY, args.to_vec())
            }
            Op::ZeroExtend if self.clears_upper_half(args[0]) => return self.dag[id].op = Op::Same,
            Op::ZeroExtend => {
                let mask = self.dag.imm(0xffff);
                let mask =
                    self.dag.node(Op::Machine(op::S_MOV_B32, Some(self.machine.scalar(width))), Width::Half, &[mask]);
                (op::V_AND_B32_e64, vec![mask, args[0]])
            }
            Op::Atomic(returning, silent) => {
                let opcode = if self.uses[id.0] > 0 { returning } else { silent };
                return self.dag[id].op = Op::Machine(opcode, (opcode == returning).then(|| self.machine.class(width)));
            }
            _ => return,
        };
        (self.dag[id].op, self.dag[id].args) = (Op::Machine(opcode, Some(self.machine.class(width))), args.into());
    }

    /// Loads and 16-bit arithmetic do, but llc 20 does not know that of an atomic load.
    fn clears_upper_half(&self, id: Id) -> bool {
        self.dag[id].is_ordinary_load()
            || matches!(self.dag[id].op, Op::MinMax(_) | Op::Binary(Add | Sub | Binary::Mul | Shl | LShr | AShr))
    }

    fn compare(&self, predicate: Predicate, args: &[Id]) -> (Opcode, Vec<Id>) {
        let name = predicate.name().trim_start_matches(['u', 's']).to_ascii_uppercase();
        let (kind, bits) = (kind(predicate), self.dag[args[0]].width.bits());
        (self.machine.opcode(&format!("V_CMP_{name}_{kind}{bits}_e64")), args.to_vec())
    }

    fn lane_logic(&mut self, op: Binary, a: Id, b: Id) -> (Opcode, Vec<Id>) {
        match self.dag[a].op {
            Op::Compare(predicate) if op == Xor && self.dag.value(b) == Some(1) && self.has_one_use(a) => {
                self.compare(predicate.negated(), &self.dag[a].args)
            }
            _ => (self.machine.lane_opcode(&op.name().to_ascii_uppercase()), vec![a, b]),
        }
    }

    fn add_double(&mut self, id: Id, op: Binary) {
        let (a, b) = (self.dag[id].args[0], self.dag[id].args[1]);
        let (op, args) = if op == Add && self.machine.subtarget.has(Feature::LshlAddU64Inst) {
            (Op::Machine(op::V_LSHL_ADD_U64_e64, Some(self.machine.class(Width::Double))), vec![a, self.dag.imm(0), b])
        } else {
            let (first, second) = match op {
                Add => (op::V_ADD_CO_U32_e64, op::V_ADDC_U32_e64),
                _ => (op::V_SUB_CO_U32_e64, op::V_SUBB_U32_e64),
            };
            let [a, b] = [a, b].map(|whole| {
                [0, 1].map(|word| match self.dag.value(whole) {
                    Some(value) => self.dag.word(value >> (32 * word)),
                    None => self.dag.unique_node(Op::ExtractSubreg(word), Width::Word, &[whole]),
                })
            });
            let low = self.dag.valu(first, Width::Word, &[a[0], b[0]]);
            let carry = self.dag.node(Op::Carry, Width::Lanes, &[low]);
            (Op::Join, vec![low, self.dag.valu(second, Width::Word, &[a[1], b[1], carry])])
        };
        (self.dag[id].op, self.dag[id].args) = (op, args.into());
        self.dag[id].flags = Default::default();
    }

    /// A shift reads only the low bits of its amount, so a mask that keeps those is needless.
    fn amount(&self, id: Id, width: Width) -> Id {
        let read = ones(width.bits().ilog2());
        let keeps = |&(bare, mask): &(Id, u64)| read & !(mask | self.dag[bare].zeros) == 0;
        self.dag.with_constant(id, And).filter(keeps).map_or(id, |(bare, _)| bare)
    }

    /// One instruction for one operation.
    fn plain(&mut self, op: Binary, a: Id, b: Id) -> (Opcode, Vec<Id>) {
        let (width, subtarget) = (self.dag[a].width, self.machine.subtarget);
        let (name, bits) = (op.name().to_ascii_uppercase(), width.bits());
        let name = match op {
            And | Or | Xor => format!("V_{name}_B32"),
            Add | Sub if width == Width::Word && subtarget.generation() < Generation::Gfx9 => {
                format!("V_{name}_CO_U32")
            }
            Add | Sub => format!("V_{name}_U{bits}"),
            Shl | LShr | AShr => {
                let (name, kind) = (if op == Shl { "LSHL" } else { &name }, if op == AShr { 'I' } else { 'B' });
                let amount = self.amount(b, width);
                return match (width, subtarget.generation()) {
                    (Width::Double, Generation::Gfx12) if op == Shl => (op::V_LSHLREV_B64_pseudo_e64, vec![amount, a]),
                    (Width::Double, Generation::Gfx6 | Generation::Gfx7) => {
                        (self.machine.opcode(&format!("V_{name}_{kind}64_e64")), vec![a, amount])
                    }
                    _ => (self.machine.opcode(&format!("V_{name}REV_{kind}{bits}_e64")), vec![amount, a]),
                };
            }
            _ => format!("V_MUL_LO_U{bits}"),
        };
        (self.machine.opcode(&format!("{name}_e64")), vec![a, b])
    }

    /// One instruction for several operations, or for one with a special constant.
    fn combined(&mut self, id: Id, op: Binary, a: Id, b: Id) -> Option<(Opcode, Vec<Id>)> {
        if self.dag[id].width != Width::Word {
            return None;
        }
        match (op, self.dag.value(b).map(|constant| signed(constant, 32)), self.covered(a, LShr)) {
            (Xor, Some(-1), _) => Some((op::V_NOT_B32_e32, vec![a])),
            (Add, Some(constant), _)
                if !INLINE_INTEGERS.contains(&constant) && INLINE_INTEGERS.contains(&-constant) =>
            {
                let negated = self.dag.imm(-constant);
                Some(self.plain(Sub, a, negated))
            }
            (And, Some(mask @ 1..), Some((x, start))) if mask & (mask + 1) == 0 => {
                Some((op::V_BFE_U32_e64, vec![x, start, self.dag.imm(mask.count_ones().into())]))
            }
            (Or, ..) => self.merge_bits(a, b).or_else(|| self.fused(op, a, b)),
            _ => self.fused(op, a, b),
        }
    }

    /// `(x & a) | (y & b)`, where the constants share no bit.
    fn merge_bits(&mut self, a: Id, b: Id) -> Option<(Opcode, Vec<Id>)> {
        let [(x, first), (y, second)] = [self.dag.with_constant(a, And)?, self.dag.with_constant(b, And)?];
        if first & second != 0 || !self.has_one_use(a) || !self.has_one_use(b) {
            return None;
        }
        let bytes = |mask: u64| (mask as u32).to_le_bytes();
        let is_bytewise = [first, second].into_iter().flat_map(bytes).all(|byte| byte == 0 || byte == 0xff);
        let is_halves = first.min(second) == 0xffff && first.max(second) == 0xffff_0000;
        if is_bytewise && !is_halves && self.machine.subtarget.generation() >= Generation::Gfx8 {
            // Each byte of the selector names a byte of the two sources, or else zero.
            const ZERO: u8 = 0x0c;
            let [(x, first), (y, second)] =
                if first > second { [(x, first), (y, second)] } else { [(y, second), (x, first)] };
            let pick = |byte: usize| match (bytes(first)[byte], bytes(second)[byte]) {
                (0, 0) => ZERO,
                (0, _) => byte as u8,
                _ => byte as u8 + 4,
            };
            let selector = u32::from_le_bytes([0, 1, 2, 3].map(pick));
            return Some((op::V_PERM_B32_e64, vec![x, y, self.dag.word(selector.into())]));
        }
        (first | second == Width::Word.ones()).then(|| (op::V_BFI_B32_e64, vec![self.dag.word(first), x, y]))
    }

    fn fused(&mut self, op: Binary, a: Id, b: Id) -> Option<(Opcode, Vec<Id>)> {
        let sides = &[(a, b), (b, a)][..if op.commutes() { 2 } else { 1 }];
        let is_literal = |&&id: &&Id| self.dag.value(id).is_some_and(|it| !INLINE_INTEGERS.contains(&signed(it, 32)));
        let rules = FUSED.iter().filter(|it| it.0 == op && self.machine.subtarget.generation() >= Generation::Gfx9);
        rules.flat_map(|rule| sides.iter().map(move |side| (rule, side))).find_map(|(&(_, inner, opcode), &(x, z))| {
            let (x, y) = self.covered(x, inner)?;
            let amount_if = |op: Binary, id: Id| if op == Shl { self.amount(id, Width::Word) } else { id };
            let args = vec![x, amount_if(inner, y), amount_if(op, z)];
            (args.iter().filter(is_literal).count() <= self.machine.constant_bus(opcode)).then_some((opcode, args))
        })
    }
}
