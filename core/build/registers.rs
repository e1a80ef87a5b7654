//! Packs registers, their classes, sub-register indices and call masks, with the names that LLVM has retired.

use std::collections::HashMap;

use crate::output::Output;
use crate::table::{self, Pool, Row, list, number};

/// The banks in the order of their units, with their number of 32-bit registers.
const BANKS: [(&str, usize); 5] = [("sgpr", 106), ("ttmp", 16), ("agpr", 256), ("vgpr", 1024), ("special", 0)];

/// Registers of older LLVMs, with their bits. Each overlaps no other.
const RETIRED_REGISTERS: [(&str, &str); 5] = [
    ("scratch_wave_offset_reg", "32"),
    ("src_shared_base_hi", "32"),
    ("src_shared_limit_hi", "32"),
    ("src_private_base_hi", "32"),
    ("src_private_limit_hi", "32"),
];

/// Names from older LLVMs, each with the nearest thing that LLVM 22 has.
const RETIRED_CLASSES: [(&str, &str); 6] = [
    ("SReg_1", "SReg_64"),
    ("SReg_1_XEXEC", "SReg_64_XEXEC"),
    ("VGPR_LO16", "VGPR_16"),
    ("VGPR_HI16", "VGPR_16"),
    ("M0_CLASS", "SReg_32"),
    ("SReg_32_XM0_XEXEC_HI", "SReg_32_XM0"),
];
const RETIRED_MASKS: [(&str, &str); 9] = [
    ("csr_amdgpu_highregs", "csr_amdgpu"),
    ("csr_amdgpu_highregs_with_agprs", "csr_amdgpu_gfx90ainsts"),
    ("csr_amdgpu_si_gfx_with_agprs", "csr_amdgpu_si_gfx_gfx90ainsts"),
    ("csr_amdgpu_allvgprs", "amdgpu_allvgprs"),
    ("csr_amdgpu_allagprs", "amdgpu_allagprs"),
    ("csr_amdgpu_allvectorregs", "amdgpu_allvectorregs"),
    ("csr_amdgpu_allallocatablesregs", "amdgpu_allallocatablesregs"),
    ("csr_amdgpu_vgprs_32_255", "csr_amdgpu_vgprs"),
    ("csr_amdgpu_sgprs_32_105", "csr_amdgpu_sgprs"),
];

/// Turns the names that other tables use into Rust expressions.
pub struct Registers {
    /// Each special register's number, from 1, its first unit and its count of units.
    specials: HashMap<&'static str, (usize, usize, usize)>,
    classes: HashMap<&'static str, usize>,
}

impl Registers {
    /// A `PhysReg`.
    pub fn special(&self, name: &str) -> String {
        let (id, first, units) = self.specials[name];
        format!("PhysReg::special({id}, {first}, {units})")
    }

    /// An `Option<RegClass>`.
    pub fn class(&self, name: &str) -> String {
        if name == "-" { "None".into() } else { format!("Some(RegClass({}))", self.classes[name]) }
    }

    /// A `RegSet`, whose runs are added to `runs`.
    fn set(&self, members: &str, runs: &mut Vec<[usize; 5]>) -> String {
        let start = runs.len();
        runs.extend(list(members).map(|member| match member.split(':').collect::<Vec<_>>()[..] {
            [bank, units, first, step, count] => {
                [0, number(units), first_unit(bank) + number(first), number(step), number(count)]
            }
            _ => {
                let (id, first, units) = self.specials[member];
                [id, units, first, 1, 1]
            }
        }));
        format!("RegSet::new({start}, {})", runs.len())
    }
}

fn first_unit(bank: &str) -> usize {
    BANKS.iter().take_while(|(name, _)| *name != bank).map(|(_, count)| 2 * count).sum()
}

