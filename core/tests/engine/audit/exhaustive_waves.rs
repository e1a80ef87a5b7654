//! The audit against every run of two waves through small random programs that share LDS.
//!
//! Each wave is run by itself, and nothing completes before a wait makes it. Barriers cut its run into *phases*, and two
//! waves may interleave in any way within a phase, so all races follow from the phases in which each access is in flight.

use std::collections::BTreeSet;

use fastrand::Rng;
use mirx_core::explore::Severity;

use super::audit;

/// `v1` is the work-item's slot in a row of LDS, and `v2` that of its twin in the other wave. `s2` is the wave's number,
/// `s3` a row that the program may switch, and `s8` counts trips down.
const PROLOGUE: &str = "k: v_lshlrev_b32 v1, 2, v0\nv_xor_b32 v2, 0x100, v1\nv_readfirstlane_b32 s2, v0\ns_lshr_b32 s2, s2, 6\n\
    s_lshl_b32 s9, s2, 8\ns_mov_b32 s3, 0\n";
const METADATA: &str = ".amdgpu_metadata\n---\namdhsa.kernels:\n  - .max_flat_workgroup_size: 128\n    .symbol: k.kd\n...\n.end_amdgpu_metadata\n";
const ROW: u32 = 0x200;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Read,
    Write,
    Transfer,
}

#[derive(Clone, Copy, Debug)]
enum Op {
    /// In the row `s3 ^ row`, the wave's own half or that of the other. A transfer writes its own.
    Access {
        kind: Kind,
        row: u32,
        is_other: bool,
    },
    Wait {
        on_transfers: bool,
        count: usize,
    },
    Barrier,
    SwitchRow,
    /// Wave 1 skips the next operation.
    SkipInOneWave,
    /// While there are trips left.
    Repeat(usize),
}

fn program(rng: &mut Rng) -> Vec<Op> {
    let end_of_loop = rng.usize(..20);
    let op = |at: usize| match rng.u8(..20) {
        _ if at == end_of_loop => Op::Repeat(rng.usize(..=at)),
        0..8 => {
            let kind = rng.choice([Kind::Read, Kind::Read, Kind::Write, Kind::Transfer]).unwrap();
            Op::Access { kind, row: rng.u32(..3), is_other: kind != Kind::Transfer && rng.bool() }
        }
        8..12 => Op::Wait { on_transfers: rng.u8(..3) == 0, count: rng.usize(..3) / 2 },
        12..17 => Op::Barrier,
        17..19 => Op::SwitchRow,
        _ => Op::SkipInOneWave,
    };
    (0..10).map(op).collect()
}

fn text(program: &[Op]) -> String {
    let spell = |(at, op): (usize, &Op)| {
        let code = match *op {
            Op::Access { kind: Kind::Transfer, row, .. } => {
                format!(
                    "s_xor_b32 s10, s3, {}\ns_add_u32 m0, s10, s9\ns_nop 0\nbuffer_load_dword v9, s[4:7], 0 offen lds",
                    row * ROW
                )
            }
            Op::Access { kind, row, is_other } => {
                let access = if kind == Kind::Read { "ds_read_b32 v8, v3" } else { "ds_write_b32 v3, v9" };
                format!("s_xor_b32 s10, s3, {}\nv_add_u32 v3, s10, v{}\n{access}", row * ROW, 1 + u8::from(is_other))
            }
            Op::Wait { on_transfers, count } => {
                format!("s_waitcnt {}cnt({count})", if on_transfers { "vm" } else { "lgkm" })
            }
            Op::Barrier => "s_barrier".to_owned(),
            Op::SwitchRow => format!("s_xor_b32 s3, s3, {ROW}"),
            Op::SkipInOneWave => format!("s_cmp_eq_u32 s2, 1\ns_cbranch_scc1 .L{}", (at + 2).min(program.len())),
            Op::Repeat(to) => format!("s_sub_i32 s8, s8, 1\ns_cmp_gt_i32 s8, 0\ns_cbranch_scc1 .L{to}"),
        };
        format!(".L{at}:\n{code}\n")
    };
    let body: String = program.iter().enumerate().map(spell).collect();
    format!("{PROLOGUE}{body}.L{}:\ns_endpgm\n{METADATA}", program.len())
}

