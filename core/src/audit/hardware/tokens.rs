//! What each instruction leaves in flight.

use super::operands::{Reach, explicit, real};
use super::{Doubt, Hold, Place, Port, Stream, Token};
use crate::ir::Inst;
use crate::target::{Counter, Feature, Generation, PhysReg, Prop, Role, Subtarget, export, op};

impl Token {
    fn new(stream: Stream, hold: Hold, places: impl IntoIterator<Item = Place>) -> Self {
        Self { stream, hold, places: places.into_iter().collect(), port: None, doubt: None, overtakes: None }
    }

    /// The operation itself: it has yet to write its results, and to take effect in memory.
    fn operation(stream: Stream, inst: &Inst, subtarget: &Subtarget) -> Self {
        let memory = stream.waitcnt_counter(subtarget).map(Place::Memory);
        Self::new(stream, Hold::Write, explicit(inst, true).map(Place::Reg).chain(memory))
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
        let stream = if inst.has(Prop::ASYNC_CNT) { Stream::Async } else { Stream::Tensor };
        if inst.opcode.loads_into_lds() {
            tokens.push(Token::new(stream, Hold::Write, [Place::Lds]).doubted(Doubt::LdsAddress));
        }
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
        tokens.push(Token::new(Stream::Barrier, Hold::Write, [Place::Reg(PhysReg::SCC)]));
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
    let exists = |stream: Stream| stream.waitcnt_counter(subtarget).is_some_and(is_used);
    let token = |(stream, hold, place)| Token::new(stream, hold, [place]).doubted(Doubt::Caller);
    tokens.into_iter().filter(|(stream, ..)| exists(*stream)).map(token).collect()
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

    let port = if generation < Generation::Gfx10 {
        Port::Vector
    } else if inst.has(Prop::IMAGE_BVH) {
        Port::Bvh
    } else if inst.has(Prop::USES_SAMPLER) {
        Port::Sampler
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
    }

    if inst.has(Prop::FLAT) && !inst.has(Prop::SEGMENT_SPECIFIC_FLAT) {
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
        lds.overtakes = vector.overtakes;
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

fn replayable(stream: Stream, inst: &Inst, subtarget: &Subtarget) -> Option<Token> {
    Counter::X.exists(subtarget).then(|| Token::reading(stream, explicit(inst, false)).doubted(Doubt::Replay))
}
