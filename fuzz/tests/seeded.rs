//! The fuzzer's work without the fuzzer: the same damage on every run, and the inputs that once failed.

use std::panic::catch_unwind;
use std::path::Path;

use mirx_fuzz::{Reader, mutate};

const CASES: usize = 300;

fn survives(reader: Reader, text: &str, variant: usize) -> bool {
    catch_unwind(|| reader.drive(text, variant)).unwrap_or_else(|_| panic!("variant {variant} fails on:\n{text}"))
}

fn survives_damage(reader: Reader) {
    let (seeds, mut rng) = (reader.seeds(), fastrand::Rng::with_seed(1));
    let mut read = 0;
    for variant in 0..CASES {
        let seed = rng.choice(&seeds).expect("each reader has seeds").clone();
        let text = (0..rng.u8(1..5)).fold(seed, |text, _| mutate(&text, rng.u64(..)));
        read += usize::from(survives(reader, &text, variant));
    }
    assert!(read > CASES / 2, "only {read} of the texts reached this reader");

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions").join(reader.name());
    for entry in folder.read_dir().into_iter().flatten() {
        let bytes = std::fs::read(entry.unwrap().path()).unwrap();
        (0..Reader::VARIANTS).for_each(|variant| _ = survives(reader, &String::from_utf8_lossy(&bytes), variant));
    }
}

#[test]
fn mir() {
    survives_damage(Reader::Mir);
}

#[test]
fn dump() {
    survives_damage(Reader::Dump);
}

#[test]
fn asm() {
    survives_damage(Reader::Asm);
}

#[test]
fn macros() {
    survives_damage(Reader::Macros);
}

#[test]
fn ir() {
    survives_damage(Reader::Ir);
}

#[test]
fn check() {
    survives_damage(Reader::Check);
}

#[test]
fn patch() {
    survives_damage(Reader::Patch);
}

#[test]
fn permalink() {
    survives_damage(Reader::Permalink);
}
