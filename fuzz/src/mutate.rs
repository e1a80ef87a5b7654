//! Damage that a reader often accepts, so that the passes see it too.

use std::collections::HashSet;
use std::sync::LazyLock;

use fastrand::Rng;

/// Lies at the edges of the fields and integer types that a number may be put in.
const NUMBERS: &str = "0 1 2 3 4 7 8 15 16 31 32 63 64 105 106 255 256 511 1023 1024 65535 65536 -1 2147483647 \
    2147483648 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615";

/// libFuzzer's dictionary: one quoted word a line, with escapes for all but plain ASCII.
const DICTIONARY: &str = include_str!("../words.dict");

/// An opcode of MIR for each way of behaving, and each mnemonic of assembly.
static OPCODES: LazyLock<[Vec<&str>; 2]> = LazyLock::new(|| {
    [(include_str!("../../core/tables/opcodes.tsv"), 1), (include_str!("../../core/tables/forms.tsv"), 0)].map(
        |(table, key)| {
            let mut seen = HashSet::new();
            let rows = table.lines().filter(|row| !row.starts_with('#') && seen.insert(row.split('\t').nth(key)));
            rows.filter_map(|row| row.split('\t').next()).collect()
        },
    )
});

/// `text` with one line, word or number dropped, repeated or replaced.
pub fn mutate(text: &str, seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    match rng.u8(..10) {
        0..3 => shuffle(text.split_inclusive('\n').collect(), rng),
        3 => shuffle(text.split_inclusive([' ', '\n']).collect(), rng),
        4 | 5 => {
            let names = runs(text, |c| c.is_alphanumeric() || "_.$%@!".contains(c));
            // Two names that start alike are often of one kind, such as two registers.
            let old = rng.choice(&names).copied().unwrap_or_default();
            let alike: Vec<_> = names.iter().filter(|new| new.1.get(..1) == old.1.get(..1)).collect();
            replace(text, old, rng.choice(alike).map_or("", |new| new.1))
        }
        6 => {
            let old = rng.choice(runs(text, |c| c.is_ascii_digit())).unwrap_or_default();
            replace(text, old, pick(NUMBERS.split(' '), rng))
        }
        7 | 8 => {
            let mut words = runs(text, |c| c.is_ascii_alphanumeric() || "_.$%-".contains(c));
            words.retain(|(_, word)| word.starts_with(char::is_alphabetic) && word.contains('_'));
            let old = rng.choice(words).unwrap_or_default();
            let names = &OPCODES[usize::from(old.1.starts_with(char::is_lowercase))];
            replace(text, old, names[rng.usize(..names.len())])
        }
        _ => {
            let old = rng.choice(runs(text, |c| !c.is_whitespace() && c != ',')).unwrap_or_default();
            let words = DICTIONARY.lines().filter_map(|line| line.strip_prefix('"')?.strip_suffix('"'));
            let word = pick(words.filter(|word| !word.contains('\\')).chain(["é", "\"", "\n"]), rng);
            replace(text, old, &[word, [" ", ""][rng.usize(..2)], [old.1, ""][rng.usize(..2)]].concat())
        }
    }
}

fn pick<'a>(words: impl Iterator<Item = &'a str>, rng: &mut Rng) -> &'a str {
    rng.choice(words.collect::<Vec<_>>()).unwrap_or_default()
}

fn shuffle(mut pieces: Vec<&str>, rng: &mut Rng) -> String {
    if !pieces.is_empty() {
        let (from, to) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        match rng.u8(..3) {
            0 => pieces[from] = "",
            1 => pieces.insert(to, pieces[from]),
            _ => pieces.swap(from, to),
        }
    }
    pieces.concat()
}

/// Each longest stretch of such characters, with its offset.
fn runs(text: &str, belongs: fn(char) -> bool) -> Vec<(usize, &str)> {
    let placed = |run| (str::as_ptr(run).addr() - text.as_ptr().addr(), run);
    text.split(|c| !belongs(c)).filter(|run| !run.is_empty()).map(placed).collect()
}

fn replace(text: &str, (at, old): (usize, &str), new: &str) -> String {
    [&text[..at], new, &text[at + old.len()..]].concat()
}
