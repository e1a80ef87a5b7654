//! What mirx is asked to do, and on which kind of code.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use mirx_random::scale::Code;

use crate::shell::Run;

/// That of [`Code`].
const GPU: &str = "gfx900";

pub struct Work {
    pub name: String,
    /// Those of `mirx` before the file's name. The ones after `run` are also llc's.
    pub arguments: Vec<String>,
    pub code: Code,
}

impl Work {
    pub fn pass(name: &str, code: Code) -> Self {
        Self::run(name, GPU, &format!("-run-pass={name}"), code)
    }

    /// The work that the page is measured with, and that `--waits` gives the input of.
    pub fn waits() -> Self {
        Self::pass("si-insert-waitcnts", Code::Loads)
    }

    pub fn last_stages(gpu: &str) -> Self {
        Self::run("from the legalizer to assembly", gpu, "-start-before=si-memory-legalizer", Code::Atomics)
    }

    fn run(name: &str, gpu: &str, flag: &str, code: Code) -> Self {
        let arguments = ["run", "-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}"), "-o", "-", flag];
        Self { name: name.to_owned(), arguments: arguments.map(str::to_owned).into(), code }
    }

    /// Each pass that `mirx` has on each kind of code of its stage, then selection and the audit.
    pub fn all(mirx: &Path) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for line in Command::new(mirx).arg("passes").probe().context("mirx does not list its passes")?.lines() {
            let (name, stage) = line.split_once(' ').context("a pass is listed with its stage")?;
            let codes = if stage == "before-allocation" { Code::UNALLOCATED } else { Code::ALLOCATED };
            all.extend(codes.map(|code| Self::pass(name, code)));
        }
        all.push(Self::run("selection", GPU, "-stop-after=finalize-isel", Code::LlvmIr));
        all.push(Self {
            name: "audit".into(),
            arguments: vec!["audit".into(), format!("-mcpu={GPU}")],
            code: Code::Waits,
        });
        Ok(all)
    }
}
