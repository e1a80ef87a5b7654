//! A search of every path and every order of completion, for small programs.
//!
//! It is a little machine of its own, with real queues, and shares no code with the audit.

use std::collections::{BTreeSet, HashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Load,
    Store,
    Lds,
    Scalar,
    /// To one of [`TARGETS`].
    Export(usize),
}

/// The targets of exports, each with its kind.
pub const TARGETS: [(&str, u8); 5] =
    [("mrt0", 0), ("mrtz", 0), ("pos0", 1), ("dual_src_blend0", 2), ("dual_src_blend1", 2)];
pub const COLOUR: Unit = Unit::Export(0);

/// Where the FLAT accesses of a run may go. Each goes its own way.
#[derive(Clone, Copy, PartialEq)]
pub enum Flat {
    Anywhere,
    OnlyMemory,
    OnlyLds,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// With the register that it loads, stores or exports.
    Memory(Unit, u8),
    /// A FLAT load or store.
    Flat(Unit, u8),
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
pub enum Gpu {
    Gfx900,
    Gfx1030,
    Gfx1201,
}

impl Gpu {
    pub fn counter(self, unit: Unit) -> &'static str {
        let names = match self {
            Self::Gfx900 => ["vmcnt", "vmcnt", "lgkmcnt", "lgkmcnt"],
            Self::Gfx1030 => ["vmcnt", "vscnt", "lgkmcnt", "lgkmcnt"],
            Self::Gfx1201 => ["loadcnt", "storecnt", "dscnt", "kmcnt"],
        };
        match unit {
            Unit::Load => names[0],
            Unit::Store => names[1],
            Unit::Lds => names[2],
            Unit::Scalar => names[3],
            Unit::Export(_) => "expcnt",
        }
    }

    /// How many of [`TARGETS`] it has. Dual-source blending came with gfx11.
    pub fn targets(self) -> usize {
        if self == Self::Gfx1201 { TARGETS.len() } else { 3 }
    }

    fn keeps_order(self, older: Unit, younger: Unit) -> bool {
        let is_vector = |unit| matches!(unit, Unit::Load | Unit::Store);
        if let (Unit::Export(older), Unit::Export(younger)) = (older, younger) {
            return TARGETS[older].1 == TARGETS[younger].1;
        }
        (older == younger && older != Unit::Scalar) || (self == Self::Gfx900 && is_vector(older) && is_vector(younger))
    }

    fn lands_later(self, older: Unit, younger: Unit) -> bool {
        older == younger && (older == Unit::Lds || (older == Unit::Load && self != Self::Gfx1201))
    }

    /// One line for each operation, so that line `n + 1` is operation `n`.
    pub fn text(self, program: &[Op]) -> String {
        let spell = |op: &Op| match *op {
            Op::Memory(Unit::Load, reg) => format!("global_load_dword {}, v[0:1], off", register(reg)),
            Op::Memory(Unit::Store, reg) => format!("global_store_dword v[0:1], {}, off", register(reg)),
            Op::Memory(Unit::Lds, reg) => format!("ds_read_b32 {}, v0", register(reg)),
            Op::Memory(Unit::Scalar, reg) => format!("s_load_dword {}, s[0:1], 0", register(reg)),
            Op::Memory(Unit::Export(target), reg) => {
                format!("exp {} {}, off, off, off", TARGETS[target].0, register(reg))
            }
            Op::Flat(Unit::Load, reg) => format!("flat_load_dword {}, v[0:1]", register(reg)),
            Op::Flat(_, reg) => format!("flat_store_dword v[0:1], {}", register(reg)),
            Op::Read(reg) => format!("v_mov_b32 v2, {}", register(reg)),
            Op::Write(reg) => format!("{}_mov_b32 {}, 0", &register(reg)[..1], register(reg)),
            Op::Wait(unit, count) => match self.counter(unit) {
                "vscnt" => format!("s_waitcnt_vscnt null, {count}"),
                counter if self == Self::Gfx1201 => format!("s_wait_{counter} {count}"),
                counter => format!("s_waitcnt {counter}({count})"),
            },
            Op::Branch { to, always } => format!("{} .L{to}", if always { "s_branch" } else { "MAYBE" }),
        };
        let lines = program.iter().map(spell).chain(["s_endpgm".to_owned()]).enumerate();
        lines.map(|(at, code)| format!(".L{at}: {code}\n")).collect()
    }
}

