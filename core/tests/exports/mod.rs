//! What mirx writes for LLVM's tools must work under the real ones. Without them, these tests are ignored.

mod advice;
mod dialects;
mod faults;

use std::path::Path;
use std::{env, fs, process};

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{Change, Explorer, Frame, Input, Settings, Test};
use mirx_random::{Module, Options};

use crate::llvm::{FileCheck, Llc, files_under};

const RANDOM_FUNCTIONS: u64 = 12;

pub fn trials() -> Vec<Trial> {
    let gallery = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../static/examples"));
    let examples = gallery.into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "mir"));
    let exports = examples.map(|path| {
        let name = format!("exports/{}", path.file_name().unwrap().display());
        Trial::test(name.clone(), move || passes_as_lit_test(&name, fs::read_to_string(path)?))
    });
    let reductions =
        (0..RANDOM_FUNCTIONS).map(|seed| Trial::test(format!("exports/reduced-{seed}"), move || reduces(seed)));
    let is_missing = Llc::find(false).is_err() || FileCheck::find().is_err();
    let trials = exports.chain(reductions).chain(dialects::trials()).chain(advice::trials()).chain(faults::trials());
    trials.map(|trial| trial.with_ignored_flag(is_missing)).collect()
}

fn explore(text: String) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    let mut settings = Settings::default();
    settings.preview_virtual = true;
    explorer.run(&settings);
    explorer
}

fn passes_as_lit_test(name: &str, input: String) -> Result<(), Failed> {
    passes_under(&Llc::find(false)?, name, &explore(input).lit_test()?.text)
}

fn passes_under(llc: &Llc, name: &str, test: &str) -> Result<(), Failed> {
    let command = Test::new(test).run_lines().remove(0).command;
    let flags = command.strip_prefix("llc ").and_then(|rest| rest.strip_suffix(" %s -o - | FileCheck %s"));
    let flags: Vec<String> = flags.ok_or(command.as_str())?.split(' ').map(String::from).collect();
    let output = llc.run(&flags, test)?;
    let path = env::temp_dir().join(format!("mirx-{}-{}", process::id(), name.replace('/', "-")));
    fs::write(&path, test)?;
    let checked = FileCheck::find()?.run(&path, &[], &output.text);
    fs::remove_file(path)?;
    let checked = checked?;
    if output.failed || checked.failed {
        Err([test, &output.diagnostics, &checked.diagnostics].concat().into())
    } else {
        Ok(())
    }
}

/// Reduces a random function around its last change, which llc must then make too.
fn reduces(seed: u64) -> Result<(), Failed> {
    let (options, pass) = match seed % 3 {
        0 => (Options::unallocated(), "si-optimize-exec-masking-pre-ra"),
        _ => (Options::allocated(), "si-insert-waitcnts"),
    };
    let changed = (seed * 100..seed * 100 + 100).find_map(|seed| {
        let module = Module::random(seed, 1, &options);
        let explorer =
            explore(format!("# RUN: llc {} -run-pass={pass} %s -o -\n{module}", module.gpu.flags().join(" ")));
        let rows = explorer.rows(Frame::default(), 0, u32::MAX).rows;
        let row = rows.iter().rfind(|row| matches!(row.change, Change::Inserted | Change::Removed))?;
        Some(explorer.reducer(row.key))
    });
    let mut reducer = changed.ok_or("the pass changed none of a hundred functions")??;
    while !reducer.step().is_done {}
    passes_as_lit_test(&format!("reduced-{seed}"), reducer.result()?.text)
}
