//! Packs the tables in `tables/` into statics, which the engine reads in place.
//!
//! Each module here writes one file into `OUT_DIR`, which its namesake in `src/target` includes.

mod gpus;
mod models;
mod opcodes;
mod output;
#[path = "../src/target/prop.rs"]
mod prop;
mod registers;
#[path = "../src/target/spelling.rs"]
mod spelling;
mod syntax;
mod table;

fn main() {
    println!("cargo::rerun-if-changed=tables");
    let registers = registers::pack();
    opcodes::pack(&registers);
    gpus::pack();
    models::pack();
    syntax::pack();
}
