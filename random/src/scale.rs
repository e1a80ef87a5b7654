//! Inputs of any size, for measuring how time and memory grow.
//!
//! A [`Shape`] lays out the blocks, and a [`Code`] fills them with what keeps one part of mirx busy. Nothing is
//! random: a larger input is more of the same.

mod assembly;
mod llvm_ir;
mod mir;
mod texts;

pub use texts::Text;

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

/// What the blocks are filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Loads,
    Atomics,
    Masks,
    Arithmetic,
    /// Loads with their waits, in which the audit finds no error.
    Waits,
    /// Loads that nothing reads, so that 200 registers are in flight in every block.
    Prefetches,
    /// Assembly whose instructions come from macros.
    Macros,
    LlvmIr,
}

impl Code {
    /// MIR with virtual registers.
    pub const UNALLOCATED: [Self; 2] = [Self::Arithmetic, Self::Masks];
    pub const ALLOCATED: [Self; 2] = [Self::Loads, Self::Atomics];
}

/// A file of roughly `size` instructions.
pub fn input(code: Code, shape: Shape, size: usize) -> String {
    match code {
        Code::Loads => mir::module(mir::LOADS, shape, size),
        Code::Atomics => mir::module(mir::ATOMICS, shape, size),
        Code::Masks => mir::module(mir::MASKS, shape, size),
        Code::Arithmetic => mir::module(mir::ARITHMETIC, shape, size),
        Code::Waits => mir::module(mir::WAITS, shape, size),
        Code::Prefetches => mir::module(mir::PREFETCHES, shape, size),
        Code::Macros => assembly::module(shape, size),
        Code::LlvmIr => llvm_ir::module(shape, size),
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
        let codes = [Code::UNALLOCATED, Code::ALLOCATED, [Code::Waits, Code::Prefetches]].concat();
        for (code, shape) in
            codes.into_iter().chain([Code::LlvmIr]).flat_map(|code| Shape::ALL.map(|shape| (code, shape)))
        {
            let indent = if code == Code::LlvmIr { "  " } else { "    " };
            let count = input(code, shape, 3000).lines().filter(|line| line.starts_with(indent)).count();
            assert!((2700..3300).contains(&count), "{code:?}, {shape:?}: {count}");
        }
    }
}
