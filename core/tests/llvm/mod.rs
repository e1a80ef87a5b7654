//! The real LLVM tools.
//!
//! `MIRX_LLC` names the llc for MIR (default `llc-22`), `MIRX_LLC_IR` the one for LLVM IR (default `llc-20`),
//! `MIRX_FILECHECK` FileCheck (default `FileCheck-22`), `MIRX_CLANG` clang and `MIRX_MCA` llvm-mca (both of release 22).

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use mirx_core::explore::harness::LlcOutput;

/// FileCheck can take minutes over a test with very long lines.
const PATIENCE: Duration = Duration::from_secs(60);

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

    /// LLVM 22's llc, reading IR.
    pub fn find_22_for_ir() -> Result<Self, String> {
        Ok(Self { language: "ir", ..Self::find(false)? })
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

/// A program of which only the output matters.
pub struct Tool(String);

impl Tool {
    pub fn clang() -> Result<Self, String> {
        find("clang", 22, "MIRX_CLANG").map(Self)
    }

    pub fn mca() -> Result<Self, String> {
        find("llvm-mca", 22, "MIRX_MCA").map(Self)
    }

    pub fn run(&self, args: &[&str], input: &str) -> Result<String, String> {
        let output = run(Command::new(&self.0).args(args), input)?;
        if output.failed { Err(output.diagnostics) } else { Ok(output.text) }
    }
}

fn find(tool: &str, release: u32, setting: &str) -> Result<String, String> {
    let program = env::var(setting).unwrap_or(format!("{tool}-{release}"));
    match run(Command::new(&program).arg("--version"), "") {
        Ok(version) if version.text.contains(&format!(" version {release}.")) => Ok(program),
        _ => Err(format!("`{program}` is not LLVM {release}'s {tool}; set {setting} to where that is")),
    }
}

fn run(command: &mut Command, input: &str) -> Result<LlcOutput, String> {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    thread::scope(|scope| {
        let (sender, closed) = mpsc::channel();
        scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        let diagnostics = scope.spawn(|| read(stderr));
        scope.spawn(move || sender.send(read(stdout)));
        let Ok(text) = closed.recv_timeout(PATIENCE) else {
            _ = child.kill().and_then(|()| child.wait());
            return Err(format!("{command:?} gave no answer in {PATIENCE:?}"));
        };
        let failed = !child.wait().is_ok_and(|status| status.success());
        Ok(LlcOutput { text, diagnostics: diagnostics.join().unwrap(), failed })
    })
}

fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    pipe.expect("it is piped").read_to_end(&mut bytes).unwrap();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The files in a folder and those below it, in order.
pub fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    files.sort();
    files
}
