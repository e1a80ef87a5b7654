//! One input on two GPUs. What is refused is what `llvm-mc-22 -triple=amdgcn -mcpu=GPU` refuses.

use mirx_core::explore::{Explorer, GpuComparison, Input, Settings, Side};

const GPUS: [&str; 7] = ["gfx803", "gfx900", "gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1201"];

/// The GPU that a statement is read for, the statement, and those of [`GPUS`] that refuse it.
const STATEMENTS: &[(&str, &str, &str)] = &[
    ("gfx1100", "s_load_b32 s0, s[0:1], 0x0", "gfx803 gfx900 gfx908 gfx942 gfx1030"),
    ("gfx1100", "s_load_dword s0, s[0:1], 0x0", ""),
    ("gfx1100", "global_load_b32 v0, v[0:1], off offset:4000", "gfx803 gfx900 gfx908 gfx942 gfx1030"),
    ("gfx1100", "v_fma_f32 v0, s0, s1, v2", "gfx803 gfx900 gfx908 gfx942"),
    ("gfx1100", "v_add_f32_e64 v0, 0x12345, v1", "gfx803 gfx900 gfx908 gfx942"),
    ("gfx1100", "s_delay_alu instid0(VALU_DEP_1)", "gfx803 gfx900 gfx908 gfx942 gfx1030"),
    ("gfx1100", "s_waitcnt lgkmcnt(20)", "gfx803 gfx900 gfx908 gfx942"),
    ("gfx1100", "v_cmp_eq_u32 vcc_lo, v0, v1", "gfx803 gfx900 gfx908 gfx942"),
    ("gfx900", "global_load_dwordx2 v[1:2], v[2:3], off", "gfx803 gfx942"),
    ("gfx900", "global_load_dword v1, v[2:3], off glc", "gfx803 gfx942 gfx1201"),
    ("gfx900", "v_mac_f32 v0, v1, v2", "gfx942 gfx1030 gfx1100 gfx1201"),
    ("gfx900", "v_mov_b32_sdwa v0, v1 dst_sel:BYTE_0", "gfx1100 gfx1201"),
    ("gfx900", "s_waitcnt vmcnt(20)", "gfx803"),
    ("gfx900", "v_cmp_eq_u32 vcc, v0, v1", "gfx1030 gfx1100 gfx1201"),
    (
        "gfx942",
        "v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]",
        "gfx803 gfx900 gfx908 gfx1030 gfx1100 gfx1201",
    ),
    ("gfx942", "v_accvgpr_read_b32 v0, a0", "gfx803 gfx900 gfx1030 gfx1100 gfx1201"),
    ("gfx942", "global_store_dword v[0:1], v2, off sc0 sc1", "gfx803 gfx900 gfx908 gfx1030 gfx1100 gfx1201"),
    ("gfx942", "s_barrier", "gfx1201"),
    ("gfx1201", "s_wait_loadcnt 0x0", "gfx803 gfx900 gfx908 gfx942 gfx1030 gfx1100"),
    ("gfx942", "v_mov_b32 v0, v1", ""),
];

fn explorer(text: &str, gpu: Option<&str>) -> Explorer {
    let (mut explorer, mut settings) = (Explorer::new(Input::new(text)), Settings::default());
    settings.gpu = gpu.map(str::to_owned);
    assert_eq!(explorer.run(&settings).error, None, "{text}");
    explorer
}

fn text_of(side: &Side) -> String {
    side.tokens.iter().map(|token| &*token.text).collect()
}

/// The first word of each instruction that the second GPU refuses.
fn refused(comparison: &GpuComparison) -> Vec<String> {
    let sides = comparison.rows.iter().filter_map(|row| row.sides[1].as_ref()).filter(|side| side.is_missing);
    let first_word = |text: String| text.rsplit(" = ").next()?.split(' ').next().map(str::to_owned);
    sides.map(text_of).filter_map(first_word).collect()
}

#[test]
fn assembly_is_marked_where_llvm_mc_refuses_it() {
    for &(own, statement, refusing) in STATEMENTS {
        for text in [format!("k:\n{statement}\n"), format!(".macro M\n{statement}\n.endm\nk:\nM\n")] {
            let explorer = explorer(&text, Some(own));
            let refuses = |gpu: &&str| explorer.compare_gpus(gpu).unwrap().refused == [0, 1];
            assert_eq!(GPUS.into_iter().filter(refuses).collect::<Vec<_>>().join(" "), refusing, "{text}");
        }
    }
}

