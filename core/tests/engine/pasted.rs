//! Text as people really save and paste it gives the same result as clean text, in every form.

use mirx_core::explore::{Explorer, Form, Frame, Input, LlcCommand, Output, Report, Settings, Severity, Verdict};

use crate::explorer::{all_rows, text_of};

const MIR: &str = include_str!("../forms/kernel.mir");
const ASSEMBLY: &str = include_str!("../forms/kernel.s");
const TEST: &str = include_str!("../forms/test.mir");

/// Each form, with `resume` in its names and comments.
fn forms() -> Vec<(Form, String)> {
    let named = |log: &str| {
        let renamed = log.replace("function k", "function resume").replace("function f", "function resume.f");
        renamed.replace(" on f ", " on resume.f ").replace("bb.0 (%ir-block.0)", "bb.0.resume")
    };
    vec![
        (Form::Mir, MIR.into()),
        (Form::Mir, TEST.into()),
        (Form::Assembly, ASSEMBLY.into()),
        // What llvm-objdump 22 makes of the assembly.
        (Form::Assembly, include_str!("../forms/listing.s").into()),
        (Form::LlvmIr, include_str!("../forms/kernel.ll").into()),
        (Form::Dump, named(include_str!("../logs/before.log"))),
        (Form::Timeline, named(include_str!("../logs/passes.log"))),
        (Form::Timeline, named(include_str!("../logs/changed.log"))),
        (Form::Timeline, include_str!("../logs/llvm-6.log").into()),
    ]
}

fn run(text: &str) -> Output {
    LlcCommand::parse(&["-run-pass=si-insert-waitcnts"]).unwrap().run(text)
}

/// The wait pass is named, since assembly gets none by default.
fn explore(text: &str) -> (Explorer, Report) {
    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    settings.passes = Some(vec!["si-insert-waitcnts".into()]);
    let report = explorer.run(&settings);
    (explorer, report)
}

/// All that is made of a text, one fact to an item, and apart from that the notes on its repair.
fn result(text: &str) -> (Form, Vec<String>, String) {
    let (explorer, report) = explore(text);
    let mut facts = Vec::from_iter(report.gpu.map(|gpu| format!("{} {}", gpu.name, gpu.wave_size)));
    facts.extend(report.functions.iter().map(|function| function.name.clone()));
    facts.extend(report.passes.iter().map(|pass| format!("{} {:?}", pass.id, pass.counts)));
    facts.extend(report.diagnostics.iter().map(|diagnostic| diagnostic.message.clone()));
    facts.extend(all_rows(&explorer).iter().map(|row| format!("{:?} {}", row.change, text_of(row))));
    let findings = explorer.audit(Frame::default()).input.unwrap_or_default().listed;
    facts.extend(findings.iter().map(|finding| format!("{} {} {:?}", finding.row.label, finding.rule, finding.wait)));
    facts.extend(explorer.test().run_all().iter().map(|run| format!("{:?} {}", run.verdict, run.summary())));
    facts.push(explorer.output());
    // What is kept as written keeps its spacing too, and a name with an accent is printed in quotes.
    let essence = |fact: &String| fact.chars().filter(|&c| !c.is_whitespace() && !matches!(c, '"' | '\'')).collect();
    (report.form, facts.iter().map(essence).collect(), report.notes.concat())
}

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    text.lines().zip(1..).map(|(line, number)| change(number, line) + "\n").collect()
}

fn flattened(text: &str) -> String {
    each_line(text, |_, line| line.trim_start().into())
}

/// As a word processor does: a quote opens at the start of a word.
fn curled(text: &str) -> String {
    let curl = |(before, c): (char, char)| match (c, before.is_whitespace() || "({".contains(before)) {
        ('"', true) => '“',
        ('"', false) => '”',
        ('\'', true) => '‘',
        ('\'', false) => '’',
        _ => c,
    };
    " ".chars().chain(text.chars()).zip(text.chars()).map(curl).collect()
}

