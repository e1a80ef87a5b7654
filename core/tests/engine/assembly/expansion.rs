//! What the macro language expands to. Each expected list is that of llvm-mc 22.

use mirx_core::explore::{Explorer, Include, Input, LlcCommand, Missing, Settings};

use super::{command, including};

/// The values that the text gives to the symbol `out`, in order. `|` stands for a line break.
fn values(command: &LlcCommand, text: &str) -> Vec<i64> {
    let output = command.expand(&text.replace(" | ", "\n"));
    assert!(output.diagnostics.iter().all(|said| !said.is_gap), "{text}: {:?}", output.diagnostics);
    output.text.lines().filter_map(|line| Some(line.strip_prefix(".set out, ")?.parse().unwrap())).collect()
}

#[test]
fn expressions_have_the_assemblers_precedence_and_values() {
    for (expression, value) in [
        ("1 + 2&3 * 2", 3),
        ("2 < 3", -1),
        ("1 == 1 && 2 <> 2 || 3", 1),
        ("-1 >> 60", 15),
        ("-7 / 2 + -7 % 2", -4),
        ("!0 + ~1 + (1 ! -4)", 2),
        ("0x1fULL + 0b11 + 017 + 'a' + '\\n'", 156),
        ("[1 + 1] << 2", 8),
        ("max(1, -2, 5) + or(8, 16) + alignto(5, 4)", 37),
        ("1.0 >> 52", 1023),
        (
            ".amdgcn.gfx_generation_number * 100 + .amdgcn.gfx_generation_minor * 10 + .amdgcn.gfx_generation_stepping",
            942,
        ),
    ] {
        assert_eq!(values(&command(""), &format!("out = {expression}")), [value], "{expression}");
    }
}

#[test]
fn the_macro_language_is_followed() {
    let cases: [(&str, &[i64]); 17] = [
        (".macro m a, b=7 | out = \\a * \\b | .endm | m 2 | m b=1, a=3 | m 1 + 1 5 | m 4,", &[14, 3, 6, 28]),
        (".macro m a, r:vararg | out = \\a | .ifnb \\r | m \\r | .endif | .endm | m 1, 2 3", &[1, 2, 3]),
        (".macro m | out = \\@\\()0 + \\+ | .endm | .macro n | m | .endm | m | n", &[0, 21]),
        (".macro m a | .if \\a | .exitm | .endif | out = 1 | .endm | m 1 | m 0", &[1]),
        (".macro m a | .macro n | out = \\a | .endm | .endm | m 1 | n | .purgem n | m 2 | n", &[1, 2]),
        (".macro .long a | out = \\a | .endm | .long 5", &[5]),
        (".altmacro | x1 = 9 | .macro m a | out = x\\a + a&0 | .endm | m %3-2", &[19]),
        (".altmacro | .macro m a | out = a | .endm | m <8 !>!> 1>", &[4]),
        ("i = 0 | .rept 3 | out = i | i = i + 2 | .endr | .rep 0 | out = 9 | .endr", &[0, 2, 4]),
        (".rept 5 | out = \\+ | .if \\+ == 1 | .exitm | .endif | .endr", &[0, 1]),
        (".irp a, 1, 2 | .irpc b, 34 | out = \\a\\b | .endr | .endr", &[13, 14, 23, 24]),
        (".if 0 | .if junk | .else | out = 1 | .endif | .elseif 2 | out = 2 | .else | out = 3 | .endif", &[2]),
        (
            ".ifc a b, a b | out = 1 | .endif | .ifnes \"a\", \"a\" | out = 2 | .endif | .IFLT -1 | out = 3 | .ENDIF",
            &[1, 3],
        ),
        ("k: | .ifdef k | out = 1 | .endif | .ifndef later | out = 2 | .endif | later = 0", &[1, 2]),
        ("a = b + 1 | b = 2 | b = 5 | out = a", &[3]),
        ("v_mov_b32 v7, s20 | out = .amdgcn.next_free_vgpr | out = .amdgcn.next_free_sgpr", &[8, 21]),
        ("out = 1 /* a | b */ + 2 | .end | out = 4", &[3]),
    ];
    for (text, expected) in cases {
        assert_eq!(values(&command(""), text), expected, "{text}");
    }
}

