//! `mirx reduce` and `mirx lit`: a smaller input, and a test for LLVM's own suite.

use mirx_core::explore::{Diagnostic, Explorer, Report, Settings, Severity};

use crate::files::{self, Text};
use crate::flags::Flags;
use crate::subject::{Opened, function_at, no_instruction};
use crate::{Failure, Outcome, diagnostics};

#[derive(clap::Args)]
pub struct ReduceArgs {
    #[command(flatten)]
    input: LitArgs,
    /// The input line whose wait, change or audit finding must remain
    #[arg(long, value_name = "N")]
    line: u32,
}

#[derive(clap::Args)]
pub struct LitArgs {
    /// MIR or one dump; for reduce, also assembly. None, or `-`, is standard input
    file: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

impl LitArgs {
    /// With no flags, the input's RUN line gives them, so that one command can read what the other prints.
    fn open(&self) -> Result<Opened, Failure> {
        let mut settings = self.flags.settings()?;
        settings.flags.take_if(|flags| flags.is_empty());
        Opened::new(vec![files::read(self.file.as_deref())?], settings)
    }
}

pub fn reduce(args: &ReduceArgs) -> Outcome {
    let Opened { texts, mut explorer, mut settings, report, .. } = args.input.open()?;
    settings.function = function_at(&report, args.line).map(str::to_owned);
    run_without_error(&mut explorer, &settings, &texts)?;
    explorer.row_at_line(args.line).ok_or_else(|| no_instruction(args.line))?;
    let smaller = explorer.reduce(args.line).map_err(Failure::Input)?;
    files::write(None, |print| print(&smaller))
}

pub fn lit(args: &LitArgs) -> Outcome {
    let Opened { texts, mut explorer, settings, .. } = args.open()?;
    run_without_error(&mut explorer, &settings, &texts)?;
    let test = explorer.lit_test().map_err(Failure::Input)?;
    test.caveats.iter().for_each(|caveat| diagnostics::show(Severity::Note, caveat, None));
    files::write(None, |print| print(&test.text))
}

fn run_without_error(explorer: &mut Explorer, settings: &Settings, texts: &[Text]) -> Outcome {
    let Report { diagnostics, error, .. } = explorer.run(settings);
    diagnostics::report(&diagnostics, texts);
    let is_general = |said: &Diagnostic| said.is_error() && said.location.is_none();
    if error.is_some() || diagnostics.iter().any(is_general) { Err(Failure::Reported) } else { Ok(()) }
}
