//! Gives a text to each reader's own way in. A wrong answer is a panic, as a crash is.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mirx_core::explore::{Explorer, Form, Frame, Include, LlcCommand, Permalink, Test, harness};

use crate::Reader;
use crate::questions::{self, GPUS, explore, point_into};

impl Reader {
    /// [`drive`](Self::drive) chooses the GPU, the passes and the view by its variant, and has this many choices.
    pub const VARIANTS: usize = questions::VARIANTS;

    /// Returns whether it was this reader that read the text.
    pub fn drive(self, text: &str, variant: usize) -> bool {
        match self {
            Self::Mir => explore(text, variant).form == Form::Mir,
            Self::Dump => matches!(explore(text, variant).form, Form::Dump | Form::Timeline),
            Self::Asm => explore(text, variant).form == Form::Assembly,
            Self::Macros => expand(text, variant),
            Self::Ir => explore(text, variant).form == Form::LlvmIr,
            Self::Check => test(text),
            Self::Patch => explore(text, variant).has_review,
            Self::Permalink => open(text),
        }
    }
}

/// What a text expands to has no macro language left, so expanding it again changes no instruction.
fn expand(text: &str, variant: usize) -> bool {
    let gpu = format!("-mcpu={}", GPUS[variant % GPUS.len()].unwrap_or("gfx900"));
    let command =
        LlcCommand::parse(&[&gpu, "--defsym=N=2", "-run-pass=si-insert-waitcnts"]).expect("the flags are known");
    // Whatever the text includes is the text itself, or its second half.
    let included = &text[text.floor_char_boundary(variant % 2 * text.len() / 2)..];
    let includes: Vec<Include> = command.find_includes(text, |_| Some(included.to_owned()));
    let command = command.with_includes(&includes);
    let once = command.expand(text);
    point_into(text, &once.diagnostics);
    point_into(text, &command.run(text).diagnostics);
    let twice = command.expand(&once.text);
    if once.diagnostics.is_empty() && twice.diagnostics.is_empty() {
        let instructions = |text: &str| text.lines().filter(|line| line.starts_with("\tv_")).count();
        assert_eq!(instructions(&once.text), instructions(&twice.text), "a second expansion differs");
    }
    text.contains(".macro") || text.contains(".rep") || text.contains(".irp") || text.contains(".if")
}

fn test(text: &str) -> bool {
    let test = Test::new(text);
    let (lines, results) = (test.run_lines(), test.run_all());
    assert_eq!(lines.len(), results.len());
    // With no llc in the way, patterns also meet text that no MIR would print.
    harness::file_check(text, &[], &text.replace("CHECK", ""));
    !lines.is_empty()
}

/// Hardly any change to a link gets past its checksum, so a text that starts as the inflated state does is packed first.
fn open(text: &str) -> bool {
    let packed = || URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 0));
    let fragment = if text.starts_with('{') { format!("v1.{}", packed()) } else { text.into() };
    let Ok(link) = Permalink::decode(&fragment) else { return true };
    assert_eq!(Permalink::decode(&link.encode()).as_ref(), Ok(&link));
    let mut explorer = Explorer::new(link.input);
    let report = explorer.run(&link.settings);
    let frame = Frame::new(link.step.and_then(|place| explorer.find_step(&place)), None);
    explorer.rows(frame, 0, 60);
    link.selection.and_then(|place| explorer.explain(frame, explorer.find_row(&place)?));
    explorer.audit(frame);
    explorer.markdown(&report, None, None);
    true
}