/// One count of an operation in flight.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Flight {
    unit: Unit,
    /// The register that it has yet to write or to export, and has not been blamed for.
    held: Option<u8>,
    /// The side that a FLAT access does not use, which before gfx10 keeps no order.
    is_loose: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Wave {
    at: usize,
    /// Oldest first.
    flight: Vec<Flight>,
    visits: Vec<u8>,
}

impl Op {
    /// What it leaves in flight, for each way that it can go.
    fn ways(self, gpu: Gpu, flat: Flat) -> Vec<Vec<Flight>> {
        let used = |unit, held| Flight { unit, held, is_loose: false };
        let unused = |unit| Flight { unit, held: None, is_loose: gpu == Gpu::Gfx900 };
        match self {
            Self::Memory(unit, reg) => vec![vec![used(unit, (unit != Unit::Store).then_some(reg))]],
            Self::Flat(unit, reg) => {
                let held = (unit == Unit::Load).then_some(reg);
                let memory = (flat != Flat::OnlyLds).then(|| vec![used(unit, held), unused(Unit::Lds)]);
                let lds = (flat != Flat::OnlyMemory).then(|| vec![used(Unit::Lds, held), unused(unit)]);
                memory.into_iter().chain(lds).collect()
            }
            _ => vec![Vec::new()],
        }
    }

    /// The register that it touches too early if `older` holds it. `own` is what it leaves in flight.
    fn touches(self, gpu: Gpu, own: &[Flight], older: Unit) -> Option<u8> {
        let is_exporting = matches!(older, Unit::Export(_));
        match self {
            Self::Memory(Unit::Store | Unit::Export(_), reg) | Self::Flat(Unit::Store, reg) | Self::Read(reg) => {
                (!is_exporting).then_some(reg)
            }
            Self::Memory(_, reg) | Self::Flat(_, reg) => (!gpu.lands_later(older, own[0].unit)).then_some(reg),
            Self::Write(reg) => Some(reg),
            Self::Wait(..) | Self::Branch { .. } => None,
        }
    }
}

/// The lines at which some run first touches the register of an operation in flight.
///
/// A shortest run that shows a race passes no instruction more than once on its way to the producer, and once more on
/// its way on. Code that no jump reaches is started too, as the audit does for assembly.
pub fn search(gpu: Gpu, program: &[Op], flat: Flat) -> BTreeSet<u32> {
    let start = |at| Wave { at, flight: Vec::new(), visits: vec![0; program.len()] };
    let mut waves: Vec<_> = (0..program.len()).map(start).collect();
    let (mut seen, mut races) = (HashSet::new(), BTreeSet::new());
    while let Some(wave) = waves.pop() {
        if wave.visits.get(wave.at).is_none_or(|&visits| visits == 2) || !seen.insert(wave.clone()) {
            continue;
        }
        let op = program[wave.at];
        if let Op::Wait(waited, count) = op {
            // An operation that finishes before it must only hides races, so they finish only while a wait stalls.
            let counted = |at: &usize| gpu.counter(wave.flight[*at].unit) == gpu.counter(waited);
            if (0..wave.flight.len()).filter(counted).count() > count.into() {
                let is_free = |at: &usize| {
                    let own = wave.flight[*at];
                    let is_ahead = |older: &Flight| !older.is_loose && gpu.keeps_order(older.unit, own.unit);
                    own.is_loose || !wave.flight[..*at].iter().any(is_ahead)
                };
                for finishing in (0..wave.flight.len()).filter(counted).filter(is_free) {
                    let mut next = wave.clone();
                    next.flight.remove(finishing);
                    waves.push(next);
                }
                continue;
            }
        }
        for own in op.ways(gpu, flat) {
            let mut wave = wave.clone();
            for Flight { unit, held, .. } in &mut wave.flight {
                if held.take_if(|reg| Some(*reg) == op.touches(gpu, &own, *unit)).is_some() {
                    races.insert(wave.at as u32 + 1);
                }
            }
            wave.visits[wave.at] += 1;
            wave.flight.extend(own);
            if let Op::Branch { to, .. } = op {
                waves.push(Wave { at: to, ..wave.clone() });
            }
            if !matches!(op, Op::Branch { always: true, .. }) {
                waves.push(Wave { at: wave.at + 1, ..wave });
            }
        }
    }
    races
}
