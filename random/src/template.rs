//! The rows of `instructions.txt`, and how their holes are filled.

use std::sync::LazyLock;

use fastrand::Rng;

use crate::Gpu;
use crate::registers::{Bank, Registers, Shape};

/// A kind of instruction. The first column of `instructions.txt` holds these names.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Family {
    Alu,
    Matrix,
    Half,
    Exec,
    Scalar,
    Buffer,
    Global,
    Flat,
    Scratch,
    Image,
    Lds,
    LdsDma,
    Gds,
    Export,
    Message,
    Barrier,
    Cache,
    Fence,
    Call,
    Wait,
    SoftWait,
    Meta,
    Debug,
    InlineAsm,
    /// Has no rows: it groups other instructions.
    Bundle,
    Mfma,
    Wmma,
    /// DPP, `v_cmpx` and whatever else works across lanes.
    Lanes,
    /// Transcendentals, dual issue, and results that fill a part of a register.
    Forwarding,
    /// Carries and conditions.
    Masks,
    /// `s_setreg`, `$m0` and the wave's priority.
    Mode,
    /// The memory instructions that have hazards of their own.
    Access,
    /// `s_nop` and `s_wait_alu`.
    Spacing,
    /// Every MFMA, WMMA and dot product of the GPU.
    AnyMatrix,
    /// Its other vector opcodes, in every encoding.
    AnyVector,
    AnyCompare,
    DualIssue,
    /// Writes of the MODE register.
    Setreg,
    /// `SCHED_BARRIER` and `SCHED_GROUP_BARRIER`.
    Steering,
    /// `IGLP_OPT`, and the code that it looks for.
    Strategy,
}

impl Family {
    #[rustfmt::skip]
    pub const ALL: [Self; 25] = {
        use Family::*;
        [
            Alu, Matrix, Half, Exec, Scalar, Buffer, Global, Flat, Scratch, Image, Lds, LdsDma, Gds, Export, Message,
            Barrier, Cache, Fence, Call, Wait, SoftWait, Meta, Debug, InlineAsm, Bundle,
        ]
    };

    /// Those of `hazards.txt`, which are drawn only when asked for.
    pub const HAZARDS: [Self; 8] =
        [Self::Mfma, Self::Wmma, Self::Lanes, Self::Forwarding, Self::Masks, Self::Mode, Self::Access, Self::Spacing];

    /// Those of `late_stages.txt`, likewise.
    pub const LATE_STAGES: [Self; 7] = {
        use Family::*;
        [AnyMatrix, AnyVector, AnyCompare, DualIssue, Setreg, Steering, Strategy]
    };
}

pub(crate) struct Template {
    pub(crate) family: Family,
    gpus: Vec<(u32, u32)>,
    stage: &'static str,
    pub(crate) text: &'static str,
}

static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let files = [include_str!("instructions.txt"), include_str!("hazards.txt"), include_str!("late_stages.txt")];
    let rows = files.into_iter().flat_map(str::lines).filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| Template::parse(row).unwrap_or_else(|| panic!("bad row of instructions: {row}"))).collect()
});

impl Template {
    fn parse(row: &'static str) -> Option<Self> {
        let column = |text: &'static str| text.trim_start().split_once(' ');
        let (family, rest) = column(row)?;
        let (gpus, rest) = column(rest)?;
        let (stage, text) = column(rest)?;
        let bound =
            |digits: &str, open| if digits.is_empty() { Some(open) } else { u32::from_str_radix(digits, 16).ok() };
        let range = |range: &str| {
            let (first, last) = range.split_once('-')?;
            Some((bound(first, 0)?, bound(last, u32::MAX)?))
        };
        let mut families = Family::ALL.into_iter().chain(Family::HAZARDS).chain(Family::LATE_STAGES);
        Some(Self {
            family: families.find(|known| format!("{known:?}") == family)?,
            gpus: gpus.split(',').map(range).collect::<Option<_>>()?,
            stage,
            text: text.trim_start(),
        })
    }

    pub(crate) fn available(gpu: &Gpu, virtual_registers: bool) -> impl Iterator<Item = &'static Self> {
        let (number, wave32) = (gpu.number, gpu.wave32);
        TEMPLATES.iter().filter(move |template| {
            let suits_stage = match template.stage {
                "pre" => virtual_registers,
                "post" => !virtual_registers,
                "w32" => !virtual_registers && wave32,
                _ => true,
            };
            suits_stage && template.gpus.iter().any(|&(first, last)| (first..=last).contains(&number))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Write,
    Update,
}

impl Access {
    fn of(hole: &str) -> Self {
        match hole.chars().next() {
            Some('>') => Self::Write,
            Some('+') => Self::Update,
            _ => Self::Read,
        }
    }
}

/// Fills the holes of templates; `instructions.txt` lists them.
pub(crate) struct Filler<'a> {
    pub(crate) rng: &'a mut Rng,
    pub(crate) gpu: &'a Gpu,
    pub(crate) registers: Registers,
    /// The registers named since this was last emptied, as a bundle's header lists them.
    pub(crate) named: Vec<String>,
}

impl Filler<'_> {
    /// One line for each instruction of the template.
    pub(crate) fn fill(&mut self, template: &str) -> String {
        let mut lines = Vec::new();
        let mut result = String::new();
        for instruction in template.split(" ; ") {
            let mut pieces = instruction.split(['{', '}']);
            let mut line = pieces.next().unwrap_or_default().to_owned();
            let mut written = None;
            while let (Some(hole), Some(text)) = (pieces.next(), pieces.next()) {
                let filling = match hole.strip_prefix('*') {
                    Some(kind) => {
                        let instruction;
                        (instruction, written) = self.any_instruction(kind);
                        instruction
                    }
                    None if hole == "=" => result.clone(),
                    None => self.hole(hole),
                };
                let register = || filling.split(':').next().unwrap_or_default().to_owned();
                if hole.starts_with('+') {
                    result = register();
                } else if hole.starts_with('>') {
                    written = Some(register());
                }
                line = line + &filling + text;
            }
            result = written.unwrap_or(result);
            lines.push(line);
        }
        self.registers.end_instruction();
        lines.join("\n")
    }

