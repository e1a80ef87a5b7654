//! What mirx is asked to do, and on which kind of code.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use mirx_random::scale::Code;

use crate::shell::Run;

/// That of [`Code`].
const GPU: &str = "gfx900";

/// The passes that do nothing on that GPU, each with one on which it has work.
const LATER_GPUS: [(&str, &str); 4] = [
    ("si-insert-hard-clauses", "gfx1201"),
    ("amdgpu-wait-sgpr-hazards", "gfx1201"),
    ("amdgpu-lower-vgpr-encoding", "gfx1250"),
    ("amdgpu-insert-delay-alu", "gfx1201"),
];

pub struct Work {
    pub name: String,
    /// Those of `mirx` before the file's name. The ones after `run` are also llc's.
    pub arguments: Vec<String>,
    pub code: Code,
}

impl Work {
    pub fn pass(name: &str, code: Code) -> Self {
        let gpu = LATER_GPUS.into_iter().find(|&(pass, _)| pass == name).map_or(GPU, |(_, gpu)| gpu);
        Self::run(name, gpu, &format!("-run-pass={name}"), code)
    }

    /// A command that llc has no counterpart of.
    fn command(name: &str, code: Code) -> Self {
        Self { name: name.to_owned(), arguments: vec![name.to_owned(), format!("-mcpu={GPU}")], code }
    }

    pub fn suits_llc(&self) -> bool {
        self.arguments[0] == "run"
    }

    /// The work that `--waits` gives the input of.
    pub fn waits() -> Self {
        Self::pass("si-insert-waitcnts", Code::Loads)
    }

    /// Every pass that suits allocated code.
    pub fn after_allocation(mirx: &Path) -> Result<Self> {
        let flag = format!("-run-pass={}", passes(&pass_list(mirx)?, "after-allocation").join(","));
        Ok(Self::run("all passes after allocation", GPU, &flag, Code::Loads))
    }

    pub fn last_stages(gpu: &str) -> Self {
        Self::run("from the legalizer to assembly", gpu, "-start-before=si-memory-legalizer", Code::Atomics)
    }

    pub fn run(name: &str, gpu: &str, flag: &str, code: Code) -> Self {
        let arguments = ["run", "-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-o", "-", flag];
        Self { name: name.to_owned(), arguments: arguments.map(str::to_owned).into(), code }
    }

    /// Each pass that `mirx` has on each kind of code of its stage, then selection and the other commands.
    pub fn all(mirx: &Path) -> Result<Vec<Self>> {
        let (mut all, list) = (Vec::new(), pass_list(mirx)?);
        for (stage, codes) in [("before-allocation", Code::UNALLOCATED), ("after-allocation", Code::ALLOCATED)] {
            for name in passes(&list, stage) {
                all.extend(codes.map(|code| Self::pass(name, code)));
            }
        }
        all.push(Self::pass("si-insert-waitcnts", Code::Prefetches));
        all.push(Self::run("selection", GPU, "-stop-after=finalize-isel", Code::LlvmIr));
        all.extend([Code::Waits, Code::Prefetches, Code::Macros].map(|code| Self::command("audit", code)));
        all.extend([Code::Loads, Code::Prefetches].map(|code| Self::command("diff", code)));
        all.extend([Code::Waits, Code::Macros].map(|code| Self::command("loops", code)));
        all.push(Self::command("expand", Code::Macros));
        Ok(all)
    }
}

fn pass_list(mirx: &Path) -> Result<String> {
    Command::new(mirx).arg("passes").probe().context("mirx does not list its passes")
}

fn passes<'a>(list: &'a str, stage: &str) -> Vec<&'a str> {
    list.lines().filter_map(|line| Some(line.strip_suffix(stage)?.trim_end())).collect()
}
