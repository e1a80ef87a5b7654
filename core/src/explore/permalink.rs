//! The permalink format. Links that are already out must open for ever, so it only ever gains optional fields.
//!
//! A fragment is `v1.` and then unpadded URL-safe base64 of a zlib stream. That holds one line of JSON, the
//! [`Header`], followed by the input as it is. zlib's checksum tells a damaged link, and its end mark a cut-off one.

use base64::Engine as _;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_PARSE_ZLIB_HEADER, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{DecompressorOxide, TINFL_LZ_DICT_SIZE, decompress};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Include, Input, LLVM_VERSION, LinkError, MAX_INPUT_BYTES, Permalink, Place, Settings, ViewState};
use crate::pipeline::Pass;

/// What links that do not say were made with.
const FIRST_LLVM: &str = "22.1";

const VERSION: u32 = 1;
const MAX_HEADER_BYTES: usize = 1 << 20;

/// Also as a browser escapes them.
const ELLIPSES: [&str; 4] = ["…", "%E2%80%A6", "%e2%80%a6", ".."];

/// A link that is cut off may end in the middle of a byte.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    llvm: Option<String>,
    settings: Settings,
    step: Option<Place>,
    selection: Option<Place>,
    view: ViewState,
    /// The byte of the input at which the second text starts.
    other_at: Option<usize>,
    /// The name and the length of each included file. Their texts follow the input's.
    includes: Vec<(String, usize)>,
}

impl Permalink {
    /// The fragment of the link: what follows `#`.
    pub fn encode(&self) -> String {
        let Input { text, other, includes } = &self.input;
        let header = Header {
            llvm: Some(self.other_llvm.as_deref().unwrap_or(LLVM_VERSION).to_owned()),
            settings: self.settings.clone().to_store(),
            step: self.step.clone(),
            selection: self.selection.clone(),
            view: self.view.clone(),
            other_at: other.as_ref().map(|_| text.len()),
            includes: includes.iter().map(|include| (include.name.clone(), include.text.len())).collect(),
        };
        let mut header = serde_json::to_value(header).expect("the header has only strings for keys");
        drop_unset(&mut header);
        let mut payload = [&header.to_string(), "\n", text, other.as_deref().unwrap_or_default()].concat();
        payload.extend(includes.iter().map(|include| include.text.as_str()));
        // The slowest level gains little, and takes seconds on a long log.
        let level = if payload.len() < 1 << 20 { 9 } else { 4 };
        format!("v{VERSION}.{}", BASE64.encode(compress_to_vec_zlib(payload.as_bytes(), level)))
    }

    /// Whether a part of a link has an ellipsis in it, which a program leaves where it shortens one.
    #[doc(hidden)]
    pub fn is_shortened(part: &str) -> bool {
        ELLIPSES.iter().any(|ellipsis| part.contains(ellipsis))
    }

    /// Reads a whole link, or just its fragment.
    pub fn decode(link: &str) -> Result<Self, LinkError> {
        let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment).trim();
        let (version, rest) = fragment.split_at(fragment.find(['.', '%', '…']).unwrap_or(fragment.len()));
        let data = rest.strip_prefix('.').filter(|data| !data.starts_with('.')).unwrap_or(rest);
        match version.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => return Err(LinkError::NewerVersion),
            _ => return Err(LinkError::NotALink),
        }
        let payload = String::from_utf8(inflate(data)?).map_err(|_| LinkError::Damaged)?;
        let (header, mut texts) = payload.split_once('\n').ok_or(LinkError::Damaged)?;
        if header.len() > MAX_HEADER_BYTES || texts.len() > MAX_INPUT_BYTES {
            return Err(LinkError::TooLarge);
        }
        let Header { llvm, settings, step, selection, view, other_at, includes: lengths } =
            serde_json::from_str(header).map_err(|_| LinkError::Damaged)?;
        let mut includes = Vec::new();
        for (name, length) in lengths.into_iter().rev() {
            let start = texts.len().checked_sub(length);
            let (earlier, own) = start.and_then(|start| texts.split_at_checked(start)).ok_or(LinkError::Damaged)?;
            includes.push(Include::new(name, own));
            texts = earlier;
        }
        includes.reverse();
        let (text, other) = texts.split_at_checked(other_at.unwrap_or(texts.len())).ok_or(LinkError::Damaged)?;
        let input = Input { text: text.to_owned(), other: other_at.map(|_| other.to_owned()), includes };
        let other_llvm = Some(llvm.unwrap_or_else(|| FIRST_LLVM.to_owned())).filter(|llvm| llvm != LLVM_VERSION);
        Ok(Self { input, settings: settings.restored(), step, selection, view, other_llvm })
    }
}

