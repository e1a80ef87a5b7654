//! Compares mirx with llc on random functions, and shrinks those on which they differ.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mirx_random::Module;

use crate::oracle::{self, Tested};
use crate::shell::{Run, command, root};

/// Starting llc costs as much as compiling dozens of small functions.
const FUNCTIONS_PER_RUN: usize = 100;

#[derive(clap::Args)]
pub struct Options {
    /// The passes to compare, as -run-pass takes them
    #[arg(long, default_value = "si-insert-waitcnts")]
    passes: String,
    #[arg(long, default_value_t = 20_000)]
    functions: usize,
    /// The seed of the first module; later ones count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Only these GPUs, such as gfx942,gfx1201
    #[arg(long, value_delimiter = ',')]
    gpus: Vec<String>,
    /// Make code with virtual registers, for the passes before register allocation
    #[arg(long)]
    virtual_registers: bool,
    /// Make code that dwells on the work of one pass
    #[arg(long, conflicts_with = "virtual_registers")]
    theme: Option<Theme>,
    /// Also count a function as different if llc's machine verifier rejects what mirx makes of it
    #[arg(long)]
    verify: bool,
    /// Shrink and print this many mismatches; the others are saved as they are
    #[arg(long, default_value_t = 1)]
    show: usize,
    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
    #[command(flatten)]
    tested: Tested,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Theme {
    /// Lane masks, partial writes and the patterns of si-optimize-exec-masking-pre-ra
    Masks,
    /// Allocated code with saveexec patterns, constant branches, rounding modes, early exits and runs of loads
    Late,
    /// Every ordering, scope, address space and hint on every GPU, however many functions that takes
    MemoryModel,
    /// Matrix instructions, DPP, dual issue, s_setreg, v_cmpx and whatever else has hazards
    Hazards,
    /// Allocated code with every vector opcode of the GPU, VGPRs above 255, group barriers and IGLP_OPT
    Opcodes,
    /// Virtual registers, with products, group barriers and IGLP_OPT
    Steered,
}

pub fn run(options: &Options) -> Result<()> {
    let llc = &options.llc;
    oracle::require(llc)?;
    let mirx = options.tested.program()?;
    let folder = root().join("target/differential");
    fs::create_dir_all(&folder)?;
    // Runs for different passes can go side by side.
    let input = &folder.join(format!("{}.mir", options.passes));
    let tools = Tools { llc, mirx: &mirx, passes: &options.passes, verify: options.verify, input };
    let mut shape = match options.theme {
        None if options.virtual_registers => mirx_random::Options::unallocated(),
        None | Some(Theme::Masks | Theme::MemoryModel) => mirx_random::Options::allocated(),
        Some(Theme::Hazards) => mirx_random::Options::hazards(),
        Some(Theme::Late | Theme::Opcodes) => mirx_random::Options::opcodes(),
        Some(Theme::Steered) => mirx_random::Options::steered(),
    };
    shape.gpus.clone_from(&options.gpus);

    let sizes =
        (0..options.functions).step_by(FUNCTIONS_PER_RUN).map(|done| FUNCTIONS_PER_RUN.min(options.functions - done));
    let batches = (options.seed..).zip(sizes);
    let modules: Box<dyn Iterator<Item = Module>> = match options.theme {
        Some(Theme::Masks) => Box::new(batches.map(|(seed, size)| Module::with_masks(seed, size, &shape))),
        Some(Theme::Late) => Box::new(batches.map(|(seed, size)| Module::for_late_passes(seed, size, &shape))),
        Some(Theme::MemoryModel) => Box::new(Module::memory_model(options.seed, &shape)),
        _ => Box::new(batches.map(|(seed, size)| Module::random(seed, size, &shape))),
    };

    let (mut functions, mut changed, mut mismatches, mut crashes) = (0, 0, 0, 0);
    for (seed, module) in (options.seed..).zip(modules) {
        functions += module.functions.len();
        for (function, outcome) in module.functions.iter().zip(tools.compare(&module)?) {
            let alone = || Module { gpu: module.gpu.clone(), functions: vec![function.clone()] };
            let path = |prefix| folder.join(format!("{prefix}seed{seed}-{}.mir", function.name));
            match outcome {
                Outcome::Agrees { is_changed } => changed += usize::from(is_changed),
                Outcome::LlcFailed => {
                    crashes += 1;
                    tools.save(&alone(), &path("llc-fails-"))?;
                }
                Outcome::Differs if mismatches < options.show => {
                    mismatches += 1;
                    tools.show(&tools.shrink(alone())?, &path(""))?;
                }
                Outcome::Differs => {
                    mismatches += 1;
                    tools.save(&alone(), &path(""))?;
                }
            }
        }
    }
    println!("{functions} functions: {mismatches} differ; {changed} are changed alike; llc itself failed on {crashes}");
    ensure!(mismatches == 0, "mirx differs from {}", llc.display());
    ensure!(crashes * 50 <= functions, "{} failed on too many functions to tell", llc.display());
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Agrees { is_changed: bool },
    Differs,
    LlcFailed,
}

/// The lines of each function's body, by its name.
type Bodies = HashMap<String, Vec<String>>;

struct Tools<'a> {
    llc: &'a Path,
    mirx: &'a Path,
    passes: &'a str,
    verify: bool,
    input: &'a Path,
}

