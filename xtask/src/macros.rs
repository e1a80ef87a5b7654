//! Compares `mirx expand` with llvm-mc on random macro programs.
//!
//! llvm-mc assembles each program, and also what mirx has made of it. The two must come out alike.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use mirx_random::macros::Program;

use crate::oracle::{self, Tested};
use crate::shell::{Run, command, root};

/// Starting llvm-mc costs as much as assembling dozens of programs.
const PROGRAMS_PER_RUN: usize = 250;

const GPUS: [&str; 4] = ["gfx942", "gfx803", "gfx1030", "gfx1201"];

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 20_000)]
    programs: u64,
    /// The number of the first program; later ones count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value = "llvm-mc-22")]
    llvm_mc: PathBuf,
    #[command(flatten)]
    tested: Tested,
}

pub fn run(options: &Options) -> Result<()> {
    let llvm_mc = &options.llvm_mc;
    oracle::require(llvm_mc)?;
    let mirx = options.tested.program()?;
    let folder = root().join("target/macros");
    let numbers: Vec<u64> = (options.seed..options.seed + options.programs).collect();
    let mut tally = Tally::default();
    for (batch, gpu) in numbers.chunks(PROGRAMS_PER_RUN).zip(GPUS.into_iter().cycle()) {
        Tools { llvm_mc, mirx: &mirx, folder: &folder, gpu }.compare(batch, &mut tally)?;
    }
    let Tally { differing, refused } = tally;
    println!("{} programs: {} differ; both refuse {refused}", options.programs, differing.len());
    ensure!(differing.is_empty(), "mirx differs from {} on the programs {differing:?}", llvm_mc.display());
    ensure!(refused * 50 <= options.programs, "too many programs are refused to tell");
    Ok(())
}

#[derive(Default)]
struct Tally {
    differing: Vec<u64>,
    refused: u64,
}

struct Tools<'a> {
    llvm_mc: &'a Path,
    mirx: &'a Path,
    folder: &'a Path,
    gpu: &'a str,
}

impl Tools<'_> {
    /// A batch that is refused, or on which the two differ, is halved until the cause is alone.
    fn compare(&self, numbers: &[u64], tally: &mut Tally) -> Result<()> {
        let (source, expanded) = (self.save(numbers)?, self.folder.join("expanded.s"));
        let wanted = self.assemble(&source);
        let mut expand = command("timeout 60");
        expand.arg(self.mirx).arg("expand").args(self.flags()).arg(&source);
        let output = expand.probe();
        fs::write(&expanded, output.as_deref().unwrap_or_default())?;
        match (numbers, &wanted, &output) {
            (_, Some(_), Some(_)) if wanted == self.assemble(&expanded) => {}
            ([_], None, None) => tally.refused += 1,
            ([number], ..) => {
                tally.differing.push(*number);
                fs::copy(&source, self.folder.with_file_name(format!("macros-{number}-{}.s", self.gpu)))?;
            }
            _ => numbers.chunks(numbers.len().div_ceil(2)).try_for_each(|half| self.compare(half, tally))?,
        }
        Ok(())
    }

    fn save(&self, numbers: &[u64]) -> Result<PathBuf> {
        if self.folder.exists() {
            fs::remove_dir_all(self.folder)?;
        }
        fs::create_dir_all(self.folder)?;
        let mut text = String::new();
        for program in numbers.iter().map(|&number| Program::random(number)) {
            text += &program.text;
            for (name, included) in program.files {
                fs::write(self.folder.join(name), included)?;
            }
        }
        let source = self.folder.join("source.s");
        fs::write(&source, text)?;
        Ok(source)
    }

    fn flags(&self) -> [String; 2] {
        [format!("-mcpu={}", self.gpu), format!("-I={}", self.folder.display())]
    }

    /// The lines that llvm-mc prints, but for assignments, which mirx may have folded further.
    fn assemble(&self, file: &Path) -> Option<Vec<String>> {
        let mut assemble = command("timeout 60");
        let printed =
            assemble.arg(self.llvm_mc).arg("-triple=amdgcn-amd-amdhsa").args(self.flags()).arg(file).probe()?;
        let is_assignment = |line: &str| line.starts_with(".set ") || line.starts_with(".no_dead_strip");
        let lines = printed.lines().map(str::trim).filter(|line| !line.is_empty() && !is_assignment(line));
        Some(lines.map(str::to_owned).collect())
    }
}
