//! One case for each rule of `docs/hardware.md`. A line that must have a finding ends in `; SEVERITY RULE WAIT`.

use mirx_core::explore::{Diagnostic, Severity};

use super::{audit, errors};

const CASES: &str =
    concat!(include_str!("cases.s"), include_str!("hazards.s"), include_str!("paths.s"), include_str!("lds.s"));
const MANUAL: &str = include_str!("../../../../docs/hardware.md");

/// Each case with each of the GPUs on its first line, which is `;; GPU GPU: what it shows`.
fn cases() -> impl Iterator<Item = (String, &'static str)> {
    CASES.split(";; ").skip(1).flat_map(|case| {
        let (title, text) = case.split_at(case.find('\n').unwrap());
        title.split_once(':').unwrap().0.split(' ').map(move |gpu| (format!("-mcpu={gpu}"), text))
    })
}

#[test]
fn each_case_has_just_the_findings_that_it_states() {
    let mut wrong = Vec::new();
    for (flags, text) in cases() {
        let stated =
            text.lines().zip(1..).filter_map(|(line, number)| Some((number, line.split_once("; ")?.1.to_owned())));
        let audit = audit(&flags, text);
        let found = audit.findings.iter().map(|finding| {
            let words = format!("{:?} {} {}", finding.severity, finding.rule, finding.wait.as_deref().unwrap_or(""));
            (finding.line, words.trim_end().to_lowercase())
        });
        let found: Vec<(u32, String)> = found.collect();
        let is_unstated = |said: &Diagnostic| said.severity != Severity::Note && !said.is_gap;
        if found != stated.collect::<Vec<_>>() || audit.diagnostics.iter().any(is_unstated) {
            wrong.push(format!("{flags}{text}found {found:?}\n{:?}", audit.diagnostics));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn each_fix_removes_its_error_and_adds_none() {
    for (flags, text) in cases() {
        let before = audit(&flags, text);
        for error in errors(&before) {
            let fixed = error.fix.as_ref().unwrap().apply(text).unwrap();
            assert!(errors(&audit(&flags, &fixed)).count() < errors(&before).count(), "{flags}{fixed}");
        }
    }
}

#[test]
fn each_rule_has_its_heading_in_the_manual() {
    let anchor = |line: &str| Some(line.strip_prefix("## ")?.to_lowercase().replace(' ', "-"));
    let anchors: Vec<_> = MANUAL.lines().filter_map(anchor).collect();
    for finding in cases().flat_map(|(flags, text)| audit(&flags, text).findings) {
        assert!(anchors.contains(&finding.rule), "{}", finding.rule);
    }
}