impl Settings {
    /// As a link or a draft keeps them: with the passes that mirx has today.
    #[doc(hidden)]
    pub fn to_store(mut self) -> Self {
        self.known_passes.get_or_insert_with(todays_passes);
        self
    }

    /// From a link or a draft.
    #[doc(hidden)]
    pub fn restored(self) -> Self {
        let known = self.known_passes.unwrap_or_else(|| Pass::FIRST.map(str::to_owned).into());
        Self { known_passes: (known != todays_passes()).then_some(known), ..self }
    }
}

/// Takes out the fields that say nothing, which keeps a link short.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !matches!(field, Value::Null | Value::Bool(false)));
        fields.values_mut().for_each(drop_unset);
    }
}

fn todays_passes() -> Vec<String> {
    Pass::all().map(|pass| pass.name.to_owned()).collect()
}

fn inflate(data: &str) -> Result<Vec<u8>, LinkError> {
    // What follows the base64 is the prose round the link, or the ellipsis of a program that shortened it.
    let end = data.bytes().position(|b| !b.is_ascii_alphanumeric() && b != b'-' && b != b'_').unwrap_or(data.len());
    let whole = end - usize::from(end % 4 == 1);
    let deflated = BASE64.decode(&data[..whole]).map_err(|_| LinkError::Damaged)?;
    let stops_early = has_words(&data[end..]) && !Permalink::is_shortened(&data[end..]);
    let size = measure(&deflated).map_err(|status| match status {
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        TINFLStatus::FailedCannotMakeProgress if !stops_early => LinkError::CutOff,
        _ => LinkError::Damaged,
    })?;
    let mut inflated = vec![0; size];
    let flags = TINFL_FLAG_PARSE_ZLIB_HEADER | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (status, ..) = decompress(&mut Box::<DecompressorOxide>::default(), &deflated, &mut inflated, 0, flags);
    if status == TINFLStatus::Done { Ok(inflated) } else { Err(LinkError::Damaged) }
}

/// The digits of an escape such as `%29` are no word.
fn has_words(text: &str) -> bool {
    let unescaped = text.split('%').zip([0].into_iter().chain(std::iter::repeat("29".len())));
    unescaped.flat_map(|(piece, digits)| piece.bytes().skip(digits)).any(|byte| byte.is_ascii_alphanumeric())
}

