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
        let first = old
            .filled()
            .chain(new.filled())
            .find(|line| language_of(&line.code).is_some() && !line.code.starts_with("bb."));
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
    if old.filled().next().is_some()
        || !matches!(new.standing, Standing::Function | Standing::File(_) | Standing::Sketch)
    {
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

    // A finding at a wait has no partner in the pairing, so a note there counts as new only if that wait changed.
    let key =
        |line: Option<u32>, finding: &Finding| (line, finding.rule.clone(), finding.wait.clone(), finding.severity);
    let new_key = |finding: &Finding| key(pairing.origins.get(&finding.line).copied(), finding);
    let old_key = |finding: &Finding| key(Some(finding.line), finding);
    let (old_keys, new_keys): (FxHashSet<_>, FxHashSet<_>) =
        (before.all.iter().map(old_key).collect(), after.all.iter().map(new_key).collect());
    let changed_lines: FxHashSet<_> = change.waits.iter().filter_map(|wait| Some(wait.location?.line)).collect();
    for finding in after.all {
        match finding.severity {
            Severity::Note if !changed_lines.contains(&finding.line) => {}
            Severity::Error if old_keys.contains(&new_key(&finding)) => change.old_errors.push(finding),
            _ if old_keys.contains(&new_key(&finding)) => {}
            _ => change.findings.push(finding),
        }
    }
    // Only what sees as much as the old side did can tell that a finding is gone.
    if (is_whole(new) && after.gap.is_none()) || (pairing.only_waits_change && !is_whole(old)) {
        let still_there: FxHashSet<_> =
            new_keys.into_iter().filter(|key| key.3 > Severity::Note).map(|key| key.0).collect();
        let is_gone =
            |finding: &Finding| finding.severity > Severity::Note && !still_there.contains(&Some(finding.line));
        change.mended = before.all.into_iter().filter(is_gone).collect();
    }
    change.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    change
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
            let Ok(run) = run_function(source, function, options).map_err(|errors| said.extend(errors)) else {
                continue;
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
