//! The input and the view of it that `mirx diff` prints and `mirx share` links to.

use mirx_core::explore::{Diagnostic, Explorer, Form, Include, Input, LlcCommand, Report, Settings};

use crate::files::{self, Text};
use crate::flags::Flags;
use crate::{Failure, Outcome};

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
    pub flags: Flags,
}

/// A [`Subject`] that has been read and checked.
pub struct Opened {
    pub texts: Vec<Text>,
    pub includes: Vec<Include>,
    pub explorer: Explorer,
    pub report: Report,
}

impl Subject {
    pub fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = self.flags.settings()?;
        settings.function.clone_from(&self.function);
        settings.only.clone_from(&self.only);
        Ok(settings)
    }

    pub fn open(&self, settings: &Settings) -> Result<Opened, Failure> {
        let mut texts = vec![files::read(self.file.as_deref())?];
        texts.extend(self.other.as_deref().map(|path| files::read(Some(path))).transpose()?);
        let command = LlcCommand::parse(settings.flags.as_deref().unwrap_or_default())?;
        let includes: Vec<_> = texts.iter().flat_map(|text| files::includes(&command, text)).collect();
        let mut explorer = Explorer::new(input(&texts, &includes));
        let report = explorer.run(settings);
        if report.functions.is_empty() && !report.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Input(format!("{} has no function", texts[0].name)));
        } else if !report.functions.is_empty() {
            check(
                "function",
                self.function.as_deref(),
                report.functions.iter().map(|function| function.name.as_str()),
            )?;
            check(
                "pass",
                self.only.as_deref(),
                report.passes.iter().filter(|pass| pass.enabled).map(|pass| pass.id.as_str()),
            )?;
        }
        Ok(Opened { texts, includes, explorer, report })
    }
}

/// The function whose text has this line. In a log, the texts of the functions are interleaved.
pub fn function_at(report: &Report, line: u32) -> Option<&str> {
    let earlier = &report.functions[..report.functions.partition_point(|it| !it.in_other && it.line <= line)];
    earlier.last().filter(|_| report.form != Form::Timeline).map(|function| function.name.as_str())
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

fn check<'a>(kind: &str, wanted: Option<&str>, known: impl Iterator<Item = &'a str>) -> Outcome {
    let known: Vec<_> = known.collect();
    match wanted.filter(|wanted| !known.contains(wanted)) {
        Some(wanted) => {
            Err(Failure::Usage(format!("there is no {kind} `{wanted}` here; the choices are: {}", known.join(", "))))
        }
        None => Ok(()),
    }
}
