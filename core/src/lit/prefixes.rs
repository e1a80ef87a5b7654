//! Which CHECK lines belong together, and the GPU that they are for.

use super::Script;
use crate::llvm_ir::Facts;
use crate::pipeline::{Options, gpu_named};
use crate::target::Gpu;

/// The GPU that LLVM's tests mostly mean by the name of a family.
const FAMILIES: [(&str, &str); 11] = [
    ("si", "gfx600"),
    ("ci", "gfx700"),
    ("vi", "gfx803"),
    ("gfx6", "gfx600"),
    ("gfx7", "gfx700"),
    ("gfx8", "gfx803"),
    ("gfx9", "gfx900"),
    ("gfx10", "gfx1010"),
    ("gfx11", "gfx1100"),
    ("gfx12", "gfx1200"),
    ("gfx125", "gfx1250"),
];

/// The prefixes that one FileCheck reads, and llc's flags for the output that it is given.
#[derive(Clone, PartialEq)]
pub struct Prefixes {
    pub names: Vec<String>,
    pub options: Options,
    /// The index of the RUN line. `None` for a prefix that no RUN line in the text has.
    pub run: Option<usize>,
    pub gpu_from: GpuFrom,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GpuFrom {
    RunLine,
    Name,
    User,
}

impl Prefixes {
    /// The GPU that the user `chose` applies where a RUN line names none.
    pub fn of_script(script: &Script, chose: &Options) -> Vec<Self> {
        let each = script.runs.iter().enumerate().flat_map(|(index, run)| {
            run.file_checks().map(move |checks| {
                let mut options = Options::parse_leniently(&run.llc_flags().unwrap_or_default()).0;
                let named = options.environment().gpu;
                options.gpu = named.or(chose.gpu_override).or(chose.gpu);
                let gpu_from = if named.is_some() { GpuFrom::RunLine } else { GpuFrom::User };
                Self {
                    names: checks.prefixes().into_iter().map(String::from).collect(),
                    options,
                    run: Some(index),
                    gpu_from,
                }
            })
        });
        each.collect()
    }

    /// A hunk seldom has the RUN lines, but a prefix such as `GFX11-W64` mostly names its GPU. The GPU that the user
    /// `chose` applies where it does not, or where that is of the family.
    pub fn by_name(name: &str, chose: &Options) -> Self {
        let lower = name.to_ascii_lowercase();
        let words = || lower.split(['-', '_']);
        let chosen = chose.gpu_override.or(chose.gpu);
        let gpu_of = |word: &str| {
            let Some(&(_, typical)) = FAMILIES.iter().find(|(family, _)| *family == word) else {
                return if word.starts_with("gfx") { gpu_named(word).ok() } else { None };
            };
            let typical = Gpu::named(typical)?;
            let is_apart = |gpu: Gpu| gpu.name().starts_with("gfx125");
            let is_kin = |gpu: &Gpu| gpu.isa().major == typical.isa().major && is_apart(*gpu) == is_apart(typical);
            chosen.filter(is_kin).or(Some(typical))
        };
        let mut options = Options { gpu: words().find_map(gpu_of).or(chosen), gpu_override: None, ..chose.clone() };
        let gpu_from = if options.gpu == chosen { GpuFrom::User } else { GpuFrom::Name };
        if words().any(|word| matches!(word, "w64" | "wave64")) {
            options.features += ",+wavefrontsize64";
        }
        Self { names: vec![name.to_owned()], options, run: None, gpu_from }
    }

    /// The flags for one function, whose `target-cpu` attribute overrides `-mcpu`.
    pub fn options_for(&self, ir: &Facts, function: Option<&str>) -> Options {
        let attribute = function.and_then(|name| ir.function(name)?.attribute("target-cpu"));
        Options { gpu_override: attribute.and_then(|name| gpu_named(name).ok()), ..self.options.clone() }
    }
}

/// The functions' attributes, if any names a GPU.
pub fn attributes(test: &str) -> Facts {
    if test.contains("\"target-cpu\"") { Facts::new(format!("{test}\n")) } else { Facts::default() }
}
