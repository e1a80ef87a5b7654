//! The audit against every run of small random programs that branch on scalar values and mask their lanes.
//!
//! The runs are those of a little machine with real numbers and two lanes, which shares no code with the audit.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use super::{audit, errors};

/// What the two SGPRs may start as. The constants of a program are among these.
const NUMBERS: [i32; 7] = [0, 1, 2, 3, 4, -1, i32::MIN];
const LONGEST_RUN: u32 = 60;
const BOTH_LANES: u8 = 3;

#[derive(Clone, Copy, Debug)]
enum Source {
    Sgpr(usize),
    Constant(i32),
}

#[derive(Clone, Copy, Debug)]
enum Op {
    Load(u8),
    Wait(usize),
    Read(u8),
    Write(u8),
    Scalar(&'static str, usize, Source),
    Compare(&'static str, usize, Source),
    /// Sets `vcc` in any of the active lanes.
    VectorCompare,
    Mask(&'static str),
    Branch(&'static str, usize),
}

const SCALAR: [&str; 7] = ["mov_b32", "add_u32", "sub_u32", "and_b32", "xor_b32", "cselect_b32", "cmov_b32"];
const COMPARES: [&str; 6] = ["cmp_eq_u32", "cmp_lg_u32", "cmp_lt_i32", "cmp_le_u32", "cmp_gt_u32", "bitcmp1_b32"];
const BRANCHES: [&str; 8] = ["scc0", "scc1", "scc0", "scc1", "vccz", "vccnz", "execz", "execnz"];
const MASKS: [&str; 8] = [
    "s_and_saveexec_b64 s[4:5], vcc",
    "s_andn2_b64 exec, s[4:5], exec",
    "s_xor_b64 exec, exec, s[4:5]",
    "s_or_b64 exec, exec, s[4:5]",
    "s_mov_b64 s[4:5], exec",
    "s_cselect_b64 vcc, -1, 0",
    "s_and_b64 vcc, exec, vcc",
    "s_not_b64 exec, exec",
];

fn program(rng: &mut Rng) -> Vec<Op> {
    let length = rng.usize(6..16);
    let mut op = |at: usize| {
        let (vgpr, sgpr) = (rng.u8(..2), rng.usize(..3) / 2);
        let source = if rng.u8(..4) == 0 { Source::Sgpr(1 - sgpr) } else { Source::Constant(NUMBERS[rng.usize(..6)]) };
        match rng.u8(..20) {
            _ if at == 1 => Op::Load(vgpr),
            0..2 => Op::Load(vgpr),
            2 => Op::Wait(rng.usize(..2)),
            3 => Op::Read(vgpr),
            4..6 => Op::Write(vgpr),
            6..8 => Op::Scalar(rng.choice(SCALAR).unwrap(), sgpr, source),
            8..11 => Op::Compare(rng.choice(COMPARES).unwrap(), sgpr, source),
            11 => Op::VectorCompare,
            12..15 => Op::Mask(rng.choice(MASKS).unwrap()),
            15 => Op::Branch(rng.choice(BRANCHES).unwrap(), rng.usize(..=length)),
            _ => Op::Branch(rng.choice(BRANCHES).unwrap(), rng.usize(at + 1..=length)),
        }
    };
    (0..length).map(&mut op).collect()
}

/// One line for each operation.
fn text(program: &[Op]) -> String {
    let spell = |source| match source {
        Source::Sgpr(number) => format!("s{number}"),
        Source::Constant(value) => value.to_string(),
    };
    let line = |op: &Op| match *op {
        Op::Load(vgpr) => format!("global_load_dword v1{vgpr}, v[0:1], off"),
        Op::Wait(count) => format!("s_waitcnt vmcnt({count})"),
        Op::Read(vgpr) => format!("v_mov_b32 v2, v1{vgpr}"),
        Op::Write(vgpr) => format!("v_mov_b32 v1{vgpr}, 0"),
        Op::Scalar(name @ ("mov_b32" | "cmov_b32"), sgpr, source) | Op::Compare(name, sgpr, source) => {
            format!("s_{name} s{sgpr}, {}", spell(source))
        }
        Op::Scalar(name, sgpr, source) => format!("s_{name} s{sgpr}, s{sgpr}, {}", spell(source)),
        Op::VectorCompare => "v_cmp_lt_f32 vcc, v3, v4".to_owned(),
        Op::Mask(line) => line.to_owned(),
        Op::Branch(condition, to) => format!("s_cbranch_{condition} .L{to}"),
    };
    let lines = program.iter().map(line).chain(["s_endpgm".to_owned()]).enumerate();
    lines.map(|(at, code)| format!(".L{at}: {code}\n")).collect()
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Wave {
    at: usize,
    sgprs: [u32; 2],
    scc: bool,
    exec: u8,
    vcc: u8,
    saved: u8,
    /// Oldest first: the register and the lanes of each load, until it is blamed.
    loads: Vec<Option<(u8, u8)>>,
}

impl Wave {
    fn scalar(&mut self, name: &str, sgpr: usize, source: Source) {
        let a = self.sgprs[sgpr];
        let b = match source {
            Source::Sgpr(number) => self.sgprs[number],
            Source::Constant(value) => value.cast_unsigned(),
        };
        (self.sgprs[sgpr], self.scc) = match name {
            "mov_b32" => (b, self.scc),
            "add_u32" => a.overflowing_add(b),
            "sub_u32" => a.overflowing_sub(b),
            "and_b32" => (a & b, a & b != 0),
            "xor_b32" => (a ^ b, a != b),
            "cselect_b32" => (if self.scc { a } else { b }, self.scc),
            "cmov_b32" => (if self.scc { b } else { a }, self.scc),
            "cmp_eq_u32" => (a, a == b),
            "cmp_lg_u32" => (a, a != b),
            "cmp_lt_i32" => (a, a.cast_signed() < b.cast_signed()),
            "cmp_le_u32" => (a, a <= b),
            "cmp_gt_u32" => (a, a > b),
            _ => (a, a >> (b % 32) & 1 != 0),
        };
    }

    fn mask(&mut self, line: &str) {
        let Self { exec, vcc, saved, scc, .. } = *self;
        match MASKS.iter().position(|mask| *mask == line).unwrap() {
            0 => (self.saved, self.exec) = (exec, exec & vcc),
            1 => self.exec = saved & !exec,
            2 => self.exec ^= saved,
            3 => self.exec |= saved,
            4 => return self.saved = exec,
            5 => return self.vcc = if scc { BOTH_LANES } else { 0 },
            6 => return (self.vcc, self.scc) = (exec & vcc, exec & vcc != 0),
            _ => self.exec ^= BOTH_LANES,
        }
        self.scc = self.exec != 0;
    }
}

/// The lines at which some run first touches a register that is being loaded. A load that passes a line in `blamed` is
/// not followed further, since the audit blames it once.
fn races(program: &[Op], blamed: &BTreeSet<u32>) -> BTreeSet<u32> {
    let mut waves = Vec::new();
    for sgprs in NUMBERS.into_iter().flat_map(|a| NUMBERS.map(|b| [a, b].map(i32::cast_unsigned))) {
        for bits in 0..64 {
            let (scc, exec, vcc, saved) = (bits & 1 != 0, bits & 2 | 1, bits >> 2 & 3, bits >> 4);
            waves.push((Wave { sgprs, scc, exec, vcc, saved, ..Wave::default() }, 0));
        }
    }
    let (mut seen, mut races) = (HashSet::new(), BTreeSet::new());
    while let Some((mut wave, steps)) = waves.pop() {
        let Some(&op) = program.get(wave.at).filter(|_| steps < LONGEST_RUN) else { continue };
        if matches!(op, Op::Branch(..)) && !seen.insert(wave.clone()) {
            continue;
        }
        wave.at += 1;
        match op {
            Op::Load(vgpr) => wave.loads.push(Some((vgpr, wave.exec))),
            Op::Wait(count) => _ = wave.loads.drain(..wave.loads.len().saturating_sub(count)),
            Op::Read(vgpr) | Op::Write(vgpr) => {
                for load in wave.loads.iter_mut().filter(|load| load.is_some_and(|(loaded, _)| loaded == vgpr)) {
                    let meets = matches!(op, Op::Read(_)) || load.unwrap().1 & wave.exec != 0;
                    races.extend(meets.then_some(wave.at as u32));
                    load.take_if(|_| meets || blamed.contains(&(wave.at as u32)));
                }
            }
            Op::Scalar(name, sgpr, source) | Op::Compare(name, sgpr, source) => wave.scalar(name, sgpr, source),
            Op::VectorCompare => {
                waves
                    .extend((1..=BOTH_LANES).map(|lanes| (Wave { vcc: lanes & wave.exec, ..wave.clone() }, steps + 1)));
                wave.vcc = 0;
            }
            Op::Mask(line) => wave.mask(line),
            Op::Branch(condition, to) => {
                let is_set = match &condition[..3] {
                    "scc" => wave.scc,
                    "vcc" => wave.vcc != 0,
                    _ => wave.exec != 0,
                };
                if is_set == (condition.ends_with('1') || condition.ends_with("nz")) {
                    wave.at = to;
                }
            }
        }
        // Four loads are more than any wait of the programs leaves, and keep the runs of a loop few.
        if wave.loads.len() <= 4 {
            waves.push((wave, steps + 1));
        }
    }
    races
}

#[test]
fn no_race_of_any_run_is_dropped_and_most_errors_are_races() {
    let (mut real, mut unshown) = (0, 0);
    for seed in 0..1000 {
        let program = program(&mut Rng::with_seed(seed));
        let audit = audit("-mcpu=gfx906 -mattr=-xnack", &text(&program));
        let reported: BTreeSet<u32> = errors(&audit)
            .filter(|error| error.wait.as_ref().is_some_and(|wait| wait.contains("vmcnt")))
            .map(|error| error.line)
            .collect();
        let races = races(&program, &reported);
        assert!(races.is_subset(&reported), "{}races {races:?}, reported {reported:?}", text(&program));
        real += races.len();
        unshown += reported.difference(&races).count();
    }
    assert!(real > 400 && unshown * 20 < real, "{real} races, and {unshown} errors that no run shows");
}
