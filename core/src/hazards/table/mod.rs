//! The rows, and the shorthand in which they are written.

mod beyond_passes;
mod gcn;
mod matrix;
mod workarounds;

pub use workarounds::{SALU_SGPR_READ, VALU_SGPR_READ, VALU_VCC_READ};

use super::class::{ANY, NOTHING};
use super::gpus::EVERY_GPU;
use super::{Case, Class, Distance, File, Gpus, Hazard, Link, Part, Pattern, Remedy, Unit, When};
use crate::target::PhysReg;

/// Where one instruction needs several remedies, llc applies them in this order.
pub fn all() -> impl Iterator<Item = &'static Hazard> + Clone {
    [gcn::ROWS, matrix::ROWS, workarounds::ROWS].into_iter().flatten()
}

/// The hazards that llc 22's two hazard passes do not know.
pub fn beyond_passes() -> impl Iterator<Item = &'static Hazard> {
    beyond_passes::ROWS.iter()
}

const ISA_WAIT_STATES: &str = "section 4.5 of AMD's CDNA manuals";
const ISA_MATRIX: &str = "the table of matrix hazards in chapter 7 of AMD's CDNA manuals";
const ACO: &str = "Mesa's ACO";

/// What holds for a row that does not say otherwise.
const ROW: Hazard = Hazard {
    name: "",
    gpus: EVERY_GPU,
    producer: ANY,
    consumer: ANY,
    shared: &[],
    pattern: Pattern::Pair,
    distance: Distance::Unlimited,
    unit: Unit::WaitStates,
    cleared_by: NOTHING,
    remedy: Remedy::Nop,
    source: "",
    confirmed_by: "",
};

const fn link(producer: Part, consumer: Part, file: File) -> Link {
    Link { producer, consumer, file }
}

const EXEC: &[Link] = &[link(Part::Writes, Part::Needs(PhysReg::EXEC), File::Any)];
const VCC: &[Link] = &[link(Part::Writes, Part::Needs(PhysReg::VCC), File::Any)];
const M0: &[Link] = &[link(Part::Writes, Part::Needs(PhysReg::M0), File::Any)];

const fn case(gpus: Gpus, producer: Class, consumer: Class, by_passes: [u32; 4]) -> Case {
    Case { gpus, producer, consumer, when: When::Always, by_passes }
}

const fn only(when: When, case: Case) -> Case {
    Case { when, ..case }
}
