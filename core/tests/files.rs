//! Runs each file under `tests/files/` as an LLVM test, with our own lit and FileCheck.
//!
//! A file is of one of two kinds, and says which in a comment:
//! - Generated. `MIRX_UPDATE=1` writes its CHECK lines from the real llc's output, never from ours, and adds the
//!   mark. They must match whole lines. RUN lines with `not` or `2>&1` are about our own messages, and keep theirs.
//! - `HAND-WRITTEN: why`, for expectations from the ISA, or a dialect that llc cannot read.
//!
//! `MIRX_LLC` names the llc for MIR (default `llc-22`), and `MIRX_LLC_IR` the one for `.ll` files (default `llc-20`).

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Failed, Trial};
use mirx_core::explore::harness::{self, LlcOutput};
use mirx_core::explore::{RunResult, Test, Verdict};

const GENERATED: &str = "NOTE: MIRX_UPDATE=1 wrote the checks from the output of";
const HAND_WRITTEN: &str = "HAND-WRITTEN:";

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let trial = |path: PathBuf| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        Trial::test(name, move || run(&path))
    };
    libtest_mimic::run(&Arguments::from_args(), files_under(&root).into_iter().map(trial).collect()).exit()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.into()] };
    let mut files: Vec<_> = entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect();
    files.sort();
    files
}

fn run(path: &Path) -> Result<(), Failed> {
    let mut text = fs::read_to_string(path)?;
    let results = if text.contains(HAND_WRITTEN) {
        Test::new(&text).run_all()
    } else {
        if env::var_os("MIRX_UPDATE").is_some_and(|value| value == "1") {
            text = updated(&text, path.extension().is_some_and(|extension| extension == "ll"))?;
            fs::write(path, &text)?;
        }
        if !text.contains(GENERATED) {
            return Err(format!("run with MIRX_UPDATE=1, or add a comment `{HAND_WRITTEN} why`").into());
        }
        harness::run_exactly(&Test::new(&text))
    };
    if results.iter().all(|result| result.checks.is_empty() && result.verdict == Verdict::Passed) {
        return Err("the test checks nothing: it needs a RUN line that ends in `| FileCheck %s`".into());
    }
    let faults: String = results.iter().map(|result| describe_faults(path, &text, result)).collect();
    if faults.is_empty() { Ok(()) } else { Err(faults.into()) }
}

fn describe_faults(path: &Path, text: &str, result: &RunResult) -> String {
    let Some(reason) = &result.reason else { return String::new() };
    let (path, run) = (path.display(), &result.run);
    let mut out =
        format!("{path}:{}: {:?}: {reason}\n  RUN: {}\n{}", run.line, result.verdict, run.command, result.log);
    for check in result.checks.iter().filter(|check| check.verdict == Verdict::Failed) {
        let source = text.lines().nth(check.line as usize - 1).unwrap_or_default();
        _ = writeln!(out, "{path}:{}: {}\n  want: {}", check.line, check.message, source.trim());
        if let Some(output) = &check.output {
            _ = writeln!(out, "  got:  {}", output.text.trim());
        }
    }
    out
}

fn updated(text: &str, is_ir: bool) -> Result<String, String> {
    let (setting, release, language, comment) =
        if is_ir { ("MIRX_LLC_IR", 20, "ir", ';') } else { ("MIRX_LLC", 22, "mir", '#') };
    let program = env::var(setting).unwrap_or(format!("llc-{release}"));
    let missing = |error| format!("cannot run {program} ({error}); set {setting} to an llc of LLVM {release}");
    let version = llc(&program, &["--version".into()], "").map_err(missing)?;
    if !version.text.contains(&format!("LLVM version {release}.")) {
        return Err(format!("{program} is not of LLVM {release}; set {setting} to one that is"));
    }
    let mut real = |flags: &[String], input: &str| {
        llc(&program, &[flags, &[format!("-x={language}"), "-o=-".into()]].concat(), input).map_err(missing)
    };
    let text = harness::regenerate(text, &mut real, is_ir)?;
    Ok(if text.contains(GENERATED) { text } else { format!("{comment} {GENERATED} llc {release}.\n{text}") })
}

fn llc(program: &str, args: &[String], input: &str) -> std::io::Result<LlcOutput> {
    let mut child =
        Command::new(program).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let output = thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output()
    })?;
    let [text, diagnostics] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(LlcOutput { text, diagnostics, failed: !output.status.success() })
}
