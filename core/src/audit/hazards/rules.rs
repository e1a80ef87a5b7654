//! The rows that can occur in one function, by the opcodes that can be their producer or their consumer.

use rustc_hash::FxHashMap;

use super::llc::Mending;
use super::{Search, counted};
use crate::hazards::{self, Hazard, Pattern};
use crate::target::{Opcode, Prop};

/// How a row is followed from its producer to its consumer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Pair,
    /// See `counted.rs`.
    Counted,
    /// See `scalar.rs`.
    Scalar,
    /// It has a search of its own.
    Other,
}

#[derive(Clone, Copy)]
pub struct Rule {
    pub hazard: &'static Hazard,
    pub shape: Shape,
}

/// Each has a bit for each of [`Rules::all`].
#[derive(Clone, Copy, Default)]
pub struct Roles {
    pub may_produce: u128,
    pub may_consume: u128,
}

#[derive(Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    by_opcode: FxHashMap<Opcode, Roles>,
    /// Whether the function has an `s_setreg` of SCHED_MODE.
    pub sets_mode: bool,
    pub has_scalar: bool,
    pub has_expert: bool,
}

impl Rules {
    pub fn new(search: &Search) -> Self {
        let (mut by_opcode, mut sets_mode, mut has_asm) = (FxHashMap::default(), false, false);
        for (step, inst) in search.function.blocks().flat_map(|block| search.code(block)) {
            by_opcode.entry(inst.opcode).or_insert(Roles::default());
            sets_mode |= counted::mode_set_by(inst).is_some();
            has_asm |= search.program[step].statement.is_some();
        }
        let props = by_opcode.keys().fold(Prop::empty(), |props, opcode| props | opcode.props());
        let may_be_expert = sets_mode || search.setting.is_expert;
        let can_occur = |hazard: &&Hazard| {
            hazard.gpus.include(search.subtarget)
                && hazard.producer.may_be_among(props)
                && hazard.consumer.may_be_among(props)
                && (may_be_expert || !matches!(hazard.pattern, Pattern::ExpertMode))
                && (has_asm || search.mending(hazard, sets_mode) != Mending::Pending)
        };
        let rows = hazards::all().chain(hazards::beyond_passes()).filter(can_occur);
        let all: Vec<_> = rows.map(|hazard| Rule { hazard, shape: shape_of(hazard) }).collect();
        for (opcode, roles) in &mut by_opcode {
            for (index, Rule { hazard, shape }) in all.iter().enumerate() {
                let is_pair = matches!(shape, Shape::Pair | Shape::Counted);
                let may_consume = *shape == Shape::Scalar || hazard.consumer.may_be_among(opcode.props());
                roles.may_produce |= u128::from(is_pair && hazard.producer.may_be_among(opcode.props())) << index;
                roles.may_consume |= u128::from(may_consume) << index;
            }
        }
        let has_scalar = all.iter().any(|rule| rule.shape == Shape::Scalar);
        let has_expert = all.iter().any(|rule| matches!(rule.hazard.pattern, Pattern::ExpertMode));
        Self { all, by_opcode, sets_mode, has_scalar, has_expert }
    }

    pub fn roles(&self, opcode: Opcode) -> Roles {
        self.by_opcode.get(&opcode).copied().unwrap_or_default()
    }

    pub fn rows(&self) -> impl Iterator<Item = &'static Hazard> {
        self.all.iter().map(|rule| rule.hazard)
    }
}

fn shape_of(hazard: &Hazard) -> Shape {
    match hazard.pattern {
        Pattern::Alone | Pattern::Clause | Pattern::PartialForwarding => Shape::Other,
        Pattern::AfterValuRead | Pattern::NotRewritten => Shape::Scalar,
        _ if counted::is_counted(hazard) => Shape::Counted,
        _ => Shape::Pair,
    }
}
