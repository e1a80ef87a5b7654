//! Machine models: how long an instruction takes on a GPU, and which units it keeps busy, as LLVM's scheduler sees it.
//!
//! Every model issues one instruction a cycle, in order.

use std::sync::LazyLock;

use super::{Gpu, Opcode};

include!(concat!(env!("OUT_DIR"), "/models.rs"));

#[derive(Debug)]
pub struct Model {
    /// Their names, with spaces between.
    gpus: &'static str,
    pub units: &'static [Unit],
    /// By scheduling class and [`Variant`]: a position in `TIMINGS`, or one past its end.
    classes: &'static [[u8; 3]],
}

#[derive(Debug)]
pub struct Unit {
    pub name: &'static str,
    /// While it is busy, an instruction that needs it cannot issue. Other units only count their load.
    pub blocking: bool,
}

#[derive(Debug)]
pub struct Timing {
    /// The cycles that it takes to issue.
    pub slots: u32,
    /// The cycles until each result can be read, in the order of the definitions.
    pub latencies: &'static [u32],
    /// The first register that it reads must be ready this many cycles earlier.
    pub delay: u32,
    /// Positions in [`Model::units`], each with the cycles for which that unit is busy.
    pub units: &'static [(usize, u32)],
}

/// A few classes take longer with some operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Plain,
    /// A copy to a vector register, a write of an AGPR from a VGPR, or a matrix product with 8-bit inputs.
    Vector,
    /// A copy to more than eight vector registers.
    Wide,
}

impl Model {
    /// No model has more units.
    pub const MAX_UNITS: usize = MAX_UNITS;

    /// `None` for the `generic` GPUs, which have no model.
    pub fn of(gpu: Gpu) -> Option<&'static Self> {
        static BY_GPU: LazyLock<Vec<Option<&Model>>> = LazyLock::new(|| {
            let find = |gpu: Gpu| MODELS.iter().find(|model| model.gpus.split(' ').any(|name| name == gpu.name()));
            Gpu::all().map(find).collect()
        });
        BY_GPU[gpu.index()]
    }

    /// `None` for opcodes that the model leaves out, such as `IMPLICIT_DEF`.
    pub fn timing(&self, opcode: Opcode, variant: Variant) -> Option<&'static Timing> {
        TIMINGS.get(usize::from(self.classes.get(opcode.sched_class() as usize)?[variant as usize]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::op;

    #[test]
    fn every_real_gpu_has_a_model() {
        for gpu in Gpu::all().filter(|gpu| !gpu.name().starts_with("generic")) {
            assert!(Model::of(gpu).is_some(), "{}", gpu.name());
        }
    }

    /// The figures are those of LLVM's SISchedule.td.
    #[test]
    fn latency_depends_on_the_gpu_and_the_variant() {
        let latency = |gpu, opcode, variant| {
            Model::of(Gpu::named(gpu).unwrap()).unwrap().timing(opcode, variant).unwrap().latencies[0]
        };
        assert_eq!(latency("gfx900", op::GLOBAL_LOAD_DWORD, Variant::Plain), 80);
        assert_eq!(latency("gfx1100", op::GLOBAL_LOAD_DWORD, Variant::Vector), 320);
        let copies = [Variant::Plain, Variant::Vector, Variant::Wide].map(|kind| latency("gfx1030", op::COPY, kind));
        assert_eq!(copies, [2, 5, 6]);
    }
}
