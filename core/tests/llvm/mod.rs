//! The real LLVM tools.
//!
//! `MIRX_LLC` names the llc for MIR (default `llc-22`), `MIRX_LLC_IR` the one for LLVM IR (default `llc-20`), and
//! `MIRX_FILECHECK` FileCheck (default `FileCheck-22`).

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use mirx_core::explore::harness::LlcOutput;

pub struct Llc {
    program: String,
    language: &'static str,
    pub release: u32,
}

impl Llc {
    pub fn find(for_ir: bool) -> Result<Self, String> {
        let (setting, release, language) = if for_ir { ("MIRX_LLC_IR", 20, "ir") } else { ("MIRX_LLC", 22, "mir") };
        Ok(Self { program: find("llc", release, setting)?, language, release })
    }

    pub fn run(&self, flags: &[String], input: &str) -> Result<LlcOutput, String> {
        run(Command::new(&self.program).args(flags).args(["-x", self.language, "-o", "-"]), input)
    }
}

pub struct FileCheck(String);

impl FileCheck {
    pub fn find() -> Result<Self, String> {
        find("FileCheck", 22, "MIRX_FILECHECK").map(Self)
    }

    pub fn run(&self, check_file: &Path, args: &[String], input: &str) -> Result<LlcOutput, String> {
        run(Command::new(&self.0).arg(check_file).args(args).arg("--dump-input=never"), input)
    }
}

fn find(tool: &str, release: u32, setting: &str) -> Result<String, String> {
    let program = env::var(setting).unwrap_or(format!("{tool}-{release}"));
    match run(Command::new(&program).arg("--version"), "") {
        Ok(version) if version.text.contains(&format!("LLVM version {release}.")) => Ok(program),
        _ => Err(format!("`{program}` is not LLVM {release}'s {tool}; set {setting} to where that is")),
    }
}

fn run(command: &mut Command, input: &str) -> Result<LlcOutput, String> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = spawned.and_then(|mut child| {
        let mut stdin = child.stdin.take().expect("it is piped");
        thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output()
        })
    });
    let output = output.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let [text, diagnostics] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(LlcOutput { text, diagnostics, failed: !output.status.success() })
}

/// The files in a folder and those below it, in order.
pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    files.sort();
    files
}
