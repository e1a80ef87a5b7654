//! Packs the opcodes.
//!
//! Spelled out, their names take 1.4 MB. Each is cut into a stem and a suffix, of which there are few, and opcodes are
//! numbered by stem, then by suffix. Like families then give like runs in each column, which compress well.

use std::collections::BTreeSet;

use crate::output::Output;
use crate::prop::Prop;
use crate::registers::Registers;
use crate::spelling::stem_and_suffix;
use crate::table::{self, Pool, Row, list, number};

/// The rows of `opcodes.tsv` in the order of `Opcode::index`. `Opcode::UNKNOWN` comes after the last.
pub fn rows() -> Vec<Row> {
    let mut rows = table::read("opcodes");
    rows.sort_by_cached_key(|row| stem_and_suffix(row[0]));
    rows
}

pub fn pack(registers: &Registers) {
    let behaviours = table::read("behaviours");
    let signatures = table::read("signatures");
    let rows = rows();
    let mut out = Output::new("opcodes");
    out.line(format!("const KNOWN: u16 = {};", rows.len()));
    pack_names(&mut out, &rows);
    out.column("BEHAVIOUR_OF", 2, rows.iter().map(|row| number(row[1])).chain([behaviours.len()]));
    out.column("SIGNATURE_OF", 2, rows.iter().map(|row| number(row[2])).chain([signatures.len()]));

    let mut constants = Output::new("op");
    for (index, row) in rows.iter().enumerate() {
        if list(behaviours[number(row[1])][1]).any(|name| name == "PSEUDO" || name == "PRE_ISEL") {
            constants.line(format!("pub const {}: Opcode = Opcode({index});", row[0]));
        }
    }

    let unknown = vec!["", "VARIADIC SIDE_EFFECTS MAY_LOAD MAY_STORE", "-", "-", "0"];
    let mut implicit = Pool::default();
    let behaviours = behaviours.iter().chain([&unknown]).map(|row| {
        let props: Prop = list(row[1]).map(|name| Prop::from_name(name).expect(name)).collect();
        let (defs, uses) = (implicit.add(row[2]), implicit.add(row[3]));
        format!("Behaviour {{ props: {:#x}, defs: {defs}, uses: {uses}, sched_class: {} }}", props.bits(), row[4])
    });
    out.array("BEHAVIOURS", "Behaviour", behaviours);
    let implicit = implicit
        .values
        .iter()
        .map(|names| format!("&[{}]", list(names).map(|name| registers.special(name)).collect::<Vec<_>>().join(", ")));
    out.array("IMPLICIT", "&[PhysReg]", implicit);
    pack_signatures(signatures, registers);
}

fn pack_names(out: &mut Output, rows: &[Row]) {
    let parts: Vec<_> = rows.iter().map(|row| stem_and_suffix(row[0])).collect();
    let suffixes = Vec::from_iter(parts.iter().map(|part| part.1).collect::<BTreeSet<_>>());
    let families = || parts.chunk_by(|one, other| one.0 == other.0);
    out.names("STEMS", &families().map(|family| family[0].0).collect::<Vec<_>>());
    out.names("SUFFIXES", &suffixes);
    out.spans("WITH_STEM", families().map(<[_]>::len));
    out.column("SUFFIX_OF", 2, parts.iter().map(|part| suffixes.partition_point(|suffix| *suffix < part.1)));
}

fn pack_signatures(mut signatures: Vec<Row>, registers: &Registers) {
    signatures.push(vec!["", "0", "-"]);
    let mut out = Output::new("operands");
    let mut distinct = Pool::default();
    let operands = signatures.iter().flat_map(|row| list(row[2])).map(|operand| distinct.add(operand));
    out.column("DEF_COUNTS", 1, signatures.iter().map(|row| number(row[1])));
    out.spans("SIGNATURES", signatures.iter().map(|row| list(row[2]).count()));
    out.column("SIGNATURE_OPERANDS", 2, operands);

    let mut roles = BTreeSet::new();
    let mut classes = Pool::default();
    let operands = distinct.values.iter().map(|operand| {
        let fields: Vec<_> = operand.split(':').collect();
        let role = Some(fields[0]).filter(|role| *role != "-");
        roles.extend(role);
        let role = role.map_or("None".into(), |role| format!("Some(Role::{role})"));
        let generic_type = fields[1].strip_prefix("Generic").map(number);
        let kind = if generic_type.is_some() { "Register" } else { fields[1] };
        let tied_to = fields[3..].iter().find_map(|field| field.strip_prefix("tied")).map(number);
        format!(
            "OperandInfo {{ role: {role}, kind: OperandType::{kind}, is_register: {}, tied_to: {tied_to:?}, \
             early_clobber: {}, generic_type: {generic_type:?}, classes: {} }}",
            kind == "Register",
            fields[3..].contains(&"early"),
            classes.add(fields[2]),
        )
    });
    out.array("OPERANDS", "OperandInfo", operands);
    let classes = classes.values.iter().map(|names| {
        format!("&[{}]", names.split('|').map(|name| registers.class(name)).collect::<Vec<_>>().join(", "))
    });
    out.array("CLASSES_BY_MODE", "&[Option<RegClass>]", classes);
    out.line("/// What an operand is for: LLVM's name for it, in camel case.");
    out.line("#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]");
    out.line(format!("pub enum Role {{ {} }}", Vec::from_iter(roles).join(", ")));
}
