//! The bytes of memory that each byte of a large input takes.

use std::path::Path;

use anyhow::Result;
use mirx_random::kernels;
use mirx_random::scale::{self, Code, Shape, Text};

use super::measure::Job;

const INPUT_BYTES: usize = 32_000_000;
/// What the aim allows for an input of any size.
const FIXED_MEGABYTES: f64 = 100.0;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Run,
    Audit,
    Diff,
    Loops,
    /// `diff` of the file with itself, which is twice the input.
    Compare,
}

use Use::{Audit, Compare, Diff, Loops, Run};

const COLUMNS: [(Use, &str); 5] =
    [(Run, "`run`"), (Audit, "`audit`"), (Diff, "`diff`"), (Loops, "`loops`"), (Compare, "Two files")];

struct Input {
    name: &'static str,
    /// Its length grows in step with the number.
    text: fn(usize) -> String,
    gpu: Option<&'static str>,
    /// What `mirx run` is to do.
    flag: &'static str,
    uses: &'static [Use],
}

const WAITS: Input = Input {
    name: "MIR of loads and their uses",
    text: |size| scale::input(Code::Loads, Shape::Chain, size),
    gpu: Some("gfx900"),
    flag: "-run-pass=si-insert-waitcnts",
    uses: &[Run, Diff, Loops],
};

const SCHEDULE: Input = Input {
    name: "MIR of arithmetic in one region, scheduled",
    text: |size| scale::input(Code::Arithmetic, Shape::Block, size),
    flag: "-run-pass=machine-scheduler",
    uses: &[Run, Diff],
    ..WAITS
};

const SELECT: Input = Input {
    name: "LLVM IR in many functions",
    text: |size| scale::input(Code::LlvmIr, Shape::Functions, size),
    flag: "-stop-after=finalize-isel",
    ..SCHEDULE
};

const GEMM: Input = Input {
    name: "Assembly of a GEMM, with macros",
    text: |size| kernels::assembly(size * 100),
    gpu: Some("gfx942"),
    uses: &[Run, Audit, Diff, Loops, Compare],
    ..WAITS
};

const INPUTS: [Input; 14] = [
    GEMM,
    WAITS,
    Input {
        name: "MIR with 200 loads in flight through each block",
        text: |size| scale::input(Code::Prefetches, Shape::Chain, size),
        uses: &[Run, Audit, Diff],
        ..WAITS
    },
    SCHEDULE,
    SELECT,
    Input { name: "LLVM IR in one function", text: |size| scale::input(Code::LlvmIr, Shape::Chain, size), ..SELECT },
    Input { name: "LLVM IR in one wide join", text: |size| scale::input(Code::LlvmIr, Shape::Join, size), ..SELECT },
    Input { name: "A log of many passes", text: |size| Text::Log.input(size), uses: &[Audit, Diff], ..WAITS },
    Input { name: "One long line", text: |size| Text::LongLine.input(size), uses: &[Run, Audit, Diff], ..WAITS },
    Input { name: "Blank lines", text: |size| Text::BlankLines.input(size), uses: &[Run, Audit, Diff], ..GEMM },
    Input { name: "Assembly of nothing but moves", text: |size| Text::Moves.input(size), ..GEMM },
    Input {
        name: "The same, with no GPU named",
        text: |size| Text::Moves.input(size),
        gpu: None,
        uses: &[Audit],
        ..GEMM
    },
    Input { name: "MIR of nothing but copies, scheduled", text: |size| Text::Copies.input(size), ..SCHEDULE },
    Input { name: "LLVM IR of nothing but additions", text: |size| Text::Additions.input(size), ..SELECT },
];

pub fn run(mirx: &Path) -> Result<()> {
    let columns = ["Bytes for each byte of input"].into_iter().chain(COLUMNS.map(|(_, heading)| heading));
    super::print_heading(&columns.collect::<Vec<_>>());
    for input in &INPUTS {
        const SAMPLE: usize = 100_000;
        let text = (input.text)(SAMPLE * INPUT_BYTES / (input.text)(SAMPLE).len());
        let file = super::save("memory.txt", &text)?;
        let cell = |(used, _): (Use, &str)| {
            if !input.uses.contains(&used) {
                return Ok(String::new());
            }
            let megabytes = Job::new(mirx, &arguments(input, used, &file), &file).megabytes()?;
            let bytes = if used == Compare { 2 * text.len() } else { text.len() };
            Ok(format!("{:.0}", (megabytes - FIXED_MEGABYTES).max(0.0) * 1e6 / bytes as f64))
        };
        println!("| {} | {} |", input.name, COLUMNS.into_iter().map(cell).collect::<Result<Vec<_>>>()?.join(" | "));
    }
    Ok(())
}

fn arguments(input: &Input, used: Use, file: &Path) -> Vec<String> {
    let file = file.to_string_lossy();
    let words: &[&str] = match used {
        Run => &["run", input.flag],
        Audit => &["audit"],
        Diff => &["diff", "--brief"],
        Loops => &["loops"],
        Compare => &["diff", &file],
    };
    words.iter().map(|&word| word.to_owned()).chain(input.gpu.map(|gpu| format!("-mcpu={gpu}"))).collect()
}
