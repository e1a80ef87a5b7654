//! Regenerates `core/tables/` from the installed LLVM.
//!
//! Every `.cpp` file in this folder is a program that asks LLVM's libraries and writes one or more tables into its
//! working directory (see `query.h`). To add a table, add a program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell;

const LLVM_CONFIG: &str = "llvm-config-22";

/// Rewrites the committed tables, or with `check` fails if that would change them.
pub fn run(check: bool) -> Result<()> {
    let root = shell::root();
    let committed = root.join("core/tables");
    // The programs are kept between runs, apart for each LLVM that they were linked to.
    let work = root.join("target/tables").join(llvm_config(&["--version"])?.trim());
    let fresh = generate(&root.join("xtask/src/tables"), &work)?;

    let mut stale = Vec::new();
    for table in files(&fresh, "tsv")? {
        let target = committed.join(table.strip_prefix(&fresh)?);
        if fs::read(&target).ok() != Some(fs::read(&table)?) {
            if !check {
                fs::copy(&table, &target)?;
                eprintln!("wrote {}", target.display());
            }
            stale.push(target.display().to_string());
        }
    }
    ensure!(!check || stale.is_empty(), "stale tables: {}; run `cargo xtask tables`", stale.join(", "));
    Ok(())
}

/// Builds and runs every program, and returns the folder that holds their tables.
fn generate(sources: &Path, work: &Path) -> Result<PathBuf> {
    let tables = work.join("out");
    if tables.exists() {
        fs::remove_dir_all(&tables)?;
    }
    fs::create_dir_all(&tables)?;

    let compile_flags = llvm_config(&["--cxxflags"])?;
    let link_flags =
        llvm_config(&["--link-static", "--ldflags", "--libs", "amdgpucodegen", "amdgpuasmparser", "--system-libs"])?;
    let headers = files(sources, "h")?;

    for source in files(sources, "cpp")? {
        let program = work.join(source.strip_prefix(sources)?).with_extension("");
        let built = fs::metadata(&program).and_then(|file| file.modified()).ok();
        let is_newer = |input: &PathBuf| fs::metadata(input).and_then(|file| file.modified()).ok() >= built;
        if headers.iter().chain([&source]).any(is_newer) {
            eprintln!("compiling {}", source.display());
            let mut compiler = Command::new("c++");
            compiler.args(compile_flags.split_whitespace()).arg(&source).arg("-o").arg(&program);
            output(compiler.args(link_flags.split_whitespace()))?;
        }
        output(Command::new(&program).current_dir(&tables))?;
    }
    Ok(tables)
}

fn llvm_config(arguments: &[&str]) -> Result<String> {
    output(Command::new(LLVM_CONFIG).args(arguments))
        .context("the tables come from LLVM 22's static libraries; on Debian, install llvm-22-dev and libzstd-dev")
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}
