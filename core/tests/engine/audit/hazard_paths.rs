//! The audit of hazards against a list of every path, on small random programs.
//!
//! Each path is judged as straight code, by rules that are written out here from the ISA. They share no code with the
//! audit or with its table.

use std::collections::BTreeSet;

use mirx_core::explore::{Finding, Severity};
use proptest::prelude::*;

use super::audit;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Gpu {
    Gfx942,
    Gfx1100,
    /// In expert scheduling mode.
    Gfx1201,
}

/// Registers are numbered from `v12` and `s10`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Op {
    WriteVgpr(u8),
    Transcendental(u8),
    ReadVgpr(u8),
    Dpp(u8),
    /// Writes all VGPRs, and takes so many passes.
    Mfma(u32),
    /// Reads a VGPR into `s10`.
    ReadLane(u8),
    /// Reads a VGPR, and `s10`.
    BufferStore(u8),
    LdsStore(u8),
    ValuReadsSgpr(u8),
    SaluReadsSgpr(u8),
    WriteSgpr(u8),
    /// Gives so many wait states.
    Nop(u32),
    Wait(&'static str, usize),
    Branch(usize),
}

use Op::*;

const FIELDS: [&str; 3] = ["va_vdst", "vm_vsrc", "sa_sdst"];

impl Op {
    fn spell(self, gpu: Gpu) -> String {
        match self {
            WriteVgpr(v) => format!("v_mov_b32 v{}, 0", 12 + v),
            Transcendental(v) => format!("v_rcp_f32 v{}, 1.0", 12 + v),
            ReadVgpr(v) => format!("v_mov_b32 v20, v{}", 12 + v),
            Dpp(v) => format!("v_mov_b32_dpp v20, v{} row_shr:1", 12 + v),
            Mfma(2) => "v_mfma_f32_4x4x4_16b_f16 v[12:15], v[2:3], v[4:5], 0".to_owned(),
            Mfma(_) => "v_mfma_f32_16x16x16_f16 v[12:15], v[2:3], v[4:5], 0".to_owned(),
            ReadLane(v) => format!("v_readfirstlane_b32 s10, v{}", 12 + v),
            BufferStore(v) => format!("buffer_store_dword v{}, off, s[0:3], s10", 12 + v),
            LdsStore(v) => format!("ds_store_b32 v0, v{}", 12 + v),
            ValuReadsSgpr(s) => format!("v_mov_b32 v20, s{}", 10 + s),
            SaluReadsSgpr(s) => format!("s_cmp_eq_u32 s{}, 0", 10 + s),
            WriteSgpr(s) => format!("s_mov_b32 s{}, 0", 10 + s),
            Nop(wait_states) => format!("s_nop {}", wait_states - 1),
            Wait(field, count) if gpu == Gpu::Gfx1201 => format!("s_wait_alu depctr_{field}({count})"),
            Wait(field, count) => format!("s_waitcnt_depctr depctr_{field}({count})"),
            Branch(to) => format!("s_cbranch_execz .L{to}"),
        }
    }

    fn writes(self, vgpr: u8) -> bool {
        matches!(self, WriteVgpr(v) | Transcendental(v) if v == vgpr)
    }

    fn reads(self) -> Option<u8> {
        if let ReadVgpr(v) | Dpp(v) | ReadLane(v) | BufferStore(v) | LdsStore(v) = self { Some(v) } else { None }
    }

    fn is_valu(self) -> bool {
        matches!(self, WriteVgpr(_) | Transcendental(_) | ReadVgpr(_) | ValuReadsSgpr(_))
    }
}

/// CDNA3, tables 11 and 37.
fn wait_states(first: Op, between: &[Op], second: Op) -> u32 {
    match (first, second) {
        (Mfma(_), _) if between.iter().any(|op| matches!(op, Mfma(_))) => 0,
        (Mfma(passes), _) if second.reads().is_some() || matches!(second, WriteVgpr(_) | Transcendental(_)) => {
            passes + 3
        }
        (_, Dpp(v)) if first.writes(v) => 2,
        (_, ReadLane(v)) if first.writes(v) => 1,
        (Transcendental(written), ReadVgpr(read)) if written == read => 1,
        (ReadLane(_), BufferStore(_)) => 5,
        (ReadLane(_), ValuReadsSgpr(0)) => 2,
        _ => 0,
    }
}