#[test]
fn symbols_are_judged_by_their_values_and_aliases_as_written() {
    let text = ".set BASE, 2\n.set FAR, 4000\n.set ONE, 1\nk:\n\
                s_load_dword s0, s[BASE:BASE+1], 0\ns_load_b32 s0, s[BASE:BASE+1], 0\n\
                global_load_dword v0, v[BASE:BASE+1], off offset:FAR\nv_add_f32_e64 v0, ONE, /* one */ v1\ns_branch k\n";
    let explorer = explorer(text, Some("gfx1100"));
    assert_eq!(refused(&explorer.compare_gpus("gfx942").unwrap()), ["s_load_b32"]);
    let on_gfx10 = explorer.compare_gpus("gfx1030").unwrap();
    assert_eq!(refused(&on_gfx10), ["s_load_b32", "global_load_dword"]);
    let faults: Vec<_> = on_gfx10.rows.iter().filter_map(|row| row.sides[1].as_ref()?.fault.as_ref()).collect();
    assert!(matches!(faults[..], [fault] if fault.contains("offset")), "{faults:?}");
}

#[test]
fn a_written_wait_keeps_its_counts_on_a_gpu_that_encodes_them_otherwise() {
    let comparison = |wait: &str| explorer(&format!("k:\n{wait}\n"), Some("gfx942")).compare_gpus("gfx1100").unwrap();
    assert_eq!(comparison("s_waitcnt vmcnt(1)").differences, 0);
    assert_eq!(comparison(".set N, 1\ns_waitcnt vmcnt(N)").differences, 0);
    let raw = comparison("s_waitcnt 0xf71");
    let waits = raw.rows.last().unwrap().sides.each_ref().map(|side| side.as_ref()?.wait.as_deref());
    assert_eq!(waits, [Some("vmcnt(1)"), Some("vmcnt(3) expcnt(1) lgkmcnt(55)")]);
}

#[test]
fn mir_is_judged_as_llc_would_print_it() {
    let allocated = "bb.0:\n  $vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec\n\
                     $vgpr1_vgpr2 = GLOBAL_LOAD_DWORDX2 $vgpr2_vgpr3, 0, 0, implicit $exec\n\
                     $sgpr0 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0\n$vgpr4 = COPY $vgpr5\n\
                     INLINEASM &\"v_mac_f32 v0, v1, v2\", 1\n";
    let on = |text: &str, gpu: &str| refused(&explorer(text, Some("gfx908")).compare_gpus(gpu).unwrap());
    assert_eq!(on(allocated, "gfx900"), ["V_ACCVGPR_READ_B32_e64"]);
    assert_eq!(on(allocated, "gfx942"), ["GLOBAL_LOAD_DWORDX2", "INLINEASM"]);
    assert_eq!(on(allocated, "gfx1100"), ["V_ACCVGPR_READ_B32_e64", "INLINEASM"]);
    let unallocated = "bb.0:\n  %0:agpr_32 = COPY $agpr0\n  %1:vgpr_32 = V_ACCVGPR_READ_B32_e64 %0, implicit $exec\n\
                       S_ENDPGM 0, implicit %1\n";
    assert_eq!(on(unallocated, "gfx900"), ["V_ACCVGPR_READ_B32_e64"]);
    assert_eq!(on(unallocated, "gfx942"), [""; 0]);
}

#[test]
fn the_second_gpu_is_that_of_another_run_line() {
    let run = |gpu: &str| format!("# RUN: llc -mtriple=amdgcn -mcpu={gpu} -run-pass=si-insert-waitcnts %s -o -\n");
    let other = |gpus: &[&str], picked| {
        let lines: String = gpus.iter().map(|gpu| run(gpu)).collect();
        explorer(&(lines + "---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n"), picked).other_gpu().unwrap()
    };
    assert_eq!(other(&["gfx900", "gfx900", "gfx1030"], None), "gfx1030");
    assert_eq!(other(&["gfx900", "gfx1030"], Some("gfx1030")), "gfx900");
    assert_eq!(other(&["gfx900"], None), "gfx1201");
    assert_eq!(other(&["gfx1200"], None), "gfx942");
}
