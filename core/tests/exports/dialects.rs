//! A lit test is for llc 22, whichever release its input was for.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{Explorer, Input, Settings};

use super::{explore, passes_as_lit_test};
use crate::llvm::{Llc, files_under};

/// Instructions that no rewriting mends, each with words of its notice.
const REFUSED: [(&str, &str); 4] = [
    ("$sgpr0_sgpr1 = SI_BREAK $sgpr2_sgpr3", "no opcode `SI_BREAK`"),
    ("$sgpr0 = COPY $scratch_wave_offset_reg", "no register `$scratch_wave_offset_reg`"),
    ("$vgpr2 = GLOBAL_LOAD_DWORD_SADDR $vgpr0_vgpr1, $sgpr0_sgpr1, 0, 0, 0, 0, implicit $exec", "class `vgpr_32`"),
    ("$vgpr0 = V_SET_INACTIVE_B32 $vgpr0, 0, implicit $exec", "explicit operands"),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/exports/dialects"));
    let rewritten = files.into_iter().map(|path| {
        let name = format!("exports/dialects/{}", path.file_name().unwrap().display());
        Trial::test(name.clone(), move || is_rewritten(&name, fs::read_to_string(path)?))
    });
    let refused = REFUSED.into_iter().enumerate().map(|(index, (inst, notice))| {
        Trial::test(format!("exports/refused-{index}"), move || is_refused_with_notice(inst, notice))
    });
    rewritten.chain(refused)
}

/// Whether the real llc fails under the command that mirx shows, and that command's comment.
fn run_command(input: &str) -> Result<(bool, String), Failed> {
    let command = Explorer::new(Input::new(input)).run(&Settings::default()).llc_command.ok_or("no command")?;
    let (words, comment) = command.split_once(" input.mir -o -").ok_or(command.as_str())?;
    let flags: Vec<String> = words.split(' ').skip(1).map(String::from).collect();
    Ok((Llc::find(false)?.run(&flags, input)?.failed, comment.to_owned()))
}

fn is_rewritten(name: &str, input: String) -> Result<(), Failed> {
    let (fails, comment) = run_command(&input)?;
    assert!(fails && comment.contains("llc 22 cannot take"), "{comment}");
    let test = explore(input.clone()).lit_test()?;
    assert!(test.caveats[0].starts_with("It is rewritten for LLVM 22"), "{:?}", test.caveats);
    assert_eq!(run_command(&test.text)?, (false, String::new()), "{}", test.text);
    passes_as_lit_test(name, input)
}

fn is_refused_with_notice(inst: &str, notice: &str) -> Result<(), Failed> {
    let input =
        format!("# RUN: llc -mcpu=gfx900 -run-pass=none %s\n---\nname: old\nbody: |\n  bb.0:\n    {inst}\n...\n");
    let test = explore(input.clone()).lit_test()?;
    let first = &test.caveats[0];
    assert!(first.starts_with("llc 22 will refuse `old`, at line 6") && first.contains(notice), "{first}");
    assert!(run_command(&test.text)?.0, "llc accepts {}", test.text);
    let (fails, comment) = run_command(&input)?;
    assert!(fails && comment.contains(notice), "{comment}");
    Ok(())
}
