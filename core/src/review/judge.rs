//! Audits both sides of one change, and works out what that leaves open.

use rustc_hash::FxHashSet;

use super::listing::{Expected, Listing, Standing};
use super::waits::Pairing;
use super::wording::Limit;
use crate::diff::Language;
use crate::findings::Checked;
use crate::findings::offsets::Locator;
use crate::ir::{InstId, Span};
use crate::lit::expected::{self, Decoder, is_stall, language_of};
use crate::passes::waitcnt::recompute::waits_that_may_order_memory;
use crate::pipeline::{Basis, Options, Trait, run_function};
use crate::records::{Finding, ReviewedChange, Severity};
use crate::syntax::paste::Line;
use crate::syntax::{Source, asm, mir};
use crate::target::Gpu;

pub fn change(listings: &[Listing; 2], texts: [&Locator; 2], options: &Options) -> ReviewedChange {
    let [old, new] = listings;
    let place =
        |side: usize| texts[side].locate(&Span::line(listings[side].first_difference(&listings[1 - side])?.number));
    let mut change = ReviewedChange { location: place(1).or_else(|| place(0)), ..ReviewedChange::default() };
    let Some(language) = new.language().or(old.language()) else {
        return ReviewedChange { limit: Some(Limit::NoCode.words()), ..change };
    };
    let is_whole = |listing: &Listing| matches!(listing.standing, Standing::Function | Standing::File(_));
    if new.standing == Standing::Absent && old.standing != Standing::Excerpt {
        return ReviewedChange { limit: Some(Limit::Removed.words()), ..change };
    }

    let mut audits = [Findings::default(), Findings::default()];
    let is_final = language == Language::Assembly || is_after_the_wait_pass(listings, options);
    if is_final && new.standing != Standing::Input {
        // A function that is called starts with a wait, unless the patch takes just that away.
        let is_instruction = |line: &&Expected| language_of(&line.code).is_some() && !line.code.starts_with("bb.");
        let first = old.filled().chain(new.filled()).find(is_instruction);
        let is_called = first.is_some_and(|line| is_stall(&line.code));
        audits = [0, 1].map(|side| Findings::of(&listings[side], language, is_called, texts[side], options));
    }
    let [before, after] = audits;
    let gpu = after.gpu.or(before.gpu);
    change.gpu = gpu.map(|gpu| gpu.name().to_owned());
    let pairing = Pairing::new(listings, language);
    let (mut drops_order, mut drops_nop) = (false, false);
    let is_nop = |line: &&Expected| ["S_NOP", "S_WAITCNT_DEPCTR"].iter().any(|opcode| line.code.starts_with(opcode));
    let nops_of_mir: FxHashSet<_> = old.filled().filter(is_nop).map(|line| line.number).collect();
    // The waits of a function that the patch adds are no changed waits.
    let is_added = old.filled().next().is_none() && (is_whole(new) || new.standing == Standing::Sketch);
    if !is_added {
        let options = Options { gpu: gpu.or(options.gpu), ..options.clone() };
        for (wait, old_lines) in pairing.changed_waits(&mut Decoder::new(&options), texts) {
            drops_order |= wait.may_be_weaker() && old_lines.iter().any(|line| before.ordering.contains(line));
            drops_nop |= wait.may_be_weaker() && old_lines.iter().any(|line| nops_of_mir.contains(line));
            change.waits.push(wait);
        }
    }

    let is_gpu_known = gpu.or(options.gpu_override).or(options.gpu).is_some();
    let limit = match new.standing {
        // More waiting cannot make a race, whatever surrounds it.
        _ if pairing.only_waits_change && !change.weakens() => None,
        Standing::Excerpt if language == Language::Assembly => Some(Limit::Context),
        _ if !is_gpu_known => Some(Limit::NoGpu),
        Standing::Input => Some(Limit::Input),
        _ if !is_final => Some(Limit::Early),
        Standing::Excerpt | Standing::Absent => Some(Limit::Context),
        _ if drops_nop => Some(Limit::Hazards),
        Standing::Sketch => Some(Limit::Sketch),
        _ => after.gap.clone().map(Limit::Unread).or(drops_order.then_some(Limit::Order)),
    };
    change.limit = limit.map(|limit| limit.words());

    // Only what sees as much as the old side did can tell that a finding is gone.
    let can_tell_mended = (is_whole(new) && after.gap.is_none()) || (pairing.only_waits_change && !is_whole(old));
    let mended = sort_findings(&mut change, before.all, after.all, &pairing);
    if can_tell_mended {
        change.mended = mended;
    }
    change
}

/// What makes a finding the same on both sides.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    /// Of the old side. `None` for a line that is new.
    line: Option<u32>,
    rule: String,
    wait: Option<String>,
    severity: Severity,
}

