//! The audit against the [search of all runs](super::oracle), on small random programs.

use std::collections::BTreeSet;

use mirx_core::explore::{FileAudit, Finding, Severity};
use proptest::prelude::*;

use super::errors;
use super::oracle::{COLOUR, Flat, Gpu, Op, TARGETS, Unit, search};

/// `MAYBE` branches on a carry, of which nothing is known. Lines are counted from after its definition.
fn audit(flags: &str, text: &str) -> FileAudit {
    let maybe = ".macro MAYBE to\ns_add_u32 s2, s2, s3\ns_cbranch_scc0 \\to\n.endm\n";
    let mut audit = super::audit(flags, &format!("{maybe}{text}"));
    audit.findings.iter_mut().for_each(|finding| finding.line -= maybe.lines().count() as u32);
    audit
}

/// So many memory operations, and so many exports among them, fill no counter when each runs twice.
const MAX_OPERATIONS: usize = 7;
const MAX_EXPORTS: usize = 3;

fn programs() -> impl Strategy<Value = (Gpu, Vec<Op>)> {
    let units = || prop::sample::select(&[Unit::Load, Unit::Load, Unit::Store, Unit::Lds, Unit::Lds, Unit::Scalar][..]);
    let counts = || prop::sample::select(&[0, 0, 1, 1, 2][..]);
    let op = prop_oneof![
        6 => (units(), 0..3_u8).prop_map(|(unit, reg)| Op::Memory(unit, if unit == Unit::Scalar { 3 + reg % 2 } else { reg })),
        2 => (prop::sample::select(&[Unit::Load, Unit::Store][..]), 0..3_u8).prop_map(|(unit, reg)| Op::Flat(unit, reg)),
        3 => (0..TARGETS.len(), 0..3_u8).prop_map(|(target, reg)| Op::Memory(Unit::Export(target), reg)),
        3 => (0..5_u8).prop_map(Op::Read),
        2 => (0..5_u8).prop_map(Op::Write),
        6 => (units(), counts()).prop_map(|(unit, count)| Op::Wait(unit, count)),
        1 => counts().prop_map(|count| Op::Wait(COLOUR, count)),
        3 => (0..12_usize, prop::bool::weighted(0.2)).prop_map(|(to, always)| Op::Branch { to, always }),
    ];
    let gpus = prop::sample::select(&[Gpu::Gfx900, Gpu::Gfx1030, Gpu::Gfx1201][..]);
    (gpus, prop::collection::vec(op, 3..12)).prop_map(|(gpu, mut program)| {
        let (end, mut issued, mut exported) = (program.len(), 0, 0);
        for op in &mut program {
            match op {
                Op::Branch { to, .. } => *to %= end + 1,
                Op::Memory(_, reg) | Op::Flat(_, reg) if issued == MAX_OPERATIONS => *op = Op::Read(*reg),
                Op::Memory(Unit::Export(_), reg) if exported == MAX_EXPORTS => *op = Op::Write(*reg),
                Op::Memory(Unit::Export(target), _) => {
                    *target %= gpu.targets();
                    (issued, exported) = (issued + 1, exported + 1);
                }
                Op::Memory(..) | Op::Flat(..) => issued += 1,
                _ => {}
            }
        }
        (gpu, program)
    })
}

fn missing_waits(audit: &FileAudit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| finding.severity != Severity::Note && !finding.is_hazard())
}

fn flags(gpu: Gpu) -> String {
    format!("-mcpu={gpu:?}").to_lowercase()
}

/// The counts of `vmcnt(1) lgkmcnt(0)`, each with a unit of its counter.
fn counts(gpu: Gpu, wait: &str) -> Vec<(Unit, u8)> {
    let count = |word: &str| {
        let (counter, count) = word.strip_suffix(')')?.split_once('(')?;
        let unit = [Unit::Load, Unit::Store, Unit::Lds, Unit::Scalar, COLOUR]
            .into_iter()
            .find(|&unit| gpu.counter(unit) == counter);
        Some((unit?, count.parse().ok()?))
    };
    wait.split(' ').filter_map(count).collect()
}

/// Jumps to `at` now lead to the waits.
fn with_waits(program: &[Op], at: usize, waits: &[(Unit, u8)]) -> Vec<Op> {
    let moved = |op: &Op| match *op {
        Op::Branch { to, always } if to > at => Op::Branch { to: to + waits.len(), always },
        other => other,
    };
    let mut program: Vec<_> = program.iter().map(moved).collect();
    program.splice(at..at, waits.iter().map(|&(unit, count)| Op::Wait(unit, count)));
    program
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn findings_are_the_races_of_some_run_and_fixes_are_the_weakest((gpu, program) in programs()) {
        let audit = audit(&flags(gpu), &gpu.text(&program));
        // A finding that stands for many does not give their lines.
        prop_assume!(!missing_waits(&audit).any(|finding| finding.message.contains("like this")));
        let lines = |is_left_out: &dyn Fn(&Finding) -> bool| -> BTreeSet<u32> {
            missing_waits(&audit).filter(|finding| !is_left_out(finding)).map(|finding| finding.line).collect()
        };
        prop_assert_eq!(lines(&|_| false), search(gpu, &program, Flat::Anywhere), "{}", gpu.text(&program));
        // Only FLAT accesses leave a doubt, and a warning can be ignored if none goes where it says.
        prop_assert!(missing_waits(&audit).all(|finding| finding.severity == Severity::Error || finding.rule == "flat"));
        for (flat, condition) in [(Flat::OnlyMemory, "reaches LDS"), (Flat::OnlyLds, "goes to global memory")] {
            let heeded = lines(&|finding| finding.message.contains(condition));
            prop_assert!(search(gpu, &program, flat).is_subset(&heeded), "{condition}: {}", gpu.text(&program));
        }
        for error in errors(&audit).filter(|error| !error.is_hazard()) {
            let fix = counts(gpu, error.wait.as_deref().unwrap());
            let still_races = |waits: &[(Unit, u8)]| {
                search(gpu, &with_waits(&program, error.line as usize - 1, waits), Flat::Anywhere).contains(&(error.line + waits.len() as u32))
            };
            prop_assert!(!still_races(&fix), "{}{}", gpu.text(&program), error.message);
            // In a loop the new wait also acts on the earlier iteration, so only straight code shows it to be weakest.
            for weakened in (0..fix.len()).filter(|_| !program.iter().any(|op| matches!(op, Op::Branch { .. }))) {
                let mut weaker = fix.clone();
                weaker[weakened].1 += 1;
                prop_assert!(still_races(&weaker), "{}{}", gpu.text(&program), error.message);
            }
        }
    }

    #[test]
    fn the_counts_of_all_notes_are_safe_together((gpu, mut program) in programs()) {
        // Strict waits where the audit wants any make a safe program with slack in it.
        while let Some(error) = missing_waits(&audit(&flags(gpu), &gpu.text(&program))).next() {
            let strict: Vec<_> = counts(gpu, error.wait.as_deref().unwrap()).iter().map(|&(unit, _)| (unit, 0)).collect();
            program = with_waits(&program, error.line as usize - 1, &strict);
        }
        let text = gpu.text(&program);
        for note in audit(&flags(gpu), &text).findings.iter().filter(|finding| finding.severity == Severity::Note) {
            let relaxed = counts(gpu, note.wait.as_deref().unwrap()).pop().unwrap_or((Unit::Load, 60));
            program[note.line as usize - 1] = Op::Wait(relaxed.0, relaxed.1);
        }
        prop_assert_eq!(search(gpu, &program, Flat::Anywhere), BTreeSet::new(), "{}", text);
    }
}