pub fn pack() -> Registers {
    let mut classes = table::read("register_classes");
    let class_ids = classes.iter().enumerate().map(|(id, row)| (row[0], id)).collect();
    let registers = Registers { specials: pack_specials(), classes: class_ids };
    let mut runs = Vec::new();
    let mut sets = Pool::default();
    let mut set_codes = Vec::new();
    let mut set = |members: &'static str| {
        let index = sets.add(members);
        if index == set_codes.len() {
            set_codes.push(registers.set(members, &mut runs));
        }
        set_codes[index].clone()
    };

    let mut out = Output::new("classes");
    out.line(format!("const CURRENT: u16 = {};", classes.len()));
    add_retired(&mut classes, &RETIRED_CLASSES);
    let names: Vec<_> = classes.iter().map(|row| row[0]).collect();
    out.line(format!("static NAME_TEXT: &str = {:?};", names.join(" ")));
    out.column("SUCCESSORS", 2, RETIRED_CLASSES.iter().map(|(_, like)| registers.classes[like]));
    let facts = classes.iter().map(|row| {
        let [sgpr, vgpr, agpr] = [2, 3, 4].map(|column| row[column] == "1");
        format!(
            "Class {{ bits: {}, sgpr: {sgpr}, vgpr: {vgpr}, agpr: {agpr}, lanes: {}, members: {} }}",
            row[1],
            row[5],
            set(row[6])
        )
    });
    out.array("CLASSES", "Class", facts);

    let mut masks = table::read("register_masks");
    add_retired(&mut masks, &RETIRED_MASKS);
    let mut out = Output::new("masks");
    out.array("MASKS", "(&str, RegSet)", masks.iter().map(|row| format!("({:?}, {})", row[0], set(row[1]))));
    out.array("RETIRED", "(&str, &str)", RETIRED_MASKS.iter().map(|pair| format!("{pair:?}")));

    let mut out = Output::new("sets");
    for row in table::read("numbered_registers") {
        out.line(format!("pub(super) const {}: RegSet = {};", row[0].to_uppercase(), set(row[1])));
    }
    out.column("RUNS", 2, runs.into_iter().flatten());

    let indices = table::read("sub_registers");
    let mut out = Output::new("sub_registers");
    out.names("NAMES", &indices.iter().map(|row| row[0]).collect::<Vec<_>>());
    out.array("INDICES", "(u16, u16, LaneMask)", indices.iter().map(|row| format!("({})", row[1..].join(", "))));
    registers
}

fn add_retired(rows: &mut Vec<Row>, retired: &[(&'static str, &str)]) {
    for &(name, like) in retired {
        assert!(rows.iter().all(|row| row[0] != name), "{name} is not retired");
        let mut row = rows.iter().find(|row| row[0] == like).expect(like).clone();
        row[0] = name;
        rows.push(row);
    }
}

fn pack_specials() -> HashMap<&'static str, (usize, usize, usize)> {
    let mut rows = table::read("special_registers");
    let mut end = rows.iter().map(|row| number(row[1]) + number(row[2])).max().unwrap_or(0);
    for (name, bits) in RETIRED_REGISTERS {
        rows.push(vec![name, end.to_string().leak(), "2", bits, "0"]);
        end += 2;
    }
    let base = first_unit("special");
    let place = |index: usize, row: &Row| (index + 1, base + number(row[1]), number(row[2]));

    let mut out = Output::new("registers");
    let starts = BANKS.map(|(bank, _)| first_unit(bank));
    out.line(format!("const BANK_STARTS: [u16; 5] = {starts:?};\nconst UNIT_COUNT: usize = {};", base + end));
    out.names("SPECIAL_NAMES", &rows.iter().map(|row| row[0]).collect::<Vec<_>>());
    let specials = rows.iter().enumerate().map(|(index, row)| {
        format!(
            "Special {{ register: PhysReg::special{:?}, bits: {}, allocatable: {} }}",
            place(index, row),
            row[3],
            row[4] == "1"
        )
    });
    out.array("SPECIALS", "Special", specials);
    // Constants for the registers that MIR names: not their halves, nor their encodings on particular GPUs.
    out.line("#[allow(dead_code)]\nimpl PhysReg {");
    for (index, row) in rows.iter().enumerate() {
        if !["_lo16", "_hi16", "_ci", "_vi", "_gfx"].iter().any(|mark| row[0].contains(mark)) {
            out.line(format!("pub const {}: Self = Self::special{:?};", row[0].to_uppercase(), place(index, row)));
        }
    }
    out.line("}");
    rows.iter().enumerate().map(|(index, row)| (row[0], place(index, row))).collect()
}
