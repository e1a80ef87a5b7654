//! The audit against a search of every path and every order of completion, on small random programs.
//!
//! The search is a little machine of its own, with real queues. It shares no code with the audit.

use std::collections::{BTreeSet, HashSet};

use mirx_core::explore::Severity;
use proptest::prelude::*;

use super::{audit, errors};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Unit {
    Load,
    Store,
    Lds,
    Scalar,
}

#[derive(Clone, Copy, Debug)]
enum Op {
    /// With the register that it loads or stores.
    Memory(Unit, u8),
    Read(u8),
    Write(u8),
    /// On the counter of this unit.
    Wait(Unit, u8),
    Branch {
        to: usize,
        always: bool,
    },
}

/// Registers 0 to 2 are VGPRs, and 3 and 4 are SGPRs.
fn register(number: u8) -> String {
    format!("{}{}", if number < 3 { 'v' } else { 's' }, number + 10)
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
enum Gpu {
    Gfx942,
    Gfx1030,
    Gfx1201,
}

impl Gpu {
    fn counter(self, unit: Unit) -> &'static str {
        let names = match self {
            Self::Gfx942 => ["vmcnt", "vmcnt", "lgkmcnt", "lgkmcnt"],
            Self::Gfx1030 => ["vmcnt", "vscnt", "lgkmcnt", "lgkmcnt"],
            Self::Gfx1201 => ["loadcnt", "storecnt", "dscnt", "kmcnt"],
        };
        names[unit as usize]
    }

    fn keeps_order(self, older: Unit, younger: Unit) -> bool {
        let is_vector = |unit| matches!(unit, Unit::Load | Unit::Store);
        (older == younger && older != Unit::Scalar) || (self == Self::Gfx942 && is_vector(older) && is_vector(younger))
    }

    fn lands_later(self, older: Unit, younger: Unit) -> bool {
        older == younger && (older == Unit::Lds || (older == Unit::Load && self != Self::Gfx1201))
    }

    /// One line for each operation, so that line `n + 1` is operation `n`.
    fn text(self, program: &[Op]) -> String {
        let spell = |op: &Op| match *op {
            Op::Memory(Unit::Load, reg) => format!("global_load_dword {}, v[0:1], off", register(reg)),
            Op::Memory(Unit::Store, reg) => format!("global_store_dword v[0:1], {}, off", register(reg)),
            Op::Memory(Unit::Lds, reg) => format!("ds_read_b32 {}, v0", register(reg)),
            Op::Memory(Unit::Scalar, reg) => format!("s_load_dword {}, s[0:1], 0", register(reg)),
            Op::Read(reg) => format!("v_mov_b32 v2, {}", register(reg)),
            Op::Write(reg) => format!("{}_mov_b32 {}, 0", &register(reg)[..1], register(reg)),
            Op::Wait(unit, count) => match self.counter(unit) {
                "vscnt" => format!("s_waitcnt_vscnt null, {count}"),
                counter if self == Self::Gfx1201 => format!("s_wait_{counter} {count}"),
                counter => format!("s_waitcnt {counter}({count})"),
            },
            Op::Branch { to, always } => format!("{} .L{to}", if always { "s_branch" } else { "s_cbranch_scc0" }),
        };
        let lines = program.iter().map(spell).chain(["s_endpgm".to_owned()]).enumerate();
        lines.map(|(at, code)| format!(".L{at}: {code}\n")).collect()
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Wave {
    at: usize,
    /// Oldest first, each with the register that it has yet to write and has not been blamed for.
    flight: Vec<(Unit, Option<u8>)>,
    visits: Vec<u8>,
}

/// The lines at which some run first touches the register of an operation in flight.
///
/// A shortest run that shows a race passes no instruction more than once on its way to the producer, and once more on
/// its way on. Code that no jump reaches is started too, as the audit does for assembly.
fn search(gpu: Gpu, program: &[Op]) -> BTreeSet<u32> {
    let start = |at| Wave { at, flight: Vec::new(), visits: vec![0; program.len()] };
    let mut waves: Vec<_> = (0..program.len()).map(start).collect();
    let (mut seen, mut races) = (HashSet::new(), BTreeSet::new());
    while let Some(mut wave) = waves.pop() {
        if wave.visits.get(wave.at).is_none_or(|&visits| visits == 2) || !seen.insert(wave.clone()) {
            continue;
        }
        let op = program[wave.at];
        if let Op::Wait(waited, count) = op {
            // An operation that finishes before it must only hides races, so they finish only while a wait stalls.
            let counted = |at: &usize| gpu.counter(wave.flight[*at].0) == gpu.counter(waited);
            if (0..wave.flight.len()).filter(counted).count() > count.into() {
                let is_free =
                    |at: &usize| !wave.flight[..*at].iter().any(|older| gpu.keeps_order(older.0, wave.flight[*at].0));
                for finishing in (0..wave.flight.len()).filter(counted).filter(is_free) {
                    let mut next = wave.clone();
                    next.flight.remove(finishing);
                    waves.push(next);
                }
                continue;
            }
        }
        for (older, held) in &mut wave.flight {
            let touched = match op {
                Op::Memory(unit, _) if gpu.lands_later(*older, unit) => None,
                Op::Memory(_, reg) | Op::Read(reg) | Op::Write(reg) => Some(reg),
                Op::Wait(..) | Op::Branch { .. } => None,
            };
            if held.take_if(|reg| Some(*reg) == touched).is_some() {
                races.insert(wave.at as u32 + 1);
            }
        }
        wave.visits[wave.at] += 1;
        match op {
            Op::Memory(unit, reg) => wave.flight.push((unit, (unit != Unit::Store).then_some(reg))),
            Op::Branch { to, .. } => waves.push(Wave { at: to, ..wave.clone() }),
            _ => {}
        }
        if !matches!(op, Op::Branch { always: true, .. }) {
            waves.push(Wave { at: wave.at + 1, ..wave });
        }
    }
    races
}

/// Seven memory operations, each run twice, fill no counter.
fn programs() -> impl Strategy<Value = (Gpu, Vec<Op>)> {
    let units = || prop::sample::select(&[Unit::Load, Unit::Load, Unit::Store, Unit::Lds, Unit::Lds, Unit::Scalar][..]);
    let op = prop_oneof![
        4 => (units(), 0..3_u8).prop_map(|(unit, reg)| Op::Memory(unit, if unit == Unit::Scalar { 3 + reg % 2 } else { reg })),
        2 => (0..5_u8).prop_map(Op::Read),
        1 => (0..5_u8).prop_map(Op::Write),
        4 => (units(), prop::sample::select(&[0, 0, 1, 1, 2][..])).prop_map(|(unit, count)| Op::Wait(unit, count)),
        2 => (0..12_usize, prop::bool::weighted(0.2)).prop_map(|(to, always)| Op::Branch { to, always }),
    ];
    let program = prop::collection::vec(op, 3..12).prop_map(|mut program| {
        let (end, mut issued) = (program.len(), 0);
        for op in &mut program {
            match op {
                Op::Branch { to, .. } => *to %= end + 1,
                Op::Memory(_, reg) if issued == 7 => *op = Op::Read(*reg),
                Op::Memory(..) => issued += 1,
                _ => {}
            }
        }
        program
    });
    (prop::sample::select(&[Gpu::Gfx942, Gpu::Gfx1030, Gpu::Gfx1201][..]), program)
}

fn flags(gpu: Gpu) -> String {
    format!("-mcpu={gpu:?}").to_lowercase()
}

/// The counts of `vmcnt(1) lgkmcnt(0)`, each with a unit of its counter.
fn counts(gpu: Gpu, wait: &str) -> Vec<(Unit, u8)> {
    let count = |word: &str| {
        let (counter, count) = word.strip_suffix(')')?.split_once('(')?;
        let unit =
            [Unit::Load, Unit::Store, Unit::Lds, Unit::Scalar].into_iter().find(|&unit| gpu.counter(unit) == counter);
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
    fn errors_are_the_races_of_some_run_and_fixes_are_the_weakest((gpu, program) in programs()) {
        let audit = audit(&flags(gpu), &gpu.text(&program));
        let lines: BTreeSet<u32> = errors(&audit).map(|error| error.line).collect();
        prop_assert_eq!(lines, search(gpu, &program), "{}", gpu.text(&program));
        for error in errors(&audit) {
            let fix = counts(gpu, error.wait.as_deref().unwrap());
            let still_races = |waits: &[(Unit, u8)]| {
                search(gpu, &with_waits(&program, error.line as usize - 1, waits)).contains(&(error.line + waits.len() as u32))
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
        while let Some(error) = errors(&audit(&flags(gpu), &gpu.text(&program))).next() {
            let strict: Vec<_> = counts(gpu, error.wait.as_deref().unwrap()).iter().map(|&(unit, _)| (unit, 0)).collect();
            program = with_waits(&program, error.line as usize - 1, &strict);
        }
        let text = gpu.text(&program);
        for note in audit(&flags(gpu), &text).findings.iter().filter(|finding| finding.severity == Severity::Note) {
            let relaxed = counts(gpu, note.wait.as_deref().unwrap()).pop().unwrap_or((Unit::Load, 60));
            program[note.line as usize - 1] = Op::Wait(relaxed.0, relaxed.1);
        }
        prop_assert_eq!(search(gpu, &program), BTreeSet::new(), "{}", text);
    }
}
