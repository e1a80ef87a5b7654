//! Expected values come from the generated tables, from `llc` and `llvm-mc` 22, and from the ISA manuals.

mod opcodes;
mod registers;
mod subtargets;
mod waits;

use super::{Gpu, Os, Subtarget};

fn subtarget(gpu: &str, features: &str) -> Subtarget {
    Subtarget::new(Some(Gpu::named(gpu).expect(gpu)), Os::Unknown, features).0
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}