/// Each damaged form of `text`: its name, the text, and a word of the note on its repair, if one is due.
fn damaged(text: &str) -> Vec<(&'static str, String, &'static str)> {
    let column = each_line(text, |number, _| number.to_string());
    let quoted = |text: &str| each_line(text, |_, line| format!("> {line}"));
    let prefixed = |prefix: &str| each_line(text, |_, line| format!("{prefix}{line}"));
    let numbered = each_line(text, |number, line| format!("{number:>4}\t{line}"));
    vec![
        ("CRLF", text.replace('\n', "\r\n"), ""),
        ("CR", text.replace('\n', "\r"), ""),
        ("BOM", format!("\u{feff}{text}"), ""),
        ("no last line break", text.trim_end().into(), ""),
        ("trailing spaces", each_line(text, |_, line| format!("{line}  \t")), ""),
        ("margin", each_line(text, |_, line| format!("    {line}")), ""),
        ("tabs for indentation", text.replace("  ", "\t"), ""),
        (
            "tabs between operands",
            text.replace(", $", ",\t$").replace(", v", ",\tv").replace("define ", "define\t"),
            "",
        ),
        ("spaces for tabs", text.replace('\t', "    "), ""),
        ("no indentation", flattened(text), ""),
        ("curly quotes", curled(text), ""),
        ("dashes", text.replace(" -mcpu", " –mcpu").replace("-o - ", "-o – "), ""),
        ("colours", each_line(text, |_, line| format!("\x1b[1;32m{line}\x1b[0m")), "colour"),
        ("colours in words", text.replace("_L", "_\x1b[01;31m\x1b[KL\x1b[m").replace("_b", "_\x1b[1mb"), ""),
        ("GitHub's times", prefixed("2025-11-30T23:59:01.1234567Z "), "timestamps"),
        ("times after a step", prefixed("build\tRun llc\t2025-11-30T23:59:01.1234567Z "), "timestamps"),
        ("times of a job's page", prefixed("Sun, 30 Nov 2025 23:59:01 GMT "), "timestamps"),
        ("GitLab's times", prefixed("2025-11-30T23:59:01.123456Z 01E "), "timestamps"),
        ("times in brackets", prefixed("[2025-11-30 23:59:01,123] "), "timestamps"),
        ("times of day", prefixed("23:59:01  "), "timestamps"),
        ("lit", format!("# executed command: llc\n# .---command stdout---\n{}# `---\n", prefixed("# | ")), "lit"),
        ("lit in CI", prefixed("[23:59:01] # | "), "lit"),
        ("new file in a patch", format!("@@ -0,0 +1,{} @@\n{}", text.lines().count(), prefixed("+")), "patch"),
        ("non-breaking spaces", text.replace(' ', "\u{a0}"), "on-breaking"),
        ("zero-width spaces", text.replace('\n', "\u{200b}\n"), "invisible"),
        ("fence", format!("See this:\n```yaml\n{text}```\nThanks!"), "fence"),
        ("tilde fence", format!("~~~\n{text}~~~\n"), "fence"),
        ("block quote", quoted(text), "quotation"),
        ("block quote in a mail", format!("You wrote:\n\n{}\nWhy is that?\n", quoted(&quoted(text))), "quotation"),
        ("quoted fence", quoted(&format!("```\n{text}```")), "fence"),
        ("straight quotes", format!("\"{}\"\n", text.trim_end()), "quotation"),
        ("triple quotes", format!("\"\"\"\n{text}\"\"\"\n"), "quotation"),
        ("typographic quotes", format!("“{text}”"), "quotation"),
        ("numbers and bars", each_line(text, |number, line| format!("{:>3} | {line}", number + 95)), "line numbers"),
        ("numbers and colons", each_line(text, |number, line| format!("{number}:{line}")), "line numbers"),
        ("numbers and spaces", each_line(text, |number, line| format!("{number} {line}")), "line numbers"),
        ("table", each_line(text, |_, line| format!("| {line} |")), "separators"),
        ("number column", format!("{column}|\n{}|\n", flattened(text)), "column"),
        ("all at once", quoted(&format!("```\n{numbered}```")).replace(' ', "\u{a0}").replace('\n', " \r\n"), "fence"),
        ("numbers and tabs", numbered, "line numbers"),
    ]
}

fn first_difference<'a>(ours: &'a [String], wanted: &'a [String]) -> Option<[Option<&'a String>; 2]> {
    (0..ours.len().max(wanted.len())).map(|at| [ours.get(at), wanted.get(at)]).find(|[one, other]| one != other)
}

