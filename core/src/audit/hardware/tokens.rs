//! What each instruction leaves in flight.

use super::operands::{Reach, explicit, real};
use super::{Doubt, Hold, Place, Port, Stream, Token, barrier_of, is_generic_flat};
use crate::ir::Inst;
use crate::target::{Counter, Feature, Generation, PhysReg, Prop, Role, Subtarget, export, op};

impl Token {
    fn new(stream: Stream, hold: Hold, places: impl IntoIterator<Item = Place>) -> Self {
        Self { stream, hold, places: places.into_iter().collect(), port: None, doubt: None, overtakes: None }
    }

    /// The operation itself: it has yet to write its results, and to take effect in memory.
    fn operation(stream: Stream, inst: &Inst, subtarget: &Subtarget) -> Self {
        let memory = Place::Memory(stream.counter(subtarget));
        Self::new(stream, Hold::Write, explicit(inst, true).map(Place::Reg).chain([memory]))
    }

    fn reading(stream: Stream, sources: impl IntoIterator<Item = PhysReg>) -> Self {
        Self::new(stream, Hold::Read, sources.into_iter().map(Place::Reg))
    }

    fn by(self, port: Option<Port>) -> Self {
        Self { port, ..self }
    }

    fn doubted(self, doubt: Doubt) -> Self {
        Self { doubt: Some(doubt), ..self }
    }
}

pub fn issued_by(inst: &Inst, subtarget: &Subtarget) -> Vec<Token> {
    let operation = |stream| Token::operation(stream, inst, subtarget);
    // Exports and GDS instructions read their operands, and the exec mask, when they are granted.
    let granted = |stream| Token::reading(stream, explicit(inst, false).chain([PhysReg::EXEC]));
    let mut tokens = Vec::new();
    if inst.has(Prop::ASYNC_CNT | Prop::TENSOR_CNT) {
        asynchronous(inst, subtarget, &mut tokens);
    } else if inst.has(Prop::VMEM) && inst.has(Prop::VM_CNT) {
        vector_memory(inst, subtarget, &mut tokens);
    } else if inst.has(Prop::DS) && inst.is_gds() {
        tokens.extend([operation(Stream::Gds).by(Some(Port::Gds)), granted(Stream::GdsData)]);
    } else if inst.has(Prop::DS) {
        tokens.push(operation(Stream::Lds).by(Some(Port::Lds)));
    } else if inst.has(Prop::SMRD) && inst.has(Prop::LGKM_CNT) {
        tokens.push(operation(Stream::Scalar));
        tokens.extend(replayable(Stream::ScalarAddress, inst, subtarget));
    } else if inst.has(Prop::LDSDIR) {
        tokens.push(operation(Stream::Parameter).by(Some(Port::Parameter)));
    } else if inst.has(Prop::EXP) {
        tokens.push(granted(match inst.imm(Role::Tgt) {
            Some(export::POS0..=export::POS_LAST) => Stream::PositionExport,
            Some(export::PRIM) => Stream::PrimitiveExport,
            Some(export::DUAL_SRC_BLEND0 | export::DUAL_SRC_BLEND1) => Stream::DualSourceExport,
            Some(export::PARAM0..) => Stream::ParameterExport,
            _ => Stream::ColourExport,
        }));
    } else if inst.is_unknown() {
        // It may raise any counter, so a wait that relies on that gets a warning rather than an error.
        let counted = |stream| Token { overtakes: Some(Doubt::Unknown), ..Token::new(stream, Hold::Write, []) };
        tokens.extend([Stream::Vector, Stream::Sample, Stream::Bvh, Stream::Lds].map(counted));
    } else if inst.opcode.is_send_message() {
        tokens.push(operation(Stream::Message));
    } else if inst.opcode.is_get_barrier_state() {
        tokens.push(operation(Stream::Scalar));
    } else if inst.opcode.is_barrier_scc_write() {
        tokens.push(Token::new(Stream::Barrier(barrier_of(inst)), Hold::Write, [Place::Reg(PhysReg::SCC)]));
    }
    tokens
}

/// What may be in flight when a function that is not an entry function starts.
pub fn left_by_caller(subtarget: &Subtarget) -> Vec<Token> {
    let tokens = [
        (Stream::Vector, Hold::Write, Place::VectorRegs),
        (Stream::Sample, Hold::Write, Place::VectorRegs),
        (Stream::Bvh, Hold::Write, Place::VectorRegs),
        (Stream::Lds, Hold::Write, Place::VectorRegs),
        (Stream::ColourExport, Hold::Read, Place::VectorRegs),
        (Stream::Scalar, Hold::Write, Place::ScalarRegs),
        (Stream::Store, Hold::Write, Place::Memory(Counter::Store)),
    ];
    // gfx1250 keeps the counters of graphics, but has nothing that raises them.
    let is_graphics = |counter| matches!(counter, Counter::Sample | Counter::Bvh | Counter::Exp);
    let is_used =
        |counter: Counter| counter.exists(subtarget) && !(is_graphics(counter) && subtarget.has(Feature::Gfx1250Insts));
    let token = |(stream, hold, place)| Token::new(stream, hold, [place]).doubted(Doubt::Caller);
    tokens.into_iter().filter(|(stream, ..)| is_used(stream.counter(subtarget))).map(token).collect()
}