/// The length of a zlib stream's content. It is inflated into one small window, so that too much of it costs no memory.
fn measure(mut deflated: &[u8]) -> Result<usize, TINFLStatus> {
    let (mut inflater, mut window) = (Box::<DecompressorOxide>::default(), vec![0; TINFL_LZ_DICT_SIZE]);
    let mut size = 0;
    while size <= MAX_INPUT_BYTES + MAX_HEADER_BYTES {
        let at = size % window.len();
        let (status, read, written) =
            decompress(&mut inflater, deflated, &mut window, at, TINFL_FLAG_PARSE_ZLIB_HEADER);
        (deflated, size) = (&deflated[read..], size + written);
        match status {
            TINFLStatus::HasMoreOutput => {}
            TINFLStatus::Done => return Ok(size),
            failure => return Err(failure),
        }
    }
    Err(TINFLStatus::HasMoreOutput)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn view(entries: &[(&str, &str)]) -> ViewState {
        let mut view = ViewState::default();
        entries.iter().for_each(|(key, value)| view.set(key, Some(value)));
        view
    }

    fn sample() -> Permalink {
        Permalink {
            input: Input {
                text: "bb.0:\n  S_ENDPGM 0 ; naïve ✓\n".into(),
                other: Some("bb.0:\n  S_NOP 0\n".into()),
                includes: vec![Include::new("é.inc", "s_nop 0 ; ✓\n"), Include::new("empty.inc", "")],
            },
            settings: Settings {
                flags: Some(vec!["-mcpu=gfx900".into()]),
                gpu: Some("gfx942".into()),
                passes: Some(vec!["si-insert-waitcnts".into()]),
                function: Some("k".into()),
                preview_virtual: true,
                ..Settings::default()
            },
            step: Some(Place { pass: Some("si-insert-waitcnts".into()), line: 2, nth: 1, use_depth: 0 }),
            selection: Some(Place { pass: None, line: 2, nth: 0, use_depth: 0 }),
            view: view(&[("panel", "graph")]),
            other_llvm: None,
        }
    }

    fn link_of(payload: &[u8]) -> String {
        format!("v1.{}", BASE64.encode(compress_to_vec_zlib(payload, 1)))
    }

    #[test]
    fn a_link_reopens_all_its_state() {
        let link = format!("https://example.org/mirx/#{}).", sample().encode());
        assert_eq!(Permalink::decode(&link), Ok(sample()));
    }

    /// Never edit these links: they stand for those that people have kept. A new field gets a new link.
    #[test]
    fn version_1_links_open_whole() {
        let words = |words: &[&str]| Some(words.iter().map(|&word| word.into()).collect());
        // No field that the first release had is left to its default, here or in the link.
        let full = Permalink {
            input: Input {
                text: "bb.0:\r\n  S_ENDPGM 0 ; naïve ✓\n".into(),
                other: Some("bb.0:\n  S_NOP 0\n".into()),
                includes: Vec::new(),
            },
            settings: Settings {
                flags: words(&["-mcpu=gfx900", "-mattr=+xnack"]),
                run_line: 1,
                gpu: Some("gfx942".into()),
                passes: words(&["si-memory-legalizer", "si-insert-waitcnts"]),
                function: Some("größe".into()),
                only: Some("si-insert-waitcnts".into()),
                preview_virtual: true,
                alias_info: true,
                ..Settings::default()
            },
            step: Some(Place { pass: Some("si-insert-waitcnts".into()), line: 2, nth: 1, use_depth: 0 }),
            selection: Some(Place { pass: Some("si-memory-legalizer".into()), line: 3, nth: 4, use_depth: 0 }),
            view: view(&[("view", "wave"), ("wave", "s4f1b0")]),
            other_llvm: None,
        };
        assert_eq!(Permalink::decode(&full.encode()).as_ref(), Ok(&full));
        let opened: Vec<_> = include_str!("../../tests/permalink-v1.txt").lines().map(Permalink::decode).collect();
        let first_release = |link: Permalink| Ok(Permalink { settings: link.settings.restored(), ..link });
        let mut first = sample();
        first.input.includes.clear();
        let with_macros = Permalink {
            input: Input {
                includes: vec![Include::new("lib/é.inc", "s_nop N ; ✓\n"), Include::new("empty.inc", "")],
                ..Input::new(".include \"lib/é.inc\"\n")
            },
            settings: Settings {
                known_passes: words(&["si-insert-waitcnts"]),
                symbols: [("DEBUG".into(), String::new()), ("N".into(), "0x10".into())].into(),
                ..Settings::default()
            },
            selection: Some(Place { pass: None, line: 1, nth: 1, use_depth: 1 }),
            ..Permalink::default()
        };
        assert_eq!(Permalink::decode(&with_macros.encode()).as_ref(), Ok(&with_macros));
        assert_eq!(opened, [first_release(first), first_release(full), Ok(with_macros)]);
    }

    #[test]
    fn a_link_names_its_passes_and_its_llvm() {
        let link = Permalink::default().encode();
        let payload = inflate(link.strip_prefix("v1.").unwrap()).unwrap();
        let header: serde_json::Value = serde_json::from_slice(&payload).unwrap();
        assert_eq!(header["llvm"], LLVM_VERSION);
        assert_eq!(header["settings"]["known_passes"], serde_json::json!(todays_passes()));
        let later = Permalink::decode(&link_of(b"{\"llvm\":\"23.1\"}\nS_NOP 0")).unwrap();
        assert_eq!(later.other_llvm.as_deref(), Some("23.1"));
    }

    #[test]
    fn a_link_runs_no_pass_that_its_mirx_lacked() {
        let running = |header: &str, run_line: &str| {
            let payload = format!("{header}\n{run_line}\nname: f\nbody: |\n  bb.0:\n    ATOMIC_FENCE 4, 1\n");
            let link = Permalink::decode(&link_of(payload.as_bytes())).unwrap();
            let passes = crate::explore::Explorer::new(link.input).run(&link.settings).passes;
            passes.into_iter().filter(|pass| pass.enabled).map(|pass| pass.id).collect::<Vec<_>>()
        };
        for run_line in ["", "# RUN: llc -run-pass=si-memory-legalizer,si-insert-waitcnts %s"] {
            assert_eq!(running("{}", run_line), ["si-memory-legalizer", "si-insert-waitcnts"]);
            assert_eq!(
                running(r#"{"settings":{"known_passes":["si-insert-waitcnts"]}}"#, run_line),
                ["si-insert-waitcnts"]
            );
        }
    }

    #[test]
    fn a_link_opens_whatever_its_length_in_windows() {
        for length in (1..3).flat_map(|windows| windows * TINFL_LZ_DICT_SIZE - 5..windows * TINFL_LZ_DICT_SIZE + 2) {
            let link = Permalink { input: Input::new("x".repeat(length)), ..Permalink::default() };
            assert_eq!(Permalink::decode(&link.encode()), Ok(link), "{length} bytes");
        }
    }

    #[test]
    fn fields_from_a_later_release_are_ignored() {
        let link = link_of(b"{\"settings\":{\"gpu\":\"gfx90a\",\"later\":1},\"also\":[]}\nS_NOP 0");
        let opened = Permalink::decode(&link).unwrap();
        assert_eq!((opened.settings.gpu.as_deref(), opened.input), (Some("gfx90a"), Input::new("S_NOP 0")));
    }

    #[test]
    fn a_link_cut_anywhere_says_so() {
        let link = sample().encode();
        for end in "v1".len()..link.len() {
            assert_eq!(Permalink::decode(&link[..end]), Err(LinkError::CutOff), "cut at {end}");
            for mark in
                ["…", "%E2%80%A6", "%e2%80%a6", "...", "%20%5B%E2%80%A6%5D", "%29.", "%E2%80%A6Zm9v", "... more"]
            {
                assert_eq!(
                    Permalink::decode(&format!("{}{mark}", &link[..end])),
                    Err(LinkError::CutOff),
                    "{mark} at {end}"
                );
            }
        }
        assert_eq!(Permalink::decode(&format!("{link}%E2%80%A6")), Ok(sample()));
    }

    #[test]
    fn a_changed_character_never_opens_something_else() {
        let link = sample().encode();
        for at in "v1.".len()..link.len() {
            let mut damaged = link.clone();
            damaged.replace_range(at..=at, if &link[at..=at] == "A" { "g" } else { "A" });
            assert!(Permalink::decode(&damaged).ok().is_none_or(|opened| opened == sample()), "at {at}");
        }
        assert_eq!(Permalink::decode(&format!("{}!{}", &link[..40], &link[41..])), Err(LinkError::Damaged));
        assert_eq!(Permalink::decode(&link_of("{\"other_at\":1}\né".as_bytes())), Err(LinkError::Damaged));
    }

    #[test]
    fn anchors_and_later_versions_are_told_apart() {
        assert_eq!(Permalink::decode("#vmcnt"), Err(LinkError::NotALink));
        assert_eq!(Permalink::decode(""), Err(LinkError::NotALink));
        assert_eq!(Permalink::decode("#v2.AAAA"), Err(LinkError::NewerVersion));
    }

    #[test]
    fn inflating_stops_at_the_limit() {
        assert_eq!(Permalink::decode(&link_of(&vec![b'\n'; MAX_INPUT_BYTES * 9 / 8])), Err(LinkError::TooLarge));
    }
}