#[test]
fn damage_changes_nothing_but_the_notes() {
    let mut failures = Vec::new();
    for (index, (form, text)) in forms().into_iter().enumerate() {
        let (read_as, clean, _) = result(&text);
        assert_eq!(read_as, form);
        for (damage, text, word) in damaged(&text) {
            let (_, facts, notes) = result(&text);
            let difference = first_difference(&facts, &clean);
            if difference.is_some() || !notes.contains(word) {
                failures.push(format!("form {index}, {damage}: {difference:?} {notes}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn accents_change_nothing_but_the_names() {
    for (_, text) in forms() {
        let clean = result(&text).1;
        // macOS writes an accent as a character of its own.
        for name in ["résumé", "re\u{301}sume\u{301}", "résumé続"] {
            let facts = result(&text.replace("resume", name)).1;
            // A block's label cannot hold a name that needs quotes, so it names its IR block in brackets.
            let plain = |fact: &String| fact.replace(name, "resume").replace("(%ir-block.resume.end)", ".resume.end");
            let facts: Vec<_> = facts.iter().map(plain).collect();
            assert_eq!(first_difference(&facts, &clean), None, "{name}");
        }
    }
}

/// Without this, the tests above would also pass if nothing were read at all.
#[test]
fn the_clean_forms_are_read_and_changed() {
    for (_, text) in forms() {
        let report = explore(&text).1;
        assert!(report.steps > 0 && report.diagnostics.iter().all(|it| !it.is_error()), "{report:?}");
    }
    // `vmcnt(0)` on gfx1100, and no entry wait: the attribute and `isEntryFunction` were both read.
    let printed = run(MIR).text;
    assert_eq!(printed.lines().filter(|line| line.contains("S_WAITCNT")).collect::<Vec<_>>(), ["    S_WAITCNT 1015"]);
    let runs = Explorer::new(Input::new(TEST)).test().run_all();
    assert_eq!(runs.iter().map(|run| run.verdict).collect::<Vec<_>>(), [Verdict::Passed; 2]);
}

#[test]
fn errors_point_into_the_text_as_it_was_given() {
    let forms = forms();
    let mistakes = [
        (0, "$vgpr2, implicit", "$vgrp2, implicit", "$vgrp2"),
        (2, "ds_read_b32 v1, v0", "ds_read_b32 v1, v[x]", "x"),
        (4, "ret i32 %resume.value", "ret i32 %é", "%é"),
        (5, "S_ENDPGM 0", "S_ENDPGM $vgrp2", "$vgrp2"),
    ];
    for (form, right, wrong, marked) in mistakes {
        for (damage, text, _) in damaged(&forms[form].1.replace(right, wrong)) {
            let diagnostics = explore(&text).1.diagnostics;
            let at = diagnostics.iter().find(|it| it.severity > Severity::Note).expect(damage).location.unwrap();
            let found = text[at.start_byte as usize..at.end_byte as usize].replace(char::is_whitespace, " ");
            let found = found.replace("\x1b[1m", "");
            assert_eq!(found, marked, "{damage}");
        }
    }
}

#[test]
fn a_title_is_skipped() {
    let output = run(&format!("kernel.mir\n32 lines\n\n{}", flattened(MIR).replace('\n', "\n|\n|\n")));
    assert!(output.text.contains("S_WAITCNT 1015\n"));
    for word in ["title of 2 lines", "indentation", "separators"] {
        assert!(output.diagnostics.iter().any(|note| note.message.contains(word)), "{word}");
    }
}

#[test]
fn a_stray_byte_in_a_comment_changes_nothing() {
    for stray in ["\0", "\u{fffd}"] {
        assert_eq!(run(&MIR.replacen("one load", stray, 1)).text, run(MIR).text);
    }
}

#[test]
fn one_line_may_be_quoted() {
    assert_eq!(run("`s_waitcnt vmcnt(0)`").text, run("s_waitcnt vmcnt(0)").text);
}

#[test]
fn an_instruction_behind_an_unknown_mark_is_not_skipped_in_silence() {
    let output = run("- ds_read_b32 v1, v0\nv_mov_b32 v2, v1\n");
    let warning = output.diagnostics.iter().find(|it| it.severity == Severity::Warning).unwrap();
    assert!(warning.message.contains("marks before it") && warning.location.unwrap().line == 1);
}

#[test]
fn a_bare_body_is_one_function() {
    let output = run("$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0\n$sgpr1 = S_MOV_B32 $sgpr0\n");
    assert!(output.text.contains("name: pasted\n"));
    assert!(output.text.contains("S_WAITCNT 127\n    $sgpr1 = S_MOV_B32"));
    assert!(output.diagnostics[0].message.contains("bare body"));
}
