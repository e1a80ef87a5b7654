//! Makes one finding of the warnings that have one cause.

use super::StepId;
use super::finding::{Finding, Kind, MissingWait};
use super::hardware::Doubt;
use super::program::Program;
use crate::target::{Feature, Subtarget};

/// So many warnings with one cause are still listed one by one, each with its own fix.
pub const FEW_WARNINGS: usize = 4;

/// Without global instructions, compilers use FLAT ones for all of memory, and most never reach LDS.
pub fn tells_global_from_flat(subtarget: &Subtarget) -> bool {
    subtarget.has(Feature::FlatGlobalInsts)
}

fn doubt_of(finding: &Finding) -> Option<Doubt> {
    if let Kind::MissingWait(MissingWait { doubt, .. }) = finding.kind { doubt } else { None }
}

/// Where many findings depend on one doubt, or on a counter's capacity, keeps the first.
pub fn fold_repeats(findings: &mut Vec<Finding>, subtarget: &Subtarget) {
    for doubt in distinct(findings.iter().filter_map(doubt_of)) {
        let most = match doubt {
            Doubt::Caller => 1,
            Doubt::Flat if !tells_global_from_flat(subtarget) => 1,
            _ => FEW_WARNINGS,
        };
        fold(findings, most, &|finding| doubt_of(finding) == Some(doubt));
    }
    fold(findings, FEW_WARNINGS, &|finding| matches!(finding.kind, Kind::Capacity(_)));
}

/// There are only a few doubts.
pub fn distinct<T: PartialEq>(doubts: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for doubt in doubts {
        if !distinct.contains(&doubt) {
            distinct.push(doubt);
        }
    }
    distinct
}

/// If more than `most` findings have a cause, keeps the first and counts the others in it.
pub fn fold(findings: &mut Vec<Finding>, most: usize, has_cause: &dyn Fn(&Finding) -> bool) {
    if findings.iter().filter(|finding| has_cause(finding)).count() > most
        && let Some(first) = findings.iter().position(has_cause)
    {
        let later: Vec<_> = findings.extract_if(first + 1.., |finding| has_cause(finding)).map(|it| it.step).collect();
        let repeats = later.len() as u32;
        match &mut findings[first].kind {
            Kind::MissingWait(missing) | Kind::Capacity(missing) => missing.repeats = repeats,
            Kind::Lds(race) => race.repeats = repeats,
            Kind::Hazard(hazard) => hazard.repeats = later,
            _ => {}
        }
    }
}

/// Nothing says what the callers of such code wait for, so one note stands for all that depends on them.
pub fn note_other_convention(program: &Program, findings: &mut Vec<Finding>) {
    let departs = |&step: &StepId| {
        let effects = &program[step].effects;
        effects.doubt == Some(Doubt::Caller) || effects.may_drain == Some(Doubt::Callee)
    };
    let Some(step) = program.steps_in_order().find(departs) else { return };
    if !program.has_caller() {
        findings.retain(|finding| doubt_of(finding) != Some(Doubt::Caller));
    }
    let at = findings.partition_point(|finding| finding.step <= step);
    findings.insert(at, Finding { step, kind: Kind::OtherConvention });
}
