//! Packs the spellings of assembly. Each opcode is stored as its distance from the one before, which repeats from one
//! mnemonic to the next, and so compresses well.

use std::collections::HashMap;

use crate::opcodes;
use crate::output::Output;
use crate::table::{self, Pool, list};

const FAMILIES: &str = "689abcd";

pub fn pack() {
    let opcodes: HashMap<_, _> = opcodes::rows().iter().enumerate().map(|(index, row)| (row[0], index)).collect();
    let mut rows = table::read("mnemonics");
    rows.sort_by_key(|row| row[0]);
    let mnemonics: Vec<_> = rows.chunk_by(|a, b| a[0] == b[0]).collect();

    let mut out = Output::new("mnemonics");
    let names: Vec<_> = mnemonics.iter().map(|rows| rows[0][0]).collect();
    out.names("NAMES", &names);
    out.spans("ROWS", mnemonics.iter().map(|rows| rows.len()));
    let mut previous = 0;
    let step = |index: usize| index.wrapping_sub(std::mem::replace(&mut previous, index)) & 0xffff;
    out.column("OPCODE_STEPS", 2, rows.iter().map(|row| opcodes[row[4]]).map(step));
    let bit = |family: char| 1 << FAMILIES.find(family).expect("a family's letter");
    out.column("FAMILIES", 1, rows.iter().map(|row| row[1].chars().map(bit).sum()));

    let mut forms = Pool::default();
    out.column("FORM_OF", 1, rows.iter().map(|row| forms.add((row[2], row[3]))));
    let forms = forms.values.iter().map(|(fields, words)| {
        let field = |field: &str| match field {
            "off" => "Field::Off".to_owned(),
            "_" => "Field::Implicit".to_owned(),
            index => format!("Field::Operand({index})"),
        };
        let fields: Vec<_> = list(fields).map(field).collect();
        let words: String = list(words).map(|word| format!(".union(Words::{})", word.to_uppercase())).collect();
        format!("(&[{}], Words::empty(){words})", fields.join(", "))
    });
    out.array("FORMS", "(&[Field], Words)", forms);
}