    fn hole(&mut self, hole: &str) -> String {
        let by_wave = |narrow: &str, wide: &str| if self.gpu.wave32 { narrow } else { wide }.to_owned();
        if hole.contains('|') {
            return self.pick(&hole.split('|').collect::<Vec<_>>()).to_owned();
        }
        if let Some((access, spaces)) = hole.split_once(':') {
            return self.memory(access, spaces);
        }
        match hole {
            "exec" => by_wave("$exec_lo", "$exec"),
            "vcc" => by_wave("$vcc_lo", "$vcc"),
            "B" => by_wave("B32", "B64"),
            "h" => self.registers.half(self.rng),
            "n" => self.count().min(7).to_string(),
            "pair" => (self.count() << 8 | self.count()).to_string(),
            "waitcnt" => self.gpu.waitcnt(self.count(), self.count(), self.count()).to_string(),
            _ => {
                let shape = self.shape(hole.trim_start_matches(['>', '+']));
                self.register(shape, Access::of(hole))
            }
        }
    }

    pub(crate) fn register(&mut self, shape: Shape, access: Access) -> String {
        let register = match access {
            Access::Write => self.registers.def(self.rng, shape),
            Access::Read | Access::Update => self.registers.used(self.rng, shape),
        };
        self.named.push(format!("{} {register}", if access == Access::Read { "implicit" } else { "implicit-def" }));
        register
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn count(&mut self) -> u32 {
        self.pick(&[0, 0, 0, 1, 1, 2, 3, 5, 63, 63])
    }

    fn shape(&self, hole: &str) -> Shape {
        let bank = match hole.as_bytes().first() {
            Some(b'm') => return (Bank::Scalar, if self.gpu.wave32 { 1 } else { 2 }),
            Some(b's') => Bank::Scalar,
            Some(b'a') => Bank::Accumulator,
            _ => Bank::Vector,
        };
        (bank, hole[1..].parse().unwrap_or_else(|_| panic!("unknown hole {{{hole}}} in instructions.txt")))
    }

    /// The memory operands, in one of the address spaces whose digits are given.
    fn memory(&mut self, access: &str, spaces: &str) -> String {
        let space = char::from(self.pick(spaces.as_bytes()));
        match access {
            "image" => format!(" :: (load (s128), addrspace {space})"),
            "imagestore" => format!(" :: (store (s128), addrspace {space})"),
            _ if self.rng.u32(..6) == 0 => String::new(),
            "dma" => format!(" :: {}, {}", self.access("load", "from", space), self.access("store", "into", '3')),
            "load" if space == '4' && self.rng.bool() => " :: (invariant load (s32), addrspace 4)".to_owned(),
            "load" => format!(" :: {}", self.access("load", "from", space)),
            "store" => format!(" :: {}", self.access("store", "into", space)),
            _ => format!(" :: {}", self.access("load store", "on", space)),
        }
    }

    fn access(&mut self, verb: &str, preposition: &str, space: char) -> String {
        let scope =
            self.pick(&["", "syncscope(\"agent\") ", "syncscope(\"workgroup\") ", "syncscope(\"agent-one-as\") "]);
        let ordering = self.pick(match verb {
            "load" => &["monotonic", "acquire", "seq_cst"][..],
            "store" => &["monotonic", "release", "seq_cst"],
            _ => &["monotonic", "acquire", "release", "acq_rel", "seq_cst"],
        });
        let kind = match self.rng.u32(..16) {
            roll if roll == 0 || preposition == "on" => format!("{verb} {scope}{ordering}"),
            1 => format!("volatile {verb}"),
            2 => format!("non-temporal {verb}"),
            _ => verb.to_owned(),
        };
        let pointer = match (space, self.pick(&["", "a", "b"])) {
            ('0' | '1' | '3', name @ ("a" | "b")) => {
                format!(" {preposition} %ir.{name}{space}{}", self.pick(&["", "", " + 4"]))
            }
            _ => String::new(),
        };
        let scopes = ["", ", !alias.scope !12, !noalias !13", ", !alias.scope !13, !noalias !12", ", !noalias !12"];
        let metadata = match space {
            '3' => self.pick(&scopes),
            '0' => self.pick(&["", "", scopes[1], ", !noalias.addrspace !14"]),
            _ => "",
        };
        let space = if space == '0' { String::new() } else { format!(", addrspace {space}") };
        format!("({kind} (s32){pointer}{metadata}{space})")
    }
}
