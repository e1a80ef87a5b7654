//! What the comparisons with LLVM's own programs share.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::shell::{Run, command, root, which};

#[derive(clap::Args)]
pub struct Tested {
    /// The mirx to test, in place of a fresh build
    #[arg(long)]
    mirx: Option<PathBuf>,
}

impl Tested {
    /// Builds it, unless one was given.
    pub fn program(&self) -> Result<PathBuf> {
        if let Some(given) = &self.mirx {
            return Ok(given.clone());
        }
        command("cargo build --profile quick --package mirx").run()?;
        Ok(root().join("target/quick/mirx"))
    }
}

/// Fails unless this program of LLVM 22 is installed.
pub fn require(program: &Path) -> Result<()> {
    let is_found = which(&program.to_string_lossy()).is_some();
    ensure!(is_found, "{} not found; on Debian: apt install llvm-22", program.display());
    Ok(())
}

/// llc refuses two things that it prints, and that mirx prints alike: `mmra` tags, and in wave32 an implicit `$vcc_lo`.
pub fn readable_by_llc(mir: &str) -> String {
    let readable = |line: &str| {
        let (explicit, implicit) = line.split_at(line.find("implicit").unwrap_or(line.len()));
        let line = format!("{explicit}{}\n", implicit.replace("$vcc_lo", "$vcc"));
        match line.split_once(", mmra !") {
            Some((before, tag)) => [before, tag.trim_start_matches(|c: char| c.is_ascii_digit())].concat(),
            None => line,
        }
    };
    mir.lines().map(readable).collect()
}