/// gfx1250's transfers between memory and LDS.
fn asynchronous(inst: &Inst, subtarget: &Subtarget, tokens: &mut Vec<Token>) {
    let stream = if inst.has(Prop::TENSOR_CNT) {
        Stream::Tensor
    } else if inst.has(Prop::ASYNC_STORE) {
        Stream::AsyncStore
    } else {
        Stream::Async
    };
    let hold = if inst.has(Prop::ASYNC_STORE | Prop::TENSOR_STORE) { Hold::Read } else { Hold::Write };
    // An arrival at a barrier in LDS is counted with the loads, but moves no data.
    let lds = inst.opcode.is_lds_dma().then_some(Place::Lds);
    tokens.push(Token::new(stream, hold, lds).doubted(Doubt::LdsAddress));
    if inst.has(Prop::VMEM) {
        tokens.extend(replayable(Stream::VectorAddress, inst, subtarget));
    }
}

fn vector_memory(inst: &Inst, subtarget: &Subtarget, tokens: &mut Vec<Token>) {
    let generation = subtarget.generation();
    let stores = if generation >= Generation::Gfx10 { Stream::Store } else { Stream::Vector };
    let operation = |stream| Token::operation(stream, inst, subtarget);
    match inst.opcode {
        op::BUFFER_WBL2 | op::GLOBAL_WB | op::GLOBAL_WBINV => return tokens.push(operation(stores)),
        // An invalidation is counted, but leaves nothing for a fence to wait for.
        op::BUFFER_INV | op::GLOBAL_INV => return tokens.push(Token::new(Stream::Vector, Hold::Write, [])),
        _ if inst.has(Prop::BUFFER_INV) => return,
        _ => {}
    }

    let port = if inst.has(Prop::IMAGE_BVH) {
        Port::Bvh
    } else if inst.has(Prop::USES_SAMPLER) {
        if generation < Generation::Gfx10 { Port::GcnSampler } else { Port::Sampler }
    } else {
        Port::Vector
    };
    let returns = explicit(inst, true).next().is_some() || !inst.may_store();
    let stream = match port {
        _ if !returns && !inst.opcode.loads_into_lds() && port == Port::Vector => stores,
        Port::Sampler if generation >= Generation::Gfx12 => Stream::Sample,
        Port::Bvh if generation >= Generation::Gfx12 => Stream::Bvh,
        _ => Stream::Vector,
    };
    // A point sample may take the path of a sample or that of a load.
    let either_path = inst.has(Prop::IMAGE_POINT_SAMPLE_ACCEL) && subtarget.has(Feature::PointSampleAccel);
    let mut main = operation(stream).by((generation < Generation::Gfx12 && !either_path).then_some(port));
    if inst.opcode.loads_into_lds() {
        main.places.extend([Place::Lds, Place::LdsLoads]);
    } else if inst.opcode.is_lds_dma() {
        main.hold = Hold::Read;
        main.places.push(Place::Lds);
    }

    if is_generic_flat(inst) {
        flat(main, operation(Stream::Lds).by(Some(Port::Lds)), Reach::of(inst), generation, tokens);
    } else {
        tokens.push(main);
    }
    if generation == Generation::Gfx6 && inst.may_store() {
        let data = inst.reg(Role::Vdata).and_then(real);
        tokens.push(Token::reading(Stream::StoreData, data).by(Some(Port::Vector)));
    }
    tokens.extend(replayable(Stream::VectorAddress, inst, subtarget));
}

/// A FLAT instruction is counted both as a vector access and as an LDS access. Before gfx10, the count of the side that
/// it does not use may come back early.
fn flat(mut vector: Token, mut lds: Token, reach: Reach, generation: Generation, tokens: &mut Vec<Token>) {
    let in_order = generation >= Generation::Gfx10;
    if reach.lds && reach.vector {
        lds.doubt = Some(Doubt::Flat);
        vector.overtakes = (!in_order).then_some(Doubt::Flat);
        lds.overtakes = (!in_order).then_some(Doubt::FlatInMemory);
    }
    for (mut token, used) in [(vector, reach.vector), (lds, reach.lds)] {
        if !used {
            token.places.clear();
        }
        if used || in_order {
            tokens.push(token);
        }
    }
}

/// An access that is replayed reads all its registers again, `exec` and `m0` too.
fn replayable(stream: Stream, inst: &Inst, subtarget: &Subtarget) -> Option<Token> {
    let is_mode = |reg: &PhysReg| reg.overlaps(PhysReg::EXEC) || *reg == PhysReg::M0;
    let implicit = inst.uses().filter(|operand| operand.is_implicit()).filter_map(real).filter(is_mode);
    let sources = explicit(inst, false).chain(implicit);
    Counter::X.exists(subtarget).then(|| Token::reading(stream, sources).doubted(Doubt::Replay))
}