/// Whether no wait shows that `first` has left a counter, which those that are `alike` leave after it.
fn is_counted(between: &[Op], field: &str, alike: impl Fn(Op) -> bool) -> bool {
    let later = |at: usize| between[..at].iter().filter(|&&op| alike(op)).count();
    !(0..between.len()).any(|at| matches!(between[at], Wait(on, count) if on == field && count <= later(at)))
}

fn is_hazard(gpu: Gpu, before: &[Op], first: Op, between: &[Op], second: Op) -> bool {
    let count = |test: fn(Op) -> bool| between.iter().filter(|&&op| test(op)).count();
    let is_transcendental = |op| matches!(op, Transcendental(_));
    match (gpu, first, second) {
        (Gpu::Gfx942, ..) => {
            let present: u32 = between.iter().map(|op| if let Nop(given) = op { *given } else { 1 }).sum();
            present < wait_states(first, between, second)
        }
        (Gpu::Gfx1100, Transcendental(written), ReadVgpr(read)) => {
            let ends = count(|op| matches!(op, LdsStore(_) | Wait("va_vdst", 0))) > 0;
            written == read && !ends && count(Op::is_valu) < 6 && count(is_transcendental) < 2
        }
        (Gpu::Gfx1201, WriteSgpr(written), ValuReadsSgpr(read) | SaluReadsSgpr(read)) => {
            let is_marked = before.iter().any(|op| matches!(op, ValuReadsSgpr(s) if s / 2 == written / 2));
            written == read && is_marked && !between.contains(&Wait("sa_sdst", 0))
        }
        (Gpu::Gfx1201, LdsStore(v), _) => {
            second.writes(v) && is_counted(between, "vm_vsrc", |op| matches!(op, LdsStore(_)))
        }
        (Gpu::Gfx1201, _, LdsStore(v)) => {
            let alike = |op: Op| op.is_valu() && is_transcendental(op) == is_transcendental(first);
            first.writes(v) && !between.iter().any(|op| op.writes(v)) && is_counted(between, "va_vdst", alike)
        }
        _ => false,
    }
}

/// The places at which some path has a hazard. Each place has some instructions, and a branch leads to the first.
///
/// A shortest path that shows a hazard passes a place once for each of its three instructions at most.
fn search(gpu: Gpu, places: &[Vec<Op>]) -> BTreeSet<usize> {
    let (mut paths, mut hazards) = (vec![(0, Vec::new(), vec![0; places.len()])], BTreeSet::new());
    while let Some((at, mut path, mut visits)) = paths.pop() {
        if visits.get(at).is_none_or(|&visits| visits == 3) {
            continue;
        }
        visits[at] += 1;
        for &op in &places[at] {
            if (0..path.len()).any(|first| is_hazard(gpu, &path[..first], path[first], &path[first + 1..], op)) {
                hazards.insert(at);
            }
            path.push(op);
        }
        if let Some(&Branch(to)) = path.last() {
            paths.push((to, path.clone(), visits.clone()));
        }
        paths.push((at + 1, path, visits));
    }
    hazards
}

fn programs() -> impl Strategy<Value = (Gpu, Vec<Op>)> {
    let on_gpu = |gpu| {
        let mut ops: Vec<_> = (0..2).flat_map(|v| [WriteVgpr(v), Transcendental(v), ReadVgpr(v)]).collect();
        match gpu {
            Gpu::Gfx942 => {
                ops.extend([Dpp(0), Mfma(2), Mfma(4), ReadLane(0), BufferStore(1), ValuReadsSgpr(0)]);
                ops.extend([Nop(1), Nop(2), Nop(4), Nop(8)]);
            }
            Gpu::Gfx1100 => ops.extend([LdsStore(0), Wait("va_vdst", 0), Wait("va_vdst", 1), Nop(4)]),
            Gpu::Gfx1201 => {
                ops.extend([LdsStore(0), LdsStore(1), ValuReadsSgpr(0), ValuReadsSgpr(1), SaluReadsSgpr(0)]);
                ops.extend([WriteSgpr(0), WriteSgpr(0), WriteSgpr(2), SaluReadsSgpr(2)]);
                ops.extend(
                    FIELDS.map(|field| Wait(field, 0)).into_iter().chain([Wait("va_vdst", 1), Wait("vm_vsrc", 1)]),
                );
            }
        }
        let branches = prop::collection::vec((0..10_usize, 0..11_usize), 0..4);
        (prop::collection::vec(prop::sample::select(ops), 3..11), branches).prop_map(move |(mut program, branches)| {
            let end = program.len();
            branches.into_iter().for_each(|(at, to)| program[at % end] = Branch(to % (end + 1)));
            (gpu, program)
        })
    };
    prop::sample::select(&[Gpu::Gfx942, Gpu::Gfx942, Gpu::Gfx1100, Gpu::Gfx1201][..]).prop_flat_map(on_gpu)
}

