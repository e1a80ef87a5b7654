//! Rows, reasons and findings name the line of source code, in each form of input.

use mirx_core::explore::{Explorer, Frame, Input, LlcCommand, RowKind, SourceLine};

use crate::explorer::with_flags;

const ASSEMBLY: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.file 1 "/home" "src/sum.hip"
k:
  .loc 1 7 12
  ds_read_b32 v1, v0
  .loc 1 9 3
  v_add_u32 v2, v1, v1
  .loc 1 0 3
  s_endpgm
"#;

const MIR: &str = r#"--- |
  define amdgpu_kernel void @k() !dbg !2 { ret void }
  !1 = !DIFile(filename: "src/sum.hip", directory: "/home")
  !2 = distinct !DISubprogram(name: "k", file: !1, line: 5)
  !3 = distinct !DILexicalBlock(scope: !2, file: !1, line: 6, column: 3)
  !4 = !DILocation(line: 7, column: 12, scope: !3)
...
---
name: k
machineFunctionInfo: { isEntryFunction: true }
body: |
  bb.0:
    $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec, debug-location !4
    $vgpr2 = V_ADD_U32_e32 $vgpr1, $vgpr1, implicit $exec, debug-location !DILocation(line: 9, column: 3, scope: !2)
    S_ENDPGM 0, debug-location !DILocation(line: 0, scope: !2)
...
"#;

const DUMP: &str = "# *** IR Dump After SI Memory Legalizer (si-memory-legalizer) ***:
# Machine code for function k: NoPHIs, TracksLiveness, NoVRegs

bb.0.entry:
  $vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec, debug-location !4 :: (load (s32), addrspace 3); src/sum.hip:7:12 @[ a.hip:2:1 ]
  $vgpr2 = V_ADD_U32_e32 $vgpr1, $vgpr1, implicit $exec, debug-location !5; src/sum.hip:9:3
  S_ENDPGM 0, debug-location !6; src/sum.hip:0

# End machine code for function k.
";

fn opened(text: &str, flags: &str) -> Explorer {
    let mut explorer = Explorer::new(Input::new(text));
    explorer.run(&with_flags(flags));
    explorer
}

fn sources(explorer: &Explorer) -> Vec<String> {
    let rows = explorer.rows(Frame::default(), 0, 20).rows.into_iter().filter(|row| row.kind == RowKind::Instruction);
    rows.map(|row| row.source.as_ref().map(SourceLine::in_full).unwrap_or_default()).collect()
}

#[test]
fn an_inserted_wait_has_the_line_that_needs_it_and_its_reason_names_the_load() {
    for text in [ASSEMBLY, MIR, DUMP] {
        let explorer = opened(text, "-mcpu=gfx942 -run-pass=si-insert-waitcnts");
        assert_eq!(sources(&explorer), ["src/sum.hip:7:12", "src/sum.hip:9:3", "src/sum.hip:9:3", ""], "{text}");
        let why = explorer.explain(Frame::default(), explorer.first_change().unwrap()).unwrap();
        let headline: String = why.sections[0].headline.iter().map(ToString::to_string).collect();
        assert!(headline.contains(", sum.hip:7)"), "{headline}");
    }
}

#[test]
fn the_rows_of_a_log_have_their_lines() {
    let explorer = opened(&DUMP.repeat(2), "-mcpu=gfx942");
    assert_eq!(sources(&explorer), ["src/sum.hip:7:12", "src/sum.hip:9:3", ""]);
}

#[test]
fn a_finding_has_the_lines_of_both_its_ends() {
    for text in [ASSEMBLY, MIR, DUMP] {
        let audit = LlcCommand::parse(&["-mcpu=gfx942"]).unwrap().audit(text);
        let race = audit.findings.iter().find(|finding| finding.producer.is_some()).unwrap();
        let ends = [&race.row, race.producer.as_ref().unwrap()].map(|row| row.source.as_ref().unwrap().to_string());
        assert_eq!(ends, ["sum.hip:9", "sum.hip:7"], "{text}");
    }
}