struct Access {
    kind: Kind,
    /// A row, and a half of it.
    place: (u32, bool),
    issued: u32,
    /// The phase in which a wait found it complete.
    completed: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Race {
    InFlight,
    NoBarrier,
}

/// The accesses of one wave. Adds its races with its own transfers.
fn run(program: &[Op], wave: bool, mut trips: i32, races: &mut BTreeSet<Race>) -> Vec<Access> {
    let (mut accesses, mut at, mut phase, mut switched) = (Vec::<Access>::new(), 0, 0, 0);
    while let Some(&op) = program.get(at) {
        at += 1;
        match op {
            Op::Access { kind, row, is_other } => {
                let place = (row ^ switched, wave ^ is_other);
                let is_loading =
                    |old: &Access| old.kind == Kind::Transfer && old.completed.is_none() && old.place == place;
                races.extend((kind != Kind::Transfer && accesses.iter().any(is_loading)).then_some(Race::InFlight));
                accesses.push(Access { kind, place, issued: phase, completed: None });
            }
            Op::Wait { on_transfers, count } => {
                let counted =
                    accesses.iter_mut().rev().filter(|access| (access.kind == Kind::Transfer) == on_transfers);
                counted.skip(count).for_each(|access| _ = access.completed.get_or_insert(phase));
            }
            Op::Barrier => phase += 1,
            Op::SwitchRow => switched ^= 1,
            Op::SkipInOneWave => at += usize::from(wave),
            Op::Repeat(to) => {
                trips -= 1;
                at = if trips > 0 { to } else { at };
            }
        }
    }
    // A wave ends only when its accesses are complete, and no barrier waits for it after that.
    accesses.iter_mut().for_each(|access| _ = access.completed.get_or_insert(phase));
    accesses
}

fn races(program: &[Op]) -> BTreeSet<Race> {
    let mut races = BTreeSet::new();
    for trips in 1..=7 {
        let [one, other] = [false, true].map(|wave| run(program, wave, trips, &mut races));
        for (first, second) in one.iter().flat_map(|a| other.iter().flat_map(move |b| [(a, b), (b, a)])) {
            if first.place != second.place || (first.kind, second.kind) == (Kind::Read, Kind::Read) {
                continue;
            }
            if first.issued == second.issued {
                races.insert(Race::NoBarrier);
            } else if first.issued < second.issued && first.completed >= Some(second.issued) {
                races.insert(Race::InFlight);
            }
        }
    }
    races
}

#[test]
fn each_race_of_two_waves_is_reported_and_each_error_is_a_race() {
    let (mut racy, mut silent) = (0, 0);
    for seed in 0..1500 {
        let program = program(&mut Rng::with_seed(seed));
        let (races, text) = (races(&program), text(&program));
        let audit = audit("-mcpu=gfx942 -mattr=-xnack", &text);
        let about =
            |rules: &'static [&str]| audit.findings.iter().filter(|finding| rules.contains(&finding.rule.as_str()));
        let in_flight: Vec<_> = about(&["barriers", "loads-into-lds"]).collect();
        let context =
            format!("{text}{races:?} {:?}", audit.findings.iter().map(|finding| &finding.message).collect::<Vec<_>>());
        assert!(!races.contains(&Race::InFlight) || !in_flight.is_empty(), "{context}");
        if in_flight.iter().any(|finding| finding.severity == Severity::Error) {
            assert!(races.contains(&Race::InFlight), "{context}");
        }
        // Where the waves run the same code, every address is known.
        if !program.iter().any(|op| matches!(op, Op::SkipInOneWave)) && in_flight.is_empty() {
            assert_eq!(about(&["missing-barriers"]).next().is_some(), races.contains(&Race::NoBarrier), "{context}");
        }
        racy += usize::from(races.contains(&Race::InFlight));
        silent += usize::from(in_flight.is_empty());
    }
    assert!(racy > 300 && silent > 300, "{racy} racy, {silent} silent");
}
