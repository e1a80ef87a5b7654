//! The sentences of a review.

use crate::explain::counted;
use crate::lit::prefixes::{GpuFrom, Prefixes};
use crate::pipeline::Options;
use crate::records::{ReviewedChange, Severity, Strictness};

pub const OTHER_FILE: &str = "no machine code and no CHECK line changes here, so this file is not judged";

/// Why a change is not wholly judged.
pub enum Limit {
    Context,
    Sketch,
    NoGpu,
    Early,
    Input,
    NoCode,
    Removed,
    Order,
    Hazards,
    Unread(String),
}

impl Limit {
    pub fn words(&self) -> String {
        match self {
            Self::Context => {
                "this hunk has too little context to judge: only a race between the lines that it shows can be found; \
                 make the patch with `git diff -U99999`, or open both versions of the file"
            }
            Self::Sketch => {
                "these CHECK lines do not spell out the function: only a race between `-NEXT` lines with no regex can be found"
            }
            Self::NoGpu => "nothing here names the GPU, which decides what a wait means; choose one, or give `-mcpu`",
            Self::Early => "this code is not audited, since nothing shows that the wait pass has run on it",
            Self::Input => "this is the test's input, which is not audited",
            Self::NoCode => "these CHECK lines expect no machine code, and are not judged",
            Self::Removed => "these CHECK lines are removed, so nothing is left to judge",
            Self::Order => {
                "a wait that is now weaker may order memory, or serve the calling convention; the code does not say, so only \
                 its registers are checked"
            }
            Self::Hazards => "a nop is shorter, and MIR does not say which hazards are left to later passes",
            Self::Unread(why) => return format!("some of this code was not checked: {why}"),
        }
        .to_owned()
    }
}

pub fn gpu(prefixes: &Prefixes, options: &Options) -> Option<String> {
    let basis = match prefixes.gpu_from {
        _ if options.gpu_override.is_some() => "from the function's attribute",
        GpuFrom::RunLine => "from the RUN line",
        GpuFrom::Name => "by the prefix's name",
        GpuFrom::User => "your choice",
    };
    Some(format!("{}, {basis}", options.gpu_override.or(options.gpu)?))
}

pub fn summary(changes: &[ReviewedChange]) -> (String, Option<Severity>) {
    let (files, code): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.is_other_file);
    if code.is_empty() {
        return ("not judged: the patch changes no machine code and no CHECK line".to_owned(), Some(Severity::Warning));
    }
    let found = |severity| code.iter().flat_map(|change| &change.findings).filter(|it| it.severity == severity).count();
    let some = |count: usize, noun: &str| (count > 0).then(|| counted(count, noun));
    let open = code.iter().filter(|change| change.limit.is_some()).count();
    let kinds = [
        (Some(Strictness::Weaker), "weaker wait"),
        (Some(Strictness::Mixed), "partly weaker wait"),
        (Some(Strictness::Stricter), "stricter wait"),
        (Some(Strictness::Same), "respelled wait"),
        (None, "undecoded wait"),
    ];
    let waits = || code.iter().flat_map(|change| &change.waits);
    let waits = kinds.map(|(kind, noun)| some(waits().filter(|wait| wait.strictness == kind).count(), noun));
    let (errors, total) = (found(Severity::Error), counted(code.len(), "change"));
    let verdicts = [
        some(errors, "new error").or_else(|| (open == 0).then(|| format!("no new error in {total}"))),
        some(found(Severity::Warning), "new warning"),
        some(code.iter().map(|change| change.mended.len()).sum(), "mended finding"),
        some(code.iter().map(|change| change.old_errors.len()).sum(), "old error"),
    ];
    let limits = [
        (open > 0).then(|| format!("{open} of {total} not wholly judged")),
        some(files.len(), "other file").map(|files| format!("{files} not judged")),
    ];
    let clause = |parts: &[Option<String>]| parts.iter().flatten().cloned().collect::<Vec<_>>().join(", ");
    let mut clauses = vec![clause(&verdicts), clause(&waits), clause(&limits)];
    clauses.retain(|clause| !clause.is_empty());
    (clauses.join("; "), changes.iter().filter_map(ReviewedChange::severity).max())
}