impl Tools<'_> {
    fn flags(&self, module: &Module) -> String {
        format!("{} -run-pass={}", module.gpu.flags().join(" "), self.passes)
    }

    /// What a program prints for the module, which must be in the input file.
    fn output(&self, program: &Path, verb: &[&str], module: &Module, passes: &str) -> Option<String> {
        // A function that corrupts llc's memory can make it spin.
        let mut command = command("timeout 20");
        command.arg(program).args(verb).args(module.gpu.flags()).arg(format!("-run-pass={passes}"));
        command.arg(self.input).args(["-o", "-"]).env("LLVM_DISABLE_SYMBOLIZATION", "1").probe()
    }

    /// The answers of llc and of mirx, unless llc fails.
    fn answers(&self, module: &Module) -> Result<Option<(Bodies, Bodies)>> {
        fs::write(self.input, module.to_string()).context("cannot write the random module")?;
        let Some(wanted) = self.output(self.llc, &[], module, self.passes) else { return Ok(None) };
        let mut got = self.output(self.mirx, &["run"], module, self.passes).unwrap_or_default();
        if self.verify && !self.verifies(module, &got)? {
            got.clear();
        }
        Ok(Some((bodies(&wanted), bodies(&got))))
    }

    /// The input needs no such check, since llc verifies what it reads.
    fn verifies(&self, module: &Module, output: &str) -> Result<bool> {
        let path = self.input.with_extension("output.mir");
        fs::write(&path, oracle::readable_by_llc(output)).context("cannot write the output of mirx")?;
        let mut command = command("timeout 20");
        command.arg(self.llc).args(module.gpu.flags()).arg(path).args(["-run-pass=machineverifier", "-o", "-"]);
        Ok(command.env("LLVM_DISABLE_SYMBOLIZATION", "1").probe().is_some())
    }

    /// One outcome for each function. A module on which either program fails is halved until the cause is alone.
    fn compare(&self, module: &Module) -> Result<Vec<Outcome>> {
        let functions = &module.functions;
        match self.answers(module)? {
            Some((wanted, got)) if !got.is_empty() || functions.len() == 1 => {
                let before = bodies(&self.output(self.mirx, &["run"], module, "none").unwrap_or_default());
                let outcome = |name| match wanted.get(name).filter(|&body| got.get(name) == Some(body)) {
                    Some(body) => Outcome::Agrees { is_changed: before.get(name) != Some(body) },
                    None => Outcome::Differs,
                };
                Ok(functions.iter().map(|function| outcome(&function.name)).collect())
            }
            None if functions.len() == 1 => Ok(vec![Outcome::LlcFailed]),
            _ => {
                let mut outcomes = Vec::new();
                for half in functions.chunks(functions.len().div_ceil(2)) {
                    outcomes.extend(self.compare(&Module { gpu: module.gpu.clone(), functions: half.to_vec() })?);
                }
                Ok(outcomes)
            }
        }
    }

    /// Cuts down a module of one function for as long as the mismatch stays.
    fn shrink(&self, mut module: Module) -> Result<Module> {
        'smaller: loop {
            for batch in module.functions[0].smaller().chunks_mut(16) {
                for (index, candidate) in batch.iter_mut().enumerate() {
                    candidate.name = format!("f{index}");
                }
                let outcomes = self.compare(&Module { gpu: module.gpu.clone(), functions: batch.to_vec() })?;
                if let Some(index) = outcomes.iter().position(|&outcome| outcome == Outcome::Differs) {
                    module.functions = vec![batch[index].clone()];
                    continue 'smaller;
                }
            }
            return Ok(module);
        }
    }

    fn save(&self, module: &Module, path: &Path) -> Result<()> {
        Ok(fs::write(path, format!("# RUN: llc {} %s -o -\n{module}", self.flags(module)))?)
    }

    fn show(&self, module: &Module, path: &Path) -> Result<()> {
        self.save(module, path)?;
        println!("{}\n{}\n{}", path.display(), self.flags(module), module.functions[0]);
        let (wanted, got) = self.answers(module)?.unwrap_or_default();
        if got.is_empty() {
            println!("mirx fails{}", if self.verify { ", or the machine verifier rejects its output" } else { "" });
        }
        let [wanted, got] = [wanted, got].map(|bodies| bodies.into_values().next().unwrap_or_default());
        let same = wanted.iter().zip(&got).take_while(|(a, b)| a == b).count();
        for (program, lines) in [("llc", wanted), ("mirx", got)] {
            println!("{program}, from line {same}, the last that agrees:");
            lines.iter().skip(same.saturating_sub(1)).take(6).for_each(|line| println!("    {line}"));
        }
        Ok(())
    }
}

fn bodies(mir: &str) -> Bodies {
    let body = |document: &str| {
        let name = document.lines().find_map(|line| line.strip_prefix("name:"))?;
        let lines = document.split_once("\nbody:")?.1.lines().skip(1).take_while(|line| *line != "...");
        Some((name.trim().to_owned(), lines.filter(|line| !line.trim().is_empty()).map(comparable).collect()))
    };
    mir.split("\n---").filter_map(body).collect()
}

/// The line without the numbers of metadata nodes, which depend on the other functions of the module.
fn comparable(line: &str) -> String {
    let pieces = line.trim().split('!').enumerate();
    let pieces = pieces.map(|(i, piece)| if i == 0 { piece } else { piece.trim_start_matches(char::is_numeric) });
    pieces.collect::<Vec<_>>().join("!")
}
