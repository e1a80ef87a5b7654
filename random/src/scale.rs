//! Inputs of any size, for measuring how time and memory grow.
//!
//! A [`Shape`] lays out the blocks, and a [`Work`] fills them with code that keeps one part of mirx busy. Nothing is
//! random: a larger input is more of the same.

mod llvm_ir;
mod mir;

/// What there is a lot of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Instructions in one block.
    Block,
    /// Diamonds in a row.
    Chain,
    /// Loops, each within the one before and with a counter of its own.
    Nest,
    /// Blocks that all branch to one.
    Join,
    /// Functions of one diamond each.
    Functions,
}

impl Shape {
    pub const ALL: [Self; 5] = [Self::Block, Self::Chain, Self::Nest, Self::Join, Self::Functions];

    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "one block",
            Self::Chain => "diamonds",
            Self::Nest => "loop nest",
            Self::Join => "wide join",
            Self::Functions => "functions",
        }
    }
}

/// What mirx is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Waitcnt,
    Legalizer,
    ExecMask,
    Scheduler,
    Select,
    Audit,
}

impl Work {
    pub const ALL: [Self; 6] =
        [Self::Waitcnt, Self::Legalizer, Self::ExecMask, Self::Scheduler, Self::Select, Self::Audit];

    pub fn name(self) -> &'static str {
        match self {
            Self::Waitcnt => "si-insert-waitcnts",
            Self::Legalizer => "si-memory-legalizer",
            Self::ExecMask => "si-optimize-exec-masking-pre-ra",
            Self::Scheduler => "machine-scheduler",
            Self::Select => "selection",
            Self::Audit => "audit",
        }
    }

    /// The arguments of `mirx` before the file's name. Those after `run` are also llc's.
    pub fn arguments(self) -> Vec<&'static str> {
        let run = |what: &[_]| [&["run", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900", "-o", "-"], what].concat();
        match self {
            Self::Select => run(&["-stop-after=finalize-isel"]),
            Self::Audit => vec!["audit", "-mcpu=gfx900"],
            pass => run(&["-run-pass", pass.name()]),
        }
    }
}

/// A file of roughly `size` instructions: LLVM IR for [`Work::Select`], and otherwise MIR. The audit finds no error in
/// its input.
pub fn input(work: Work, shape: Shape, size: usize) -> String {
    match work {
        Work::Waitcnt => mir::module(mir::LOADS, shape, size),
        Work::Legalizer => mir::module(mir::ATOMICS, shape, size),
        Work::ExecMask => mir::module(mir::MASKS, shape, size),
        Work::Scheduler => mir::module(mir::ARITHMETIC, shape, size),
        Work::Audit => mir::module(mir::WAITS, shape, size),
        Work::Select => llvm_ir::module(shape, size),
    }
}

/// Fills the holes of a template. `<rN>` is `N` plus `fresh`, the first unused register number. `<N+M>` counts from
/// `N` with `turn`, and starts again after `M` steps. `<offset>` is a byte offset that changes with `turn`.
fn fill(template: &str, turn: usize, fresh: usize) -> String {
    let number = |text: &str| text.parse::<usize>().expect("a hole of a template holds numbers");
    let piece = |(index, piece): (usize, &str)| match piece.split_once('+') {
        _ if index % 2 == 0 => piece.to_owned(),
        Some((first, count)) => (number(first) + turn % number(count)).to_string(),
        None if piece == "offset" => (turn % 1000 * 4).to_string(),
        None => (fresh + number(&piece[1..])).to_string(),
    };
    template.split(['<', '>']).enumerate().map(piece).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_roughly_the_number_of_instructions() {
        for (work, shape) in Work::ALL.into_iter().flat_map(|work| Shape::ALL.map(|shape| (work, shape))) {
            let indent = if work == Work::Select { "  " } else { "    " };
            let count = input(work, shape, 3000).lines().filter(|line| line.starts_with(indent)).count();
            assert!((2700..3300).contains(&count), "{work:?}, {shape:?}: {count}");
        }
    }
}
