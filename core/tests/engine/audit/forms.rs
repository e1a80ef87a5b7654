//! The forms in which assembly is pasted.

use mirx_core::explore::{Explorer, Form, Input, Settings, Severity};

use super::{audit, command, errors, races};

const COMPILED: &str = r#"	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.text
	.type	helper,@function
helper:                                 ; @helper
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.type	kernel,@function
kernel:
; %bb.0:
	.loc	1 3 0 /* a comment
	v_mov_b32 v9, v9 that goes on */
	global_load_dword v1, v0, s[0:1]
	global_store_dword v0, v0, s[2:3]
.Ltmp0:
	s_waitcnt vmcnt(1)
	v_mov_b32_e32 v2, v1
	s_endpgm
	.section	.rodata,"a",@progbits
	.amdhsa_kernel kernel
		.amdhsa_wavefront_size32 0
	.end_amdhsa_kernel
	.amdgpu_metadata
amdhsa.kernels:
  - .name: s_endpgm
	.end_amdgpu_metadata
"#;

/// Disassembled by llvm-objdump 22 for gfx90a.
const LISTING: &str = "
sum.o:	file format elf64-amdgpu

Disassembly of section .text:

0000000000000100 <sum>:
	v_mov_b32_e32 v1, 0                                        // 000000000100: 7E020280
	v_add_u32_e32 v2, v2, v1                                   // 000000000104: 68040302
	ds_read_b32 v1, v0                                         // 000000000108: D86C0000 01000000
	s_cbranch_scc1 65532                                       // 000000000110: BF85FFFC <sum+0x4>
	s_endpgm                                                   // 000000000114: BF810000
	s_nop 0                                                    // 000000000118: BF800000
		...

0000000000000200 <other>:
	v_mov_b32_e32 v2, v1                                       // 000000000200: 7E040301
	s_endpgm                                                   // 000000000204: BF810000
";

const FRAGMENT: &str = "global_load_dword v1, v[8:9], off\n...\nv_mov_b32 v2, v1 // naïve\n";

fn said(flags: &str, text: &str) -> Vec<(Severity, u32, String)> {
    let diagnostics = audit(flags, text).diagnostics.into_iter();
    diagnostics.map(|said| (said.severity, said.location.map_or(0, |at| at.line), said.message)).collect()
}

#[test]
fn directives_name_the_gpu_the_wave_size_and_the_kernels() {
    let report = Explorer::new(Input::new(COMPILED)).run(&Settings::default());
    let (gpu, names) = (report.gpu.unwrap(), report.functions.iter().map(|function| function.name.as_str()));
    assert_eq!((gpu.name.as_str(), gpu.wave_size, gpu.is_default), ("gfx1030", 64, false));
    assert_eq!(names.collect::<Vec<_>>(), ["helper", "kernel"]);
    assert_eq!(races("", COMPILED), [(17, "vmcnt(0)".to_owned())]);
    assert!(matches!(&said("", COMPILED)[..], [(Severity::Note, 4, text)] if text.contains("caller")));
}

#[test]
fn a_mnemonic_in_a_title_or_a_name_does_not_make_mir_assembly() {
    let text = "s_endpgm is missing a wait\n---\nname: v_nop\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
    assert_eq!(Explorer::new(Input::new(text)).run(&Settings::default()).form, Form::Mir);
}

#[test]
fn assembly_is_printed_as_it_was_written() {
    for text in [COMPILED, LISTING, FRAGMENT] {
        assert_eq!(command("-run-pass=none").run(text).text, text);
    }
}

#[test]
fn a_listing_is_followed_by_its_addresses_also_once_a_wait_is_added() {
    let found = audit("-mcpu=gfx90a", LISTING);
    let [error] = &found.findings[..] else { panic!("{found:?}") };
    assert_eq!((error.line, error.producer.as_ref().unwrap().line), (8, Some(9)));
    assert_eq!(races("-mcpu=gfx90a", &error.fix.as_ref().unwrap().apply(LISTING).unwrap()), []);
}