#[test]
fn the_flags_and_the_directive_set_the_symbols() {
    let text = "out = N | out = .amdgcn.gfx_generation_number";
    assert_eq!(values(&command("--defsym N=-0x10"), text), [-16, 9]);
    assert_eq!(
        values(&command("-defsym=N=3"), &format!("{text} | .amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"")),
        [3, 11]
    );
    assert_eq!(values(&command("-mtriple=amdgcn--"), "out = .option.machine_version_minor"), [4]);
    assert!(LlcCommand::parse(&["--defsym=N"]).is_err());
}

#[test]
fn a_file_is_looked_for_as_it_is_named_and_then_in_each_folder() {
    let read = |path: &str| match path {
        "one/a.inc" => Some("out = 1\n.irp name, b\n.include \"\\name\\().inc\"\n.endr".to_owned()),
        "two/a.inc" | "two/b.inc" => Some("\u{feff}out = 2\r\n".to_owned()),
        _ => None,
    };
    let (text, command) = (".include \"a.inc\"", command("-I one -Itwo"));
    let includes = command.find_includes(text, read);
    assert_eq!(values(&command.with_includes(&includes), text), [1, 2]);
}

#[test]
fn what_is_missing_is_named_and_can_be_given() {
    let mut input = Input::new(".include \"lib/a.inc\"\n.if WIDE\ns_nop 0\n.endif\ns_endpgm\n");
    let mut settings = Settings::default();
    let report = Explorer::new(input.clone()).run(&settings);
    assert_eq!(report.missing, [Missing::File("lib/a.inc".into()), Missing::Symbol("WIDE".into())]);

    input.includes.push(Include::new("a.inc", "s_nop 1"));
    settings.flags = Some(vec!["--defsym=WIDE=1".into()]);
    let report = Explorer::new(input).run(&settings);
    assert!(report.missing.is_empty() && !report.is_incomplete, "{report:?}");
}

#[test]
fn the_picker_decides_which_arm_is_read() {
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n.if .amdgcn.gfx_generation_number == 9\nold:\n.else\nnew:\n.endif\ns_endpgm";
    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    assert_eq!(explorer.run(&settings).functions[0].name, "old");
    settings.gpu = Some("gfx1100".into());
    assert_eq!(explorer.run(&settings).functions[0].name, "new");
}

#[test]
fn an_expansion_without_end_is_refused_at_its_line() {
    let doubling =
        format!(".macro m n\n.if \\n\nm \\n-1\nm \\n-1\n.endif\n.ident \"{}\"\n.endm\nm 40", "x".repeat(9999));
    for (text, line, words) in [
        (".macro m\nm\n.endm\nm", 4, "256 levels"),
        ("s_nop 0\n.include \"self.s\"", 2, "256 levels"),
        ("s_nop 0\n.rept 1000000000\ns_nop 0\n.endr", 2, "64 MiB"),
        (".macro m a\nm \\a\\a\n.endm\nm x", 4, "64 MiB"),
        (doubling.as_str(), 8, "64 MiB"),
    ] {
        let output = including(&[("self.s", text)], "").run(text);
        let [error] = &output.diagnostics[..] else { panic!("{text}: {:?}", output.diagnostics) };
        assert!(error.is_error() && error.location.unwrap().line == line && error.message.contains(words), "{error:?}");
    }
    assert_eq!(values(&command(""), ".rept 1000000000000 | .endr | out = 1"), [1]);
}

#[test]
fn a_text_of_countless_bad_lines_is_refused_where_reading_stops() {
    let output = command("").run(&format!("k:\ns_nop 0\n{}", "x\n".repeat(120_000)));
    let [error] = &output.diagnostics[..] else { panic!("{}", output.diagnostics.len()) };
    assert!(error.is_error() && error.message.contains("100000 messages"), "{error:?}");
    assert_eq!(error.location.unwrap().line, 100_004);
}

/// llvm-mc 22 encodes the first in 8 bytes, and prints it as `v_nop`, which it encodes in 4.
#[test]
fn an_instruction_that_is_printed_shorter_gets_a_warning() {
    let command = LlcCommand::parse(&["-mcpu=gfx900"]).unwrap();
    let said = command.expand("v_nop_e64\nv_fma_f32_e64 v0, v1, v2, v3\n").diagnostics;
    assert_eq!(said.iter().map(|warning| warning.location.unwrap().line).collect::<Vec<_>>(), [1]);
}