/// Line `n + 1` is place `n`.
fn text(gpu: Gpu, program: &[Op]) -> String {
    let lines = program.iter().map(|op| op.spell(gpu)).chain(["s_endpgm".to_owned()]).enumerate();
    lines.map(|(at, code)| format!(".L{at}: {code}\n")).collect()
}

fn findings(gpu: Gpu, program: &[Op], severity: Severity) -> Vec<Finding> {
    let flags = format!("-mcpu={gpu:?} -amdgpu-expert-scheduling-mode").to_lowercase();
    let audit = audit(&flags, &text(gpu, program));
    assert!(audit.complete, "{audit:?}");
    audit.findings.into_iter().filter(|finding| finding.severity == severity).collect()
}

fn places(program: &[Op]) -> Vec<Vec<Op>> {
    program.iter().map(|&op| vec![op]).collect()
}

/// The instructions of `s_nop 2`, `va_vdst(1) sa_sdst(0)` or `none`.
fn remedy(finding: &Finding) -> Vec<Op> {
    let wait = finding.wait.as_deref().unwrap();
    if let Some(count) = wait.strip_prefix("s_nop ") {
        return vec![Nop(count.parse::<u32>().unwrap() + 1)];
    }
    let count = |field| Some(Wait(field, wait.split_once(field)?.1[1..].split(')').next()?.parse().ok()?));
    FIELDS.into_iter().filter_map(count).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn each_error_is_on_some_path_and_the_fixes_are_the_least_that_mend_all((gpu, program) in programs()) {
        let (errors, hazards) = (findings(gpu, &program, Severity::Error), search(gpu, &places(&program)));
        let mut mended = places(&program);
        for error in &errors {
            prop_assert!(hazards.contains(&(error.line as usize - 1)), "{}{}", text(gpu, &program), error.message);
            mended[error.line as usize - 1].splice(..0, remedy(error));
        }
        prop_assert_eq!(search(gpu, &mended), BTreeSet::new(), "{}", text(gpu, &program));
        // In a loop a later fix also acts on the next trip, so only code with no loop shows each to be the least.
        let has_loop = program.iter().enumerate().any(|(at, op)| matches!(op, Branch(to) if *to <= at));
        for at in errors.iter().map(|error| error.line as usize - 1).filter(|_| !has_loop) {
            let mut weaker = mended.clone();
            weaker[at][0] = match weaker[at][0] {
                Nop(wait_states) => Nop(wait_states - 1),
                Wait(field, count) => Wait(field, count + 1),
                other => other,
            };
            prop_assert!(search(gpu, &weaker).contains(&at), "{}place {}", text(gpu, &program), at);
        }
    }

    #[test]
    fn the_shorter_nops_of_all_notes_are_safe_together((_, program) in programs().prop_filter("has nops", |it| it.0 == Gpu::Gfx942)) {
        // A long nop at each error makes a safe program with some to spare.
        let (gpu, mut program) = (Gpu::Gfx942, program);
        while let Some(error) = findings(gpu, &program, Severity::Error).first() {
            let at = error.line as usize - 1;
            program.iter_mut().for_each(|op| if let Branch(to) = op { *to += usize::from(*to > at) });
            program.insert(at, Nop(9));
        }
        let mut shorter = places(&program);
        for note in findings(gpu, &program, Severity::Note) {
            shorter[note.line as usize - 1] = vec![remedy(&note).pop().unwrap_or(Nop(0))];
        }
        prop_assert_eq!(search(gpu, &shorter), BTreeSet::new(), "{}", text(gpu, &program));
    }
}