#[test]
fn what_is_assumed_of_a_fragment_is_said() {
    let notes = said("-mcpu=gfx942", FRAGMENT);
    assert!(matches!(&notes[..], [(Severity::Note, 1, before), (Severity::Warning, 2, gap)]
        if before.contains("before this code") && gap.contains("left out")));
}

#[test]
fn a_fix_fits_into_whatever_surrounds_the_code() {
    let each_line =
        |margin: fn(usize) -> String| FRAGMENT.lines().zip(1..).map(|(line, at)| margin(at) + line + "\n").collect();
    let pasted: [String; 5] = [
        format!("It’s wrong on gfx942:\n```asm\n{FRAGMENT}```\nWhy?"),
        format!("\u{feff}{}", FRAGMENT.replace('\n', "\r\n")),
        each_line(|_| "> ".to_owned()),
        each_line(|at| format!("{} |\u{a0}", at + 40)),
        each_line(|at| if at == 2 { String::new() } else { format!("0x00007f00{at}0 <+{at}>:\t") }),
    ];
    for text in pasted {
        let found = audit("-mcpu=gfx942", &text);
        let fixed = errors(&found).next().expect(&text).fix.as_ref().unwrap().apply(&text).unwrap();
        let after = audit("-mcpu=gfx942", &fixed);
        assert!(after.findings.iter().all(|finding| finding.message.contains("left out")), "{fixed}");
    }
}

#[test]
fn the_gpu_is_asked_for_only_if_it_matters() {
    let depends =
        "global_load_dword v1, v[8:9], off\nglobal_store_dword v[8:9], v0, off\ns_waitcnt vmcnt(1)\nv_mov_b32 v2, v1";
    assert_eq!(audit("", FRAGMENT).question, None);
    assert!(audit("", depends).question.unwrap().contains("gfx1030"));
    assert_eq!(audit("-mcpu=gfx942", depends).question, None);
    assert_eq!(races("", &format!("Seen on gfx1030:\n```\n{depends}\n```")), [(6, "vmcnt(0)".to_owned())]);
    // Only gfx9 has this, so it settles the matter.
    assert_eq!(audit("", &format!("{depends}\nbuffer_wbl2")).question, None);

    let mut explorer = Explorer::new(Input::new(depends));
    explorer.run(&Settings::default());
    assert!(explorer.verdict(false, &|| false).unwrap().question.is_some());
}

#[test]
fn what_cannot_be_followed_is_said_at_its_line() {
    for (code, severity, words) in [
        ("v_mov_b32 v[vgprOut], 0", Severity::Warning, "not defined"),
        ("s_cbranch_scc0 .Lelsewhere", Severity::Warning, "not in the text"),
        ("v_movrels_b32 v0, v1", Severity::Warning, "index"),
        ("image_load v1, v0, s[0:7] dmask:0x1 // 000000000004: F0000100", Severity::Warning, "too few"),
        (".rept 4", Severity::Error, "no `.endr`"),
        (".long 0xdeadbeef", Severity::Warning, "data"),
        ("s_wait_loadcnt 0x0", Severity::Warning, "right GPU"),
        ("s_waitcnt lgkmcnt(16)", Severity::Error, "at most 15"),
        ("s_waitcnt vmcnt(N)", Severity::Error, ".set"),
    ] {
        let said = said("-mcpu=gfx942", &format!("v_mov_b32 v0, 0\n{code}\n"));
        assert!(
            said.iter().any(|said| (said.0, said.1) == (severity, 2) && said.2.contains(words)),
            "{code}: {said:?}"
        );
    }
}

#[test]
fn no_cut_or_gap_in_assembly_makes_the_engine_panic() {
    let recompute = command("-run-pass=si-insert-waitcnts");
    for text in [COMPILED, LISTING, FRAGMENT] {
        for (at, _) in text.char_indices().step_by(5) {
            let rest = &text[text.ceil_char_boundary(at + 3)..];
            for damaged in [text[..at].to_owned(), text[at..].to_owned(), format!("{}{rest}", &text[..at])] {
                let lines = damaged.lines().count().max(1) as u32;
                assert!(recompute.audit(&damaged).findings.iter().all(|finding| finding.line <= lines));
                recompute.run(&damaged);
            }
        }
    }
}
