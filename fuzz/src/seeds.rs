//! Valid texts to start from: the project's examples, its tests cut into functions, and random functions.

use std::fs;
use std::path::Path;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mirx_core::explore::{Explorer, Form, Input, Permalink, Place};
use mirx_random::{Module, Options};

use crate::Reader;

/// Longer texts slow the search more than they widen it.
const MAX_BYTES: usize = 4000;

impl Reader {
    pub fn seeds(self) -> Vec<String> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let files = ["static/examples", "core/tests", "fuzz/seeds"].map(|folder| files_under(&root.join(folder)));
        let texts = files.into_iter().flatten().flat_map(|text| pieces(&text)).chain(random());
        let in_form = |forms: &[Form], text: String| {
            let code: String = text.split_inclusive('\n').filter(|line| !is_check(line)).collect();
            forms.contains(&Explorer::new(Input::new(&code)).run(&Default::default()).form).then_some(code)
        };
        let seeds = texts.flat_map(|text| match self {
            Self::Mir => Vec::from_iter(in_form(&[Form::Mir], text)),
            Self::Dump => Vec::from_iter(in_form(&[Form::Dump, Form::Timeline], text)),
            Self::Asm => Vec::from_iter(in_form(&[Form::Assembly], text)),
            Self::Macros => Vec::from_iter(text.contains(".endm").then_some(text)),
            Self::Ir => Vec::from_iter(in_form(&[Form::LlvmIr], text)),
            Self::Check => Vec::from_iter(text.contains("FileCheck").then_some(text)),
            Self::Patch => Vec::from_iter(patch(&text)),
            Self::Permalink if text.len() < MAX_BYTES / 4 => link_and_state(text),
            Self::Permalink => Vec::new(),
        });
        seeds.filter(|seed| seed.len() <= MAX_BYTES).collect()
    }
}

fn files_under(path: &Path) -> Vec<String> {
    if let Ok(folder) = path.read_dir() {
        let mut paths: Vec<_> = folder.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        return paths.iter().flat_map(|path| files_under(path)).collect();
    }
    let is_input = path.extension().is_some_and(|it| ["mir", "ll", "s", "log", "txt"].iter().any(|known| it == *known));
    Vec::from_iter(is_input.then(|| fs::read_to_string(path).expect("the project's files are UTF-8")))
}

/// Cuts a file into its functions, dumps or cases, each under the file's own heading.
fn pieces(text: &str) -> Vec<String> {
    let Some(mark) = ["\n---\n", "\ndefine ", "\n# *** IR Dump", "\n;; "].into_iter().find(|mark| text.contains(mark))
    else {
        return vec![text.into()];
    };
    let (heading, rest) = text.split_once(mark).unwrap_or_default();
    rest.split(mark).map(|piece| [heading, mark, piece, "\n"].concat()).chain([text.into()]).collect()
}

fn is_check(line: &str) -> bool {
    let word = line.trim_start().strip_prefix("; ").and_then(|comment| comment.split_once(':')).unwrap_or_default().0;
    word != "RUN" && word.starts_with(char::is_uppercase) && !word.contains(char::is_lowercase)
}

fn random() -> impl Iterator<Item = String> {
    (0..30).flat_map(|seed| {
        let small = |options| Options { max_blocks: 4, max_block_length: 6, ..options };
        let modules = [
            Module::random(seed, 1, &small(Options::allocated())),
            Module::random(seed, 1, &small(Options::unallocated())),
            Module::random(seed, 1, &small(Options::opcodes())),
            Module::random(seed, 1, &small(Options::steered())),
            Module::for_late_passes(seed, 1, &small(Options::opcodes())),
            Module::with_masks(seed, 1, &small(Options::unallocated())),
        ];
        let others = [mirx_random::llvm_ir::module(seed, 1).0, mirx_random::macros::Program::random(seed).text];
        modules.map(|module| module.to_string()).into_iter().chain(others)
    })
}

/// A patch that drops each wait of the text that is at an even line, and changes the others. `None` if it has no wait.
fn patch(text: &str) -> Option<String> {
    let is_wait = |line: &str| line.to_ascii_lowercase().contains("s_wait");
    let mut hunk = String::new();
    for (number, line) in text.lines().enumerate() {
        hunk += &match (is_wait(line), number.is_multiple_of(2)) {
            (false, _) => format!(" {line}\n"),
            (true, true) => format!("-{line}\n"),
            (true, false) => format!("-{line}\n+{}\n", line.replacen('0', "1", 1)),
        };
    }
    let [old, new] = ['+', '-'].map(|other| hunk.lines().filter(|line| !line.starts_with(other)).count());
    let file = if text.contains("body:") { "test.mir" } else { "test.s" };
    text.lines().any(is_wait).then(|| format!("--- a/{file}\n+++ b/{file}\n@@ -1,{old} +1,{new} @@\n{hunk}"))
}

/// A link that uses every field, and what it inflates to.
fn link_and_state(text: String) -> Vec<String> {
    let mut link = Permalink::default();
    let mut place = Place::default();
    (place.pass, place.line, place.nth) = (Some("si-insert-waitcnts".into()), text.lines().count() as u32 / 2, 1);
    if text.len().is_multiple_of(2) {
        link.input.other = Some(crate::mutate(&text, 0));
    } else {
        let settings = &mut link.settings;
        (settings.flags, settings.gpu) = (Some(vec!["-mattr=+xnack".into()]), Some("gfx90a".into()));
        (settings.passes, settings.only) = (Some(place.pass.iter().cloned().collect()), place.pass.clone());
        (settings.function, settings.run_line) = (Some("f".into()), 1);
        (settings.preview_virtual, settings.alias_info) = (true, true);
    }
    (link.input.text, link.step, link.selection) = (text, Some(place.clone()), Some(place));
    link.view.set("panel", Some("graph"));
    let fragment = link.encode();
    let deflated = URL_SAFE_NO_PAD.decode(&fragment["v1.".len()..]).expect("a link is base64");
    let state = miniz_oxide::inflate::decompress_to_vec_zlib(&deflated).expect("a link is a zlib stream");
    vec![fragment, String::from_utf8(state).expect("a link holds text")]
}
