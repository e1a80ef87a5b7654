//! Packs the syntax of assembly. Each form's opcode is stored as its distance from the one before, which repeats from
//! one mnemonic to the next, and so compresses well.

use std::collections::{BTreeSet, HashMap};

use crate::opcodes;
use crate::output::Output;
use crate::table::{self, Pool, Row, list, number};

type Opcodes = HashMap<&'static str, usize>;

pub fn pack() {
    let opcodes: Opcodes = opcodes::rows().iter().enumerate().map(|(index, row)| (row[0], index)).collect();
    pack_dialects();
    pack_mnemonics(&opcodes);
    pack_forms(&opcodes);
    pack_classes();
    let names = table::read("operand_names").into_iter().map(|row| {
        let [group, name, value, set] = row[..] else { panic!("operand_names: {row:?}") };
        format!("Row {{ group: Group::{group}, name: {name:?}, value: {value}, dialects: {set} }}")
    });
    Output::new("operand_names").array("ROWS", "Row", names);
}

fn pack_dialects() {
    let mut out = Output::new("dialects");
    let rows = table::read("dialects");
    out.names("GPUS", &rows.iter().map(|row| row[0]).collect::<Vec<_>>());
    out.array("BY_MODE", "[u8; MODES]", rows.iter().map(|row| format!("[{}]", row[1..].join(", "))));
    let bits = |row: Row| list(row[1]).map(|dialect| 1u64 << number(dialect)).sum::<u64>().to_string();
    out.array("SETS", "u64", table::read("dialect_sets").into_iter().map(bits));
}

fn steps(opcodes: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    let mut previous = 0;
    opcodes.map(move |index| index.wrapping_sub(std::mem::replace(&mut previous, index)) & 0xffff)
}

fn pack_mnemonics(opcodes: &Opcodes) {
    let (forms, aliases) = (table::read("forms"), table::read("aliases"));
    let names = forms.iter().chain(&aliases).map(|row| row[0]).chain(aliases.iter().map(|row| row[1]));
    let names = Vec::from_iter(names.collect::<BTreeSet<_>>());
    let counts = |rows: &[Row]| {
        assert!(rows.is_sorted_by_key(|row| row[0]));
        let count =
            |name: &&str| rows.partition_point(|row| row[0] <= *name) - rows.partition_point(|row| row[0] < *name);
        names.iter().map(count).collect::<Vec<_>>()
    };
    let mut out = Output::new("syntax_mnemonics");
    out.names("NAMES", &names);
    out.spans("FORMS_OF", counts(&forms));
    out.spans("ALIASES_OF", counts(&aliases));
    out.column("ALIAS_MEANINGS", 2, aliases.iter().map(|row| names.partition_point(|name| *name < row[1])));
    out.column("ALIAS_DIALECTS", 1, aliases.iter().map(|row| number(row[2])));

    let mut synonyms: Vec<_> = table::read("synonyms").iter().map(|row| (opcodes[row[0]], opcodes[row[1]])).collect();
    synonyms.sort_unstable();
    out.column("SYNONYM_STEPS", 2, steps(synonyms.iter().flat_map(|&(opcode, meant)| [opcode, meant])));
}

fn pack_forms(opcodes: &Opcodes) {
    let mut out = Output::new("forms");
    let forms = table::read("forms");
    out.column("DIALECTS_OF", 1, forms.iter().map(|row| number(row[1])));
    out.column("SHAPE_OF", 2, forms.iter().map(|row| number(row[2])));
    out.column("TRAITS_OF", 1, forms.iter().map(|row| number(row[3])));
    out.column("OPCODE_STEPS", 2, steps(forms.iter().map(|row| opcodes[row[4]])));

    let shapes = table::read("shapes");
    let mut slots = Pool::default();
    out.spans("SHAPES", shapes.iter().map(|row| list(row[1]).count()));
    out.column("SHAPE_SLOTS", 2, shapes.iter().flat_map(|row| list(row[1])).map(|slot| slots.add(slot)));
    let mut words = Pool::default();
    out.array("SLOTS", "Slot", slots.values.iter().map(|text| slot(text, &mut words)));
    out.array("WORDS", "&str", words.values.iter().map(|word| format!("{word:?}")));

    let traits = table::read("traits").into_iter().map(|row| {
        let [_, size, ending, printed, extra, flags] = row[..] else { panic!("traits: {row:?}") };
        let flags: String = list(flags).map(|flag| format!(" | 1 << Trait::{flag} as u16")).collect();
        format!(
            "Traits {{ size: {size}, ending: Ending::{ending}, printed_ending: Ending::{printed}, \
             extra_addresses: {extra}, flags: 0{flags} }}"
        )
    });
    out.line("#[allow(clippy::identity_op)]");
    out.array("TRAITS", "Traits", traits);
}

/// A slot is `=word`, `class:operand:format:wrappers` or `Name:operand[:elements]`, after `?` if it is optional.
fn slot(text: &'static str, words: &mut Pool<&'static str>) -> String {
    let is_optional = text.starts_with('?');
    let fields: Vec<_> = text.trim_start_matches('?').split(':').collect();
    let (takes, operand) = match fields[..] {
        _ if text.starts_with('=') => (format!("Word({})", words.add(&text[1..])), "-"),
        [class, operand, format, wrappers] => {
            (format!("Value {{ class: {class}, format: Format::{format}, wrappers: Wrappers::{wrappers} }}"), operand)
        }
        [name, operand, elements] => {
            (format!("List {{ name: Named::{name}, elements: Elements(*b\"{elements:4}\") }}"), operand)
        }
        [name, operand] => (format!("Named(Named::{name})"), operand),
        _ => panic!("`{text}` is no slot"),
    };
    let operand = list(operand).next().map(number);
    format!("Slot {{ takes: Takes::{takes}, operand: {operand:?}, is_optional: {is_optional} }}")
}

fn pack_classes() {
    let rows = table::read("operand_classes").into_iter().map(|row| {
        let widths: u64 = list(row[2]).map(|width| 1 << number(width)).sum();
        let kinds: Vec<_> = list(row[3]).map(|kind| format!("1 << Kind::{kind} as u64")).collect();
        let class = format!("Class {{ widths: {widths}, kinds: {} }}", kinds.join(" | "));
        format!("Row {{ number: {}, dialects: {}, class: {class} }}", row[0], row[1])
    });
    Output::new("operand_classes").array("ROWS", "Row", rows);
}
