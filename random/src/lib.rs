//! Seeded random Machine IR, as text that llc's verifier accepts.
//!
//! A [`Module`] is a GPU and some functions. Each function draws a few [`Family`]s of instructions and a small pool of
//! registers, so that dependences are dense and rare instructions meet each other. Its blocks branch anywhere, which
//! gives joins, nested loops and irreducible flow. The instructions are the rows of `instructions.txt` and the
//! files beside it, some of which stand for any opcode of a kind in the engine's tables.
//!
//! [`scale`] and [`kernels`] make inputs of any size, for measurements, and [`macros`] makes assembly with macros.

mod function;
mod gpu;
pub mod kernels;
pub mod llvm_ir;
pub mod macros;
mod opcodes;
mod registers;
pub mod scale;
mod template;

use std::fmt;

use fastrand::Rng;

pub use function::Function;
pub use gpu::Gpu;
pub use template::Family;

/// What kind of functions to make.
#[derive(Clone, Debug)]
pub struct Options {
    /// Code before register allocation, with debug instructions, in place of allocated code.
    pub virtual_registers: bool,
    /// Processor names to draw from; empty for every generation.
    pub gpus: Vec<String>,
    /// Kinds of instructions to leave out.
    pub without: Vec<Family>,
    /// Kinds of instructions to draw besides [`Family::ALL`].
    pub with: Vec<Family>,
    /// Kinds of instructions that every function draws from.
    pub always: Vec<Family>,
    /// Whether to name VGPRs above 255 on the GPUs that have them.
    pub high_vgprs: bool,
    /// Whether to draw features and attributes that are seldom on, such as `+precise-memory` and `optnone`.
    pub rare_modes: bool,
    pub max_blocks: usize,
    pub max_block_length: usize,
}

impl Options {
    /// Code as it reaches the memory legalizer and the wait pass.
    pub fn allocated() -> Self {
        Self {
            virtual_registers: false,
            gpus: Vec::new(),
            without: Vec::new(),
            with: Vec::new(),
            always: vec![Family::Alu],
            high_vgprs: false,
            rare_modes: true,
            max_blocks: 9,
            max_block_length: 12,
        }
    }

    /// Allocated code that is dense with hazards.
    pub fn hazards() -> Self {
        use Family::{Bundle, Call, Debug, Exec, Export, InlineAsm, Meta, Scalar};
        let kept = [Exec, Scalar, Export, Call, Meta, Debug, InlineAsm, Bundle];
        let without = Family::ALL.into_iter().filter(|family| !kept.contains(family)).collect();
        Self { without, with: Family::HAZARDS.to_vec(), ..Self::allocated() }
    }

    /// Allocated code with every vector opcode of its GPU, and all else that the last stages look for.
    pub fn opcodes() -> Self {
        use Family::{Alu, AnyMatrix, AnyVector};
        let with = [&Family::HAZARDS[..], &Family::LATE_STAGES].concat();
        Self { with, always: vec![Alu, AnyMatrix, AnyVector], high_vgprs: true, ..Self::allocated() }
    }

    /// Code as it reaches the scheduler, with directives that steer it.
    pub fn steered() -> Self {
        use Family::{Alu, AnyMatrix, AnyVector, Steering, Strategy};
        Self {
            with: vec![AnyVector, Steering, Steering],
            always: vec![Alu, AnyMatrix, Strategy],
            ..Self::unallocated()
        }
    }

    /// Code as it reaches the scheduler.
    pub fn unallocated() -> Self {
        Self { virtual_registers: true, rare_modes: false, max_blocks: 4, max_block_length: 24, ..Self::allocated() }
    }
}

/// Functions for one GPU. `Display` gives the MIR file.
#[derive(Clone, Debug)]
pub struct Module {
    pub gpu: Gpu,
    pub functions: Vec<Function>,
}

impl Module {
    /// The same arguments always give the same module. Its functions are named `f0`, `f1`, ...
    pub fn random(seed: u64, functions: usize, options: &Options) -> Self {
        let mut module = Self::of(seed, functions, options, |name, rng, gpu| Function::random(name, rng, gpu, options));
        if options.virtual_registers {
            // llc adds up this strategy's counts over a whole file, so a later function would depend on the earlier.
            module.functions.iter_mut().skip(1).for_each(|function| function.remove_items("IGLP_OPT 1"));
        }
        module
    }

    /// Like [`Self::random`], but full of lane masks, partial writes and the patterns of the exec-mask pass.
    pub fn with_masks(seed: u64, functions: usize, options: &Options) -> Self {
        Self::of(seed, functions, options, Function::with_masks)
    }

    /// Allocated code, full of what the passes on lane masks, branches, modes and clauses look for.
    pub fn for_late_passes(seed: u64, functions: usize, options: &Options) -> Self {
        Self::of(seed, functions, options, |name, rng, gpu| Function::for_late_passes(name, rng, gpu, options))
    }

    fn of(seed: u64, functions: usize, options: &Options, make: impl Fn(String, &mut Rng, &Gpu) -> Function) -> Self {
        let mut rng = Rng::with_seed(seed);
        let gpu = Gpu::random(&mut rng, options);
        let functions = (0..functions).map(|i| make(format!("f{i}"), &mut rng, &gpu)).collect();
        Self { gpu, functions }
    }

    /// Every case of the memory model, in one module for each GPU and each way of placing a work-group on it.
    pub fn memory_model(seed: u64, options: &Options) -> impl Iterator<Item = Self> {
        let mut rng = Rng::with_seed(seed);
        Gpu::in_each_placement(options).map(move |gpu| Self { functions: Function::memory_model(&mut rng, &gpu), gpu })
    }
}

/// What the memory operands and debug instructions refer to. llc prints a node by its address unless the IR names it.
const DECLARATIONS: &str = r#"  declare void @callee()
  !llvm.dbg.cu = !{!0}
  !numbered = !{!6, !7, !8, !12, !13, !14}
  !llvm.module.flags = !{!2}
  !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
  !1 = !DIFile(filename: "random.c", directory: "")
  !2 = !{i32 2, !"Debug Info Version", i32 3}
  !3 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
  !4 = !DISubroutineType(types: !5)
  !5 = !{null}
  !6 = !DILocalVariable(name: "x", scope: !3, file: !1, line: 2)
  !7 = !DILocalVariable(name: "y", scope: !3, file: !1, line: 3)
  !8 = !DILocation(line: 4, column: 1, scope: !3)
  !9 = distinct !{!9}
  !10 = distinct !{!10, !9}
  !11 = distinct !{!11, !9}
  !12 = !{!10}
  !13 = !{!11}
  !14 = !{i32 5, i32 6}
"#;

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "--- |")?;
        for function in &self.functions {
            writeln!(f, "  {}", function.definition())?;
        }
        writeln!(f, "{DECLARATIONS}...")?;
        self.functions.iter().try_for_each(|function| write!(f, "{function}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_the_text() {
        let text = |seed| Module::random(seed, 5, &Options::allocated()).to_string();
        assert_eq!(text(7), text(7));
        assert_ne!(text(7), text(8));
    }

    #[test]
    fn shrinking_ends() {
        let mut function = Module::random(3, 1, &Options::allocated()).functions.remove(0);
        let mut steps = 0;
        while let Some(smaller) = function.smaller().pop() {
            function = smaller;
            steps += 1;
            assert!(steps < 1000, "{function}");
        }
        assert_eq!(function.to_string().matches("bb.").count(), 1, "{function}");
    }
}