/// Gives a change its new findings and its old errors. Returns the old findings at whose lines there is none now.
fn sort_findings(
    change: &mut ReviewedChange,
    mut before: Vec<Finding>,
    after: Vec<Finding>,
    pairing: &Pairing,
) -> Vec<Finding> {
    let identity = |line: Option<u32>, Finding { rule, wait, severity, .. }: &Finding| Identity {
        line,
        rule: rule.clone(),
        wait: wait.clone(),
        severity: *severity,
    };
    let known: FxHashSet<_> = before.iter().map(|finding| identity(Some(finding.line), finding)).collect();
    let changed_lines: FxHashSet<u32> = change.waits.iter().filter_map(|wait| Some(wait.location?.line)).collect();
    let (mut still_there, mut new) = (FxHashSet::default(), Vec::new());
    for finding in after {
        let origin = pairing.origins.get(&finding.line).copied();
        if finding.severity > Severity::Note {
            still_there.extend(origin);
        }
        match (finding.severity, known.contains(&identity(origin, &finding))) {
            // A finding at a wait has no partner in the pairing, so a note there counts as new only if that wait changed.
            (Severity::Note, _) if !changed_lines.contains(&finding.line) => {}
            (Severity::Error, true) => change.old_errors.push(finding),
            (_, true) => {}
            (_, false) => new.push(finding),
        }
    }
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        change.findings.extend(new.extract_if(.., |finding| finding.severity == severity));
    }
    before.retain(|finding| finding.severity > Severity::Note && !still_there.contains(&finding.line));
    before
}

/// Whether MIR is expected to have its waits. Without the RUN line, a hard wait shows that.
fn is_after_the_wait_pass(listings: &[Listing; 2], options: &Options) -> bool {
    let mut waits = listings.iter().flat_map(Listing::filled).filter(|line| line.code.starts_with("S_WAIT"));
    match options.passes.as_deref() {
        Some(passes @ [_, ..]) => passes.iter().any(|pass| pass.has(Trait::PlacesWaits)),
        _ => waits.clone().next().is_some() && !waits.any(|line| line.code.contains("_soft")),
    }
}

/// The audit of one side.
#[derive(Default)]
struct Findings {
    all: Vec<Finding>,
    /// Why some of a whole function was not checked.
    gap: Option<String>,
    /// The lines of the waits that may be there for the sake of memory or of a caller, and not of a register.
    ordering: FxHashSet<u32>,
    /// Unless it is a guess.
    gpu: Option<Gpu>,
}

impl Findings {
    fn of(listing: &Listing, language: Language, is_called: bool, text: &Locator, options: &Options) -> Self {
        let options = &Options { passes: Some(Vec::new()), ..options.clone() };
        let mut findings = Self::default();
        let whole = match &listing.standing {
            Standing::Function => {
                let lines: Vec<_> = listing.filled().map(|line| line.as_line()).collect();
                Some(expected::read(&lines, language, Some(is_called), options))
            }
            Standing::File(texts) => {
                let lines: Vec<_> =
                    texts.iter().zip(&listing.lines).map(|(text, line)| Line { text, ..line.as_line() }).collect();
                Some(match language {
                    Language::Assembly => asm::read(&lines, "", &options.environment()),
                    _ => mir::read(&lines, mir::Numbering::AsLlc),
                })
            }
            _ => None,
        };
        if let Some(source) = whole {
            findings.add(&source, text, options);
            if !source.functions.is_empty() {
                return findings;
            }
            findings.gap.get_or_insert_with(|| "it has no function".to_owned());
        }
        let gap = findings.gap.take();
        for stretch in listing.stretches() {
            findings.add(&expected::read(&stretch, language, None, options), text, options);
        }
        // What surrounds a stretch may need any of its waits.
        findings.all.retain(|finding| finding.severity > Severity::Note);
        Self { gap, ..findings }
    }

    fn add(&mut self, source: &Source, text: &Locator, options: &Options) {
        let mut said = source.diagnostics.clone();
        for function in &source.functions {
            let run = match run_function(source, function, options) {
                Ok(run) => run,
                Err(errors) => {
                    said.extend(errors);
                    continue;
                }
            };
            said.extend_from_slice(&run.diagnostics);
            let is_guess = run.target.basis == Basis::Default;
            if is_guess && function.assembly.is_none() {
                continue;
            }
            self.gpu = self.gpu.or((!is_guess).then(|| run.target.subtarget.gpu()));
            let Ok(checked) = Checked::new(&run, 0) else {
                self.gap.get_or_insert_with(|| "it has virtual registers".to_owned());
                continue;
            };
            let (function, subtarget) = (&run.input, &run.target.subtarget);
            let is_at_entry =
                |id: &InstId| !function.is_entry_function() && function[*id].encoded_wait(subtarget).is_some();
            let ordering = waits_that_may_order_memory(function, subtarget).into_iter();
            self.ordering
                .extend(ordering.chain(function.all_insts().take_while(is_at_entry)).map(|id| function[id].line));
            for found in &checked.audit.findings {
                let mut finding = checked.record(found, true, text, &|_| None);
                if is_guess {
                    finding.severity = finding.severity.min(Severity::Warning);
                }
                if found.is_gap() {
                    self.gap.get_or_insert(finding.message);
                } else {
                    self.all.push(finding);
                }
            }
        }
        let gap =
            said.into_iter().find(|said| said.is_gap).map(|gap| format!("at line {}, {}", gap.span.line, gap.message));
        self.gap = gap.or(self.gap.take());
    }
}
