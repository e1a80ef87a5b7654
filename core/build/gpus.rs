//! Packs features and GPUs. Implications are followed to their end here, so that the engine need not.

use crate::output::Output;
use crate::table::{self, Row, list};

pub fn pack() {
    let features = table::read("features");
    let mut out = Output::new("features");
    let variants: Vec<_> = features.iter().map(|row| variant(row[0])).collect();
    out.line(
        "/// One of LLVM's subtarget features: its `-mattr` name in camel case, with a leading number moved last.",
    );
    out.line("#[allow(dead_code, clippy::enum_variant_names)]\n#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]");
    out.line(format!("pub enum Feature {{ {} }}", variants.join(", ")));
    out.line(format!("const WORDS: usize = {};", features.len().div_ceil(64)));
    out.names("NAMES", &features.iter().map(|row| row[0]).collect::<Vec<_>>());
    out.array("IMPLIED", "Features", features.iter().map(|row| closure(&features, row[0])));

    let mut gpus = table::read("gpus");
    // By ISA version, and within one the numbered name before the code names.
    gpus.sort_by_key(|row| (list(row[1]).map(table::number).collect::<Vec<_>>(), !row[0].starts_with("gfx")));
    let gpus = gpus.iter().map(|row| {
        let isa: Vec<_> = list(row[1]).collect();
        format!(
            "Processor {{ name: {:?}, isa: Isa {{ major: {}, minor: {}, stepping: {} }}, features: {} }}",
            row[0],
            isa[0],
            isa[1],
            isa[2],
            closure(&features, row[2])
        )
    });
    Output::new("gpus").array("PROCESSORS", "Processor", gpus);
}

/// A `Features` of those named and all that they imply.
fn closure(features: &[Row], names: &'static str) -> String {
    let mut words = vec![0u64; features.len().div_ceil(64)];
    let mut pending: Vec<_> = list(names).collect();
    while let Some(name) = pending.pop() {
        let index = features.iter().position(|row| row[0] == name).expect(name);
        words[index / 64] |= 1 << (index % 64);
        pending.extend(list(features[index][1]));
    }
    format!("Features({words:?})")
}

/// `flat-for-global` is `FlatForGlobal`, and `16-bit-insts` is `BitInsts16`.
fn variant(name: &str) -> String {
    let (digits, rest) = name.split_at(name.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    let words = rest.split(['-', '_']).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_uppercase() + &word[1..]).chain([digits.to_owned()]).collect()
}
