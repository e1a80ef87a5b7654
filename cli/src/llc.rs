//! `--llc`: has the user's own llc compile LLVM IR first. No other file starts a program.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::thread;

use mirx_core::explore::{MAX_INPUT_BYTES, Milestone, Settings, Severity, Task};

use crate::draw::{PLAIN, Painted};
use crate::files::{self, Text};
use crate::flags::Flags;
use crate::{Failure, diagnostics, status};

/// An early pass on the whole module. A dump of it has the attributes, which those of machine code lack.
const FIRST_PASS: &str = "pre-isel-intrinsic-lowering";
const BITCODE: &[u8] = b"BC\xc0\xde";
const MACHINE_CODE: &str = "# Machine code for function";

/// Flatten this into a subcommand's arguments, beside [`Flags`].
#[derive(clap::Args)]
pub struct Compilers {
    /// Compile LLVM IR with this llc first; it gets all of llc's flags. Twice, for diff and share: compare the two
    #[arg(long = "llc", value_name = "PATH")]
    pub paths: Vec<String>,
}

impl Compilers {
    /// The file with the flags to read it by; with `--llc`, the assembly that it compiles to.
    pub fn final_code(&self, file: Option<&str>, flags: &Flags) -> Result<(Text, Vec<String>), Failure> {
        let (text, settings) = match &self.paths[..] {
            [] => flags.settings().and_then(|settings| Ok((files::read(file)?, settings)))?,
            [llc] => {
                let module = Module::read(file, flags, llc)?;
                let text = module.compile(llc)?;
                (Text { name: format!("{} (assembly from {llc})", module.name), text }, module.settings()?)
            }
            _ => return Err(Failure::Usage("only `mirx diff` and `mirx share` take --llc twice".to_owned())),
        };
        Ok((text, settings.flags.unwrap_or_default()))
    }

    /// A log for each llc, or for each of two files. With a `function`, the others are left out.
    pub fn logs(
        &self,
        (file, other): (Option<&str>, Option<&str>),
        flags: &Flags,
        function: Option<&str>,
    ) -> Result<(Vec<Text>, Settings), Failure> {
        let (first, second) = match &self.paths[..] {
            [only] => (only, None),
            [first, second] => (first, Some(second)),
            _ => return Err(Failure::Usage("give --llc once, or twice to compare two compilers".to_owned())),
        };
        let module = Module::read(file, flags, first)?;
        let mut settings = module.settings()?;
        let mut logs = vec![module.log(first, function)?];
        let other = other.map(|path| Module::read(Some(path), flags, second.unwrap_or(first))).transpose()?;
        if other.is_some() || second.is_some() {
            let other = other.as_ref().unwrap_or(&module);
            logs.push(other.log(second.unwrap_or(first), function)?);
            settings.names = Some(match second {
                Some(second) => [first.clone(), second.clone()],
                None => [module.name.clone(), other.name.clone()],
            });
        }
        Ok((logs, settings))
    }
}

/// LLVM IR, as text or bitcode, with the flags to compile it by.
struct Module {
    name: String,
    /// Set for a regular file, which llc then names in its messages. Anything else can be read only once.
    path: Option<String>,
    bytes: Vec<u8>,
    flags: Flags,
}

/// What one run of llc gave.
struct Ran {
    /// How it ended, if it failed.
    failure: Option<String>,
    out: String,
    err: String,
}

