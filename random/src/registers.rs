//! Chooses the registers that instructions name.

use fastrand::Rng;

use crate::{Gpu, Options};

/// An operand has room for the number of a VGPR within a bank of this many.
const VGPR_BANK: u32 = 256;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Bank {
    Scalar,
    Vector,
    Accumulator,
}

/// A register's bank and its width in 32-bit words.
pub(crate) type Shape = (Bank, u32);

pub(crate) struct Registers {
    aligned: bool,
    /// Allocated code uses this many registers of each bank, from `first_vector` up for vectors.
    pool: u32,
    first_vector: u32,
    /// The pool of vectors is repeated in this many banks.
    banks: u32,
    virtuals: Option<Virtuals>,
}

#[derive(Default)]
struct Virtuals {
    shapes: Vec<Shape>,
    /// Those whose definition dominates the next instruction.
    visible: Vec<usize>,
    /// Those of the instruction being made, which it must not read.
    fresh: Vec<usize>,
    /// Definitions that must open the entry block.
    arguments: Vec<String>,
    /// Those defined in the entry block.
    global: Vec<usize>,
}

impl Registers {
    pub(crate) fn new(rng: &mut Rng, gpu: &Gpu, options: &Options) -> Self {
        Self {
            aligned: gpu.aligns_vector_tuples(),
            pool: [4, 8, 12, 24, 64][rng.usize(..5)],
            first_vector: [0, 0, 64, 128][rng.usize(..4)],
            banks: if options.high_vgprs && gpu.number >= 0x1250 { rng.u32(1..=4) } else { 1 },
            virtuals: options.virtual_registers.then(Virtuals::default),
        }
    }

    pub(crate) fn are_virtual(&self) -> bool {
        self.virtuals.is_some()
    }

    /// A register to write.
    pub(crate) fn def(&mut self, rng: &mut Rng, shape: Shape) -> String {
        let class = self.class(shape);
        let Some(virtuals) = &mut self.virtuals else { return self.physical(rng, shape) };
        let number = virtuals.shapes.len();
        virtuals.shapes.push(shape);
        virtuals.fresh.push(number);
        format!("%{number}:{class}")
    }

    /// A register that holds a value. A single word may be a part of a tuple.
    pub(crate) fn used(&mut self, rng: &mut Rng, shape: Shape) -> String {
        let class = self.class(shape);
        let Some(virtuals) = &mut self.virtuals else { return self.physical(rng, shape) };
        let fits = |&&number: &&usize| {
            let (bank, width) = virtuals.shapes[number];
            bank == shape.0 && (width == shape.1 || shape.1 == 1)
        };
        let recent: Vec<usize> = virtuals.visible.iter().rev().filter(fits).take(self.pool as usize).copied().collect();
        if let Some(number) = rng.choice(recent)
            && rng.u32(..10) != 0
        {
            let width = virtuals.shapes[number].1;
            return if width == shape.1 { format!("%{number}") } else { format!("%{number}.sub{}", rng.u32(..width)) };
        }
        let number = virtuals.shapes.len();
        virtuals.shapes.push(shape);
        virtuals.visible.push(number);
        virtuals.global.push(number);
        virtuals.arguments.push(format!("%{number}:{class} = IMPLICIT_DEF"));
        format!("%{number}")
    }

    /// The low or high half of an allocated VGPR.
    pub(crate) fn half(&self, rng: &mut Rng) -> String {
        format!("{}_{}16", self.physical(rng, (Bank::Vector, 1)), if rng.bool() { "lo" } else { "hi" })
    }

    pub(crate) fn end_instruction(&mut self) {
        if let Some(virtuals) = &mut self.virtuals {
            virtuals.visible.append(&mut virtuals.fresh);
        }
    }

    pub(crate) fn end_block(&mut self, is_entry: bool) {
        if let Some(virtuals) = &mut self.virtuals {
            if is_entry {
                virtuals.global.clone_from(&virtuals.visible);
            }
            virtuals.visible.clone_from(&virtuals.global);
        }
    }

    pub(crate) fn into_arguments(self) -> Vec<String> {
        self.virtuals.map(|virtuals| virtuals.arguments).unwrap_or_default()
    }

    fn physical(&self, rng: &mut Rng, (bank, width): Shape) -> String {
        let vector_alignment = if self.aligned { width.min(2) } else { 1 };
        let (prefix, base, alignment) = match bank {
            Bank::Scalar => ("sgpr", 0, width.min(4)),
            Bank::Vector if self.banks > 1 => {
                ("vgpr", self.first_vector + rng.u32(..self.banks) * VGPR_BANK, vector_alignment)
            }
            Bank::Vector => ("vgpr", self.first_vector, vector_alignment),
            Bank::Accumulator => ("agpr", 0, vector_alignment),
        };
        let first = base + rng.u32(..self.pool) / alignment * alignment;
        let words: Vec<String> = (first..first + width).map(|number| format!("{prefix}{number}")).collect();
        format!("${}", words.join("_"))
    }

    fn class(&self, (bank, width): Shape) -> String {
        let suffix = if self.aligned { "_align2" } else { "" };
        match (bank, width) {
            (Bank::Scalar, 1) => "sreg_32_xm0_xexec".to_owned(),
            (Bank::Scalar, _) => format!("sgpr_{}", width * 32),
            (Bank::Vector, 1) => "vgpr_32".to_owned(),
            (Bank::Vector, _) => format!("vreg_{}{suffix}", width * 32),
            (Bank::Accumulator, 1) => "agpr_32".to_owned(),
            (Bank::Accumulator, _) => format!("areg_{}{suffix}", width * 32),
        }
    }
}
