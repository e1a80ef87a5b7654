use miniz_oxide::inflate::core::TINFL_LZ_DICT_SIZE;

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
    format!("v1.{}", zlib::deflate(payload))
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
    let opened: Vec<_> = include_str!("../../../tests/permalink-v1.txt").lines().map(Permalink::decode).collect();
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
    let payload = zlib::inflate(link.strip_prefix("v1.").unwrap()).unwrap();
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
        for mark in ["…", "%E2%80%A6", "%e2%80%a6", "...", "%20%5B%E2%80%A6%5D", "%29.", "%E2%80%A6Zm9v", "... more"]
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
