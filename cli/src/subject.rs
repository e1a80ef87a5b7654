//! The input and the view of it that `mirx diff` prints and `mirx share` links to.

use std::ffi::OsStr;
use std::path::Path;

use mirx_core::explore::{Diagnostic, Explorer, Form, Include, Input, LlcCommand, Report, Settings};

use crate::files::{self, Text};
use crate::flags::Flags;
use crate::llc::Compilers;
use crate::{Failure, Outcome, status};

#[derive(clap::Args)]
pub struct Subject {
    /// MIR, dumps, assembly or LLVM IR. None, or `-`, is standard input
    file: Option<String>,
    /// A second text to compare the first with, such as the code after a patch
    other: Option<String>,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Show only this pass's changes
    #[arg(long, value_name = "PASS")]
    only: Option<String>,
    #[command(flatten)]
    compilers: Compilers,
    #[command(flatten)]
    flags: Flags,
}

/// An input that has been read and checked.
pub struct Opened {
    pub texts: Vec<Text>,
    pub includes: Vec<Include>,
    pub settings: Settings,
    pub explorer: Explorer,
    pub report: Report,
}

impl Subject {
    /// The one or two texts, and the settings that the flags give.
    pub fn read(&self) -> Result<(Vec<Text>, Settings), Failure> {
        let (file, other) = (self.file.as_deref(), self.other.as_deref());
        let (texts, mut settings) = if self.compilers.paths.is_empty() {
            let mut settings = self.flags.settings()?;
            let mut texts = vec![files::read(file)?];
            texts.extend(other.map(|path| files::read(Some(path))).transpose()?);
            settings.names = texts.get(1).map(|second| [texts[0].name.clone(), second.name.clone()]);
            (texts, settings)
        } else {
            self.compilers.logs((file, other), &self.flags, self.function.as_deref())?
        };
        settings.names = settings.names.take().map(short_names);
        settings.function.clone_from(&self.function);
        settings.only.clone_from(&self.only);
        Ok((texts, settings))
    }
}

/// Of two paths, the last parts that differ. A link should not tell more of where the files are.
fn short_names(paths: [String; 2]) -> [String; 2] {
    let [first, second] = paths.each_ref().map(|path| Path::new(path).iter().rev().map(OsStr::to_string_lossy));
    let differing = first.zip(second).find(|(first, second)| first != second);
    differing.map_or(paths.clone(), |(first, second)| [first.into_owned(), second.into_owned()])
}

impl Opened {
    pub fn new(texts: Vec<Text>, settings: Settings) -> Result<Self, Failure> {
        let command = LlcCommand::parse(settings.flags.as_deref().unwrap_or_default())?;
        let command = command.with_monitor(status::monitor());
        let includes: Vec<_> = texts.iter().flat_map(|text| files::includes(&command, text)).collect();
        let mut explorer = Explorer::with_monitor(input(&texts, &includes), status::monitor());
        let report = explorer.run(&settings);
        if report.functions.is_empty() && !report.has_review && !report.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Input(format!("{} has no function", texts[0].name)));
        } else if !report.functions.is_empty() {
            check(
                "function",
                settings.function.as_deref(),
                report.functions.iter().map(|function| function.name.as_str()),
            )?;
            check(
                "pass",
                settings.only.as_deref(),
                report.passes.iter().filter(|pass| pass.enabled).map(|pass| pass.id.as_str()),
            )?;
        }
        Ok(Self { texts, includes, settings, explorer, report })
    }
}

/// The function whose text has this line. In a log, the texts of the functions are interleaved.
pub fn function_at(report: &Report, line: u32) -> Option<&str> {
    if report.form == Form::Timeline {
        return None;
    }
    let earlier = &report.functions[..report.functions.partition_point(|it| !it.in_other && it.line <= line)];
    earlier.last().map(|function| function.name.as_str())
}

pub fn no_instruction(line: u32) -> Failure {
    Failure::Usage(format!("there is no instruction at line {line} in the functions shown"))
}

pub fn input(texts: &[Text], includes: &[Include]) -> Input {
    let mut input = Input::new(texts[0].text.as_str());
    input.other = texts.get(1).map(|other| other.text.clone());
    input.includes = includes.to_vec();
    input
}

pub fn check<'a>(kind: &str, wanted: Option<&str>, known: impl Iterator<Item = &'a str>) -> Outcome {
    let known: Vec<_> = known.collect();
    match wanted.filter(|wanted| !known.contains(wanted)) {
        Some(wanted) => {
            Err(Failure::Usage(format!("there is no {kind} `{wanted}` here; the choices are: {}", known.join(", "))))
        }
        None => Ok(()),
    }
}
