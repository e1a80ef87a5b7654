//! Where a review meets the rest of the input: a patch is also read by its new side, and two tests are also compared.

use super::file_audit;
use super::reading::Readings;
use crate::findings::offsets::Locator;
use crate::findings::{gaps, not_checked};
use crate::ir::{self, Span};
use crate::pipeline::Options;
use crate::records::{Diagnostic, FileAudit, Finding, Severity};
use crate::review::{self, Reviewed};
use crate::syntax::Source;
use crate::syntax::paste::Repair;

/// `None` for what is no patch, and no pair of tests whose CHECK lines differ.
pub fn review(texts: &Readings, options: &Options) -> Option<Reviewed> {
    match &texts.other {
        Some(other) => review::of_versions([&texts.input.locator, &other.locator], options),
        None => is_patch(&texts.input.source).then(|| review::of_patch(&texts.input.locator, options)),
    }
}

fn is_patch(source: &Source) -> bool {
    source.repairs.contains(&Repair::Patch)
}

/// Whether the review is all that there is to show. `source` is what the text reads as otherwise.
pub fn stands_alone(reviewed: &Reviewed, source: &Source) -> bool {
    let is_empty =
        source.functions.is_empty() && source.unread.is_empty() && source.log.is_none() && source.code.is_none();
    let has_no_code = reviewed.review.changes.iter().all(|change| change.is_other_file);
    if reviewed.has_checks { is_empty || !reviewed.has_own_code } else { is_empty && has_no_code }
}

/// Keeps the verdict on the code from being taken for one on the CHECK lines.
pub fn caveat(reviewed: &Reviewed, is_comparison: bool) -> Option<ir::Diagnostic> {
    let is_needed = reviewed.has_checks && (is_comparison || reviewed.review.severity == Some(Severity::Error));
    let message = || format!("the CHECK lines change too, and are judged apart: {}", reviewed.review.summary);
    is_needed.then(|| ir::Diagnostic::gap(Span::default(), message()))
}

/// The audit of a whole file, with that of the CHECK lines if it is a patch.
pub fn audit(text: &str, options: &Options) -> FileAudit {
    options.monitor.start_reading(text);
    let source = crate::syntax::read_in(text, &options.environment());
    let reviewed = is_patch(&source).then(|| review::of_patch(&Locator::new(text, false), options));
    let mut audit = match &reviewed {
        Some(reviewed) if stands_alone(reviewed, &source) => {
            FileAudit { complete: true, not_checked: not_checked(false, true).collect(), ..FileAudit::default() }
        }
        Some(reviewed) if reviewed.has_checks => file_audit::of_file(source, text, options),
        _ => return file_audit::of_file(source, text, options),
    };
    let has_code = audit.functions > 0;
    let changes = reviewed.into_iter().flat_map(|reviewed| reviewed.review.changes);
    for change in changes.filter(|change| !has_code || !change.prefixes.is_empty()) {
        let (title, function) = (change.title(), change.function.clone().unwrap_or_default());
        let gap = change.limit.as_ref().map(|limit| Diagnostic {
            severity: change.severity_of_limit(),
            message: limit.clone(),
            location: change.location,
            is_gap: true,
            origin: Vec::new(),
        });
        audit.complete &= gap.is_none();
        audit.functions += u32::from(!change.is_other_file);
        let old =
            change.old_errors.into_iter().map(|it| Finding { message: it.message + ", as before the patch", ..it });
        let all = change.findings.into_iter().chain(old).chain(gap.map(|gap| gaps::finding(&gap, gaps::RULE, "")));
        let named =
            |it: Finding| Finding { function: function.clone(), message: format!("{title}: {}", it.message), ..it };
        audit.findings.extend(all.map(named));
    }
    audit.findings.sort_by_key(|finding| finding.line);
    audit
}