impl Module {
    /// Adds the flags without which llc would compile for the host, or name another GPU than it compiles for.
    fn read(file: Option<&str>, flags: &Flags, llc: &str) -> Result<Self, Failure> {
        let (name, bytes) = files::read_bytes(file)?;
        let path = file.filter(|path| files::is_file(path)).map(str::to_owned);
        let mut module = Self { name, path, bytes, flags: flags.clone() };
        module.settings()?;
        let ir = match module.bytes.starts_with(BITCODE) {
            true => module.run(llc, &[format!("-stop-after={FIRST_PASS}")])?.out,
            false => String::from_utf8_lossy(&module.bytes).into_owned(),
        };
        let code = || ir.lines().map(str::trim_start).filter(|line| !line.starts_with(';'));
        let names_target = flags.value("mtriple").or(flags.value("march")).is_some();
        if !names_target && !code().any(|line| line.starts_with("target triple")) {
            module.flags.set("mtriple", "amdgcn");
        }
        let mut gpus = code().filter_map(|line| line.split_once("\"target-cpu\"=\"")?.1.split('"').next());
        if let Some(gpu) = gpus.next().filter(|&first| gpus.all(|other| other == first)) {
            if flags.value("mcpu").is_some_and(|flag| flag != gpu) {
                let message = format!("llc goes by the target-cpu attribute, which is {gpu}, and not by -mcpu");
                diagnostics::show(Severity::Warning, &message, None);
            }
            module.flags.set("mcpu", gpu);
        }
        Ok(module)
    }

    fn settings(&self) -> Result<Settings, Failure> {
        self.flags.of_target().settings()
    }

    /// The assembly. What llc says is passed on.
    fn compile(&self, llc: &str) -> Result<String, Failure> {
        let Ran { failure, out, err } = self.run(llc, &[])?;
        err.lines().for_each(|line| diagnostics::print_line(&Painted(PLAIN, line).to_string()));
        failure.map_or(Ok(out), |how| Err(Failure::Input(format!("{llc} failed on {} ({how})", self.name))))
    }

    fn log(&self, llc: &str, function: Option<&str>) -> Result<Text, Failure> {
        // A run without dumps comes first, so that llc's messages are not buried in them.
        self.compile(llc)?;
        let only = function.map(|name| format!("-filter-print-funcs={name}"));
        // The first gives a fifth of the text, but old releases lack it.
        let brief = vec!["-print-changed".to_owned(), format!("-print-after={FIRST_PASS}")];
        for mut extra in [brief, vec!["-print-after-all".to_owned()]] {
            extra.extend(only.clone());
            let Ran { failure, err, .. } = self.run(llc, &extra)?;
            if failure.is_none() && err.contains(MACHINE_CODE) {
                return Ok(Text { name: format!("{} (log of {llc})", self.name), text: err });
            }
        }
        Err(match function {
            Some(name) => Failure::Usage(format!("{llc} compiled no function `{name}` from {}", self.name)),
            None => Failure::Input(format!("{llc} compiled no function from {}", self.name)),
        })
    }

    fn run(&self, llc: &str, extra: &[String]) -> Result<Ran, Failure> {
        let cannot_run = |error: io::Error| Failure::Input(format!("cannot run {llc}: {error}"));
        status::reach(Milestone::Task(Task::Llc));
        let mut command = Command::new(llc);
        command.args(self.flags.words()).args(extra).args(["-o", "-", "--", self.path.as_deref().unwrap_or("-")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(cannot_run)?;
        let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let streams = thread::scope(|scope| {
            // llc may fail before it reads, and then says why itself.
            let input: &[u8] = if self.path.is_some() { &[] } else { &self.bytes };
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            let out = scope.spawn(|| drain(stdout));
            let err = drain(stderr);
            out.join().ok().flatten().zip(err)
        });
        let status = child.wait().map_err(cannot_run)?;
        let Some((out, err)) = streams else {
            return Err(Failure::Input(format!(
                "{llc} prints over {} MiB for {}; name one function with --function, or cut the file down",
                MAX_INPUT_BYTES >> 20,
                self.name
            )));
        };
        Ok(Ran { failure: (!status.success()).then(|| status.to_string()), out, err })
    }
}

/// `None` past the limit on input. The pipe is then closed, which ends llc.
fn drain(pipe: Option<impl Read>) -> Option<String> {
    let mut bytes = Vec::new();
    let length = pipe?.take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes).ok()?;
    (length <= MAX_INPUT_BYTES).then(|| String::from_utf8_lossy(&bytes).into_owned())
}
