//! `mirx share`: a link that opens the same view in the page.

use mirx_core::explore::{Frame, Permalink, Severity};

use crate::subject::{Opened, Subject, function_at, input, no_instruction};
use crate::{Outcome, diagnostics, files};

/// Past this, some chat and mail programs cut a link off.
const LONG_LINK: usize = 8000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Where a copy of the page is. The default is where `cargo xtask serve` puts it
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
    base_url: String,
    /// Select the instruction at this input line
    #[arg(long, value_name = "N")]
    line: Option<u32>,
}

pub fn run(args: &Args) -> Outcome {
    let (texts, mut settings) = args.subject.read()?;
    // With no flags the page goes by the input's RUN line, as it does for a paste.
    settings.flags.take_if(|flags| flags.is_empty());
    let Opened { texts, includes, settings, mut explorer, mut report } = Opened::new(texts, settings)?;
    let mut link = Permalink::default();
    (link.input, link.settings) = (input(&texts, &includes), settings);
    if let Some(line) = args.line {
        if link.settings.function.is_none() && report.functions.len() > 1 {
            link.settings.function = function_at(&report, line).map(str::to_owned);
            report = explorer.run(&link.settings);
        }
        let row = explorer.row_at_line(line).and_then(|key| explorer.explain_briefly(Frame::default(), key));
        link.selection = Some(row.ok_or_else(|| no_instruction(line))?.place);
    }
    let base = args.base_url.split('#').next().unwrap_or_default();
    let url = format!("{base}#{}", link.encode());
    diagnostics::report(&report.diagnostics, &texts);
    if url.len() > LONG_LINK {
        let message = format!(
            "the link has {} characters, and some programs cut off long ones; a smaller input is safer",
            url.len()
        );
        diagnostics::show(Severity::Warning, &message, None);
    }
    files::write(None, |print| print(&format!("{url}\n")))?;
    // A link to a broken input is still worth having.
    diagnostics::outcome(&report.diagnostics)
}
