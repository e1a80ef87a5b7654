//! Large inputs for gfx942 that are like real GEMM kernels, for the benchmarks.

use std::fmt::Write;

const ASSEMBLY_OPENING: &str = r#".amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.set vgprAddress, 1
.set vgprLdsWrite, 2
.set vgprLdsRead, 3
.set vgprFetched, 8
.set vgprA, 40
.set vgprB, 72
.set vgprC, 104
.set vgprOldC, 120
.set sgprSrdA, 4
.set sgprSrdC, 8
.set sgprAlpha, 12
.set sgprBeta, 13
.set sgprSizeK, 14
.set sgprCounter, 16
.set sgprInRange, 18
.macro FETCH to, step=16
  buffer_load_dwordx4 v[\to:\to+3], v[vgprAddress], s[sgprSrdA:sgprSrdA+3], 0 offen offset:\step
  .if \step > 64
  s_add_u32 s[sgprSrdA], s[sgprSrdA], \step
  s_addc_u32 s[sgprSrdA+1], s[sgprSrdA+1], 0
  .endif
.endm
.type gemm,@function
gemm:
  s_load_dwordx8 s[sgprSrdA:sgprSrdA+7], s[0:1], 0
  s_load_dwordx4 s[sgprAlpha:sgprAlpha+3], s[0:1], 32
  v_lshlrev_b32 v[vgprAddress], 4, v0
  v_lshlrev_b32 v[vgprLdsWrite], 4, v0
  v_lshlrev_b32 v[vgprLdsRead], 3, v0
  s_waitcnt lgkmcnt(0)
"#;

/// The loads of one trip through a main loop, and its steps, each of which reads two fragments from LDS.
const FETCHES: usize = 8;
const STEPS: usize = 8;
/// Each is four AGPRs.
const ACCUMULATORS: usize = 8;

/// One kernel of about `bytes` bytes, written as generators write them: named registers, comments, a macro now and
/// then, and many variants of a main loop and of the code that stores its results.
pub fn assembly(bytes: usize) -> String {
    let mut text = ASSEMBLY_OPENING.to_owned();
    for variant in 0.. {
        if text.len() >= bytes {
            break;
        }
        _ = writeln!(text, "\n/* Variant {variant} */\n  s_cmp_lt_u32 s[sgprSizeK], {variant} // too small?");
        _ = writeln!(text, "  s_cbranch_scc1 label_End_{variant}\n  s_lshr_b32 s[sgprCounter], s[sgprSizeK], 6");
        main_loop(&mut text, variant);
        (0..ACCUMULATORS).for_each(|accumulator| store_results(&mut text, variant, accumulator));
        _ = writeln!(text, "label_End_{variant}:");
    }
    text + "  s_endpgm\n"
}

/// The next tile is fetched while the products of this one run, and the loads stay in flight round the loop.
fn main_loop(text: &mut String, variant: usize) {
    let fetch = |text: &mut String, load: usize| _ = writeln!(text, "  FETCH vgprFetched+{}, {}", 4 * load, 16 * load);
    let read = |text: &mut String, step: usize| {
        for (matrix, offset) in [("vgprA", 0), ("vgprB", 4096)] {
            let (first, offset) = (format!("{matrix}+{}", 2 * step), offset + 512 * step);
            _ = writeln!(text, "  ds_read_b64 v[{first}:{first}+1], v[vgprLdsRead] offset:{offset} // LDS -> register");
        }
    };
    (0..FETCHES).for_each(|load| fetch(text, load));
    _ = writeln!(text, "label_Loop_{variant}:");
    for load in 0..FETCHES {
        let (first, offset) = (format!("vgprFetched+{}", 4 * load), 1024 * load);
        _ = writeln!(text, "  s_waitcnt vmcnt({}) // wait for one global read", FETCHES - 1 - load);
        _ = writeln!(text, "  ds_write_b128 v[vgprLdsWrite], v[{first}:{first}+3] offset:{offset}");
    }
    *text += "  s_waitcnt lgkmcnt(0) // the tile is written\n  s_barrier\n";
    read(text, 0);
    for step in 0..STEPS {
        let is_last = step + 1 == STEPS;
        if !is_last {
            read(text, step + 1);
        }
        fetch(text, step);
        _ = writeln!(text, "  s_waitcnt lgkmcnt({})", if is_last { 0 } else { 2 });
        for sum in (0..ACCUMULATORS).map(|accumulator| 4 * accumulator) {
            let (a, b) = (format!("vgprA+{}", 2 * step), format!("vgprB+{}", 2 * step));
            let sum = format!("acc[{sum}:{sum}+3]");
            _ = writeln!(text, "  v_mfma_f32_16x16x16_f16 {sum}, v[{a}:{a}+1], v[{b}:{b}+1], {sum}");
        }
    }
    *text += "  s_barrier // the tile is read\n  s_sub_u32 s[sgprCounter], s[sgprCounter], 1\n";
    _ = writeln!(text, "  s_cmp_eq_u32 s[sgprCounter], 0\n  s_cbranch_scc0 label_Loop_{variant}");
    *text += "  s_waitcnt vmcnt(0)\n  s_nop 7 // the last product must finish\n";
}

/// `C = alpha * sum + beta * C`, for the lanes that are in range.
fn store_results(text: &mut String, variant: usize, accumulator: usize) {
    let place = format!("v[vgprAddress], s[sgprSrdC:sgprSrdC+3], 0 offen offset:{}", 16 * accumulator);
    let label = format!("label_Store_{variant}_{accumulator}");
    for element in 0..4 {
        _ = writeln!(text, "  v_accvgpr_read_b32 v[vgprC+{element}], acc{}", 4 * accumulator + element);
        _ = writeln!(text, "  v_mul_f32 v[vgprC+{element}], s[sgprAlpha], v[vgprC+{element}] // *= alpha");
    }
    _ = writeln!(text, "  s_cmp_eq_u32 s[sgprBeta], 0\n  s_cbranch_scc1 {label}");
    _ = writeln!(text, "  buffer_load_dwordx4 v[vgprOldC:vgprOldC+3], {place}\n  s_waitcnt vmcnt(0)");
    for element in 0..4 {
        _ = writeln!(text, "  v_fmac_f32 v[vgprC+{element}], s[sgprBeta], v[vgprOldC+{element}] // += beta * C");
    }
    _ = writeln!(text, "{label}:\n  v_cmp_gt_u32 vcc, s[sgprSizeK+1], v0");
    *text += "  s_and_saveexec_b64 s[sgprInRange:sgprInRange+1], vcc\n";
    _ = writeln!(text, "  buffer_store_dwordx4 v[vgprC:vgprC+3], {place}");
    *text += "  s_mov_b64 exec, s[sgprInRange:sgprInRange+1]\n  s_nop 0 // the store reads its data late\n";
}

const BARRIER: &str = r#"  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"#;

/// LLVM IR of this many kernels of several sizes, for llc to compile. Each moves tiles through LDS into MFMAs, stores
/// an exponential of the sums under a divergent condition, and signals with an atomic.
pub fn llvm_ir(kernels: usize) -> String {
    let mut text = "@tile = internal addrspace(3) global [4096 x <4 x half>] poison, align 16\n".to_owned();
    for number in 0..kernels {
        let (fetches, steps, sums) = (2 + number % 5, 2 + number % 7, 4 + number % 3 * 2);
        _ = writeln!(
            text,
            "define amdgpu_kernel void @gemm{number}(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out, \
             ptr addrspace(1) %done, i32 %k, i32 %n, float %alpha) \"amdgpu-flat-work-group-size\"=\"256,256\" {{
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]"
        );
        for sum in 0..sums {
            _ = writeln!(text, "  %s{sum}.0 = phi <4 x float> [ zeroinitializer, %entry ], [ %s{sum}.{steps}, %loop ]");
        }
        text += "  %row = add i32 %i, %lane\n";
        (0..fetches).for_each(|load| copy_to_lds(&mut text, load));
        text += BARRIER;
        (0..steps).for_each(|step| products(&mut text, step, sums));
        text += BARRIER;
        text += "  %next = add i32 %i, 256\n  %more = icmp ult i32 %next, %k\n  br i1 %more, label %loop, label %e0\n";
        (0..4 * sums).for_each(|element| guarded_store(&mut text, element, steps));
        _ = writeln!(text, "e{}:", 4 * sums);
        text += "  %old = atomicrmw add ptr addrspace(1) %done, i32 1 syncscope(\"agent\") acq_rel\n  ret void\n}\n";
    }
    text
}

fn copy_to_lds(text: &mut String, load: usize) {
    _ = writeln!(
        text,
        "  %g{load}.at = mul i32 %row, {}
  %g{load}.from = getelementptr <8 x half>, ptr addrspace(1) %in, i32 %g{load}.at
  %g{load} = load <8 x half>, ptr addrspace(1) %g{load}.from
  %g{load}.to = getelementptr [256 x <8 x half>], ptr addrspace(3) @tile, i32 {load}, i32 %lane
  store <8 x half> %g{load}, ptr addrspace(3) %g{load}.to",
        2 * load + 3
    );
}

fn products(text: &mut String, step: usize, sums: usize) {
    for row in 0..=sums {
        _ = writeln!(
            text,
            "  %f{step}.{row}.at = getelementptr [48 x <4 x half>], ptr addrspace(3) @tile, i32 {}, i32 %lane
  %f{step}.{row} = load <4 x half>, ptr addrspace(3) %f{step}.{row}.at",
            step * (sums + 1) + row
        );
    }
    for sum in 0..sums {
        _ = writeln!(
            text,
            "  %s{sum}.{} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %f{step}.{sum}, \
             <4 x half> %f{step}.{sums}, <4 x float> %s{sum}.{step}, i32 0, i32 0, i32 0)",
            step + 1
        );
    }
}

fn guarded_store(text: &mut String, element: usize, steps: usize) {
    let (name, sum, part, next) = (format!("%e{element}"), element / 4, element % 4, element + 1);
    _ = writeln!(
        text,
        "e{element}:
  {name}.at = add i32 %lane, {}
  {name}.fits = icmp ult i32 {name}.at, %n
  br i1 {name}.fits, label {name}.store, label %e{next}
e{element}.store:
  {name}.to = getelementptr float, ptr addrspace(1) %out, i32 {name}.at
  {name}.old = load float, ptr addrspace(1) {name}.to
  {name}.sum = extractelement <4 x float> %s{sum}.{steps}, i32 {part}
  {name}.scaled = call float @llvm.fma.f32(float {name}.sum, float %alpha, float {name}.old)
  {name}.new = call float @llvm.exp2.f32(float {name}.scaled)
  store float {name}.new, ptr addrspace(1) {name}.to
  br label %e{next}",
        256 * element
    );
}

/// After each step of a GEMM: a pipeline of its LDS reads and its products.
pub const GROUP_BARRIERS: &[&str] = &["SCHED_GROUP_BARRIER 256, 2, 0", "SCHED_GROUP_BARRIER 8, 8, 0"];
/// After each step of a GEMM: a barrier that only VALU and SALU instructions may pass.
pub const MASKED_BARRIER: &[&str] = &["SCHED_BARRIER 6"];

/// One block of MIR with virtual registers: an unrolled GEMM with `directives` after each step.
pub fn steered(instructions: usize, directives: &[&str]) -> String {
    const LDS_READS: usize = 2;
    let mut body = vec!["%address:vgpr_32 = COPY $vgpr0".to_owned(), "%base:sgpr_64 = COPY $sgpr0_sgpr1".to_owned()];
    body.extend((0..ACCUMULATORS).map(|at| format!("%c{at}:areg_128_align2 = IMPLICIT_DEF")));
    for step in 0..instructions / (LDS_READS + ACCUMULATORS + 2) {
        let offset = step % 128 * 32;
        let lds = |to: &str, offset| {
            format!(
                "%{to}{step}:vreg_64_align2 = DS_READ_B64_gfx9 %address, {offset}, 0, implicit $exec :: (load (s64), addrspace 3)"
            )
        };
        body.extend([lds("a", offset), lds("b", offset + 8)]);
        body.push(format!(
            "%next{step}:vreg_64_align2 = GLOBAL_LOAD_DWORDX2_SADDR %base, %address, {offset}, 0, implicit $exec :: (load (s64), addrspace 1)"
        ));
        body.extend((0..ACCUMULATORS).map(|at| {
            format!("%c{at}:areg_128_align2 = V_MFMA_F32_16X16X16F16_e64 %a{step}, %b{step}, %c{at}, 0, 0, 0, implicit $mode, implicit $exec")
        }));
        body.push(format!(
            "DS_WRITE_B64_gfx9 %address, %next{step}, {}, 0, implicit $exec :: (store (s64), addrspace 3)",
            offset + 16
        ));
        body.extend(directives.iter().map(|&directive| directive.to_owned()));
    }
    let results: String = (0..ACCUMULATORS).map(|at| format!(", implicit %c{at}")).collect();
    let head = "---\nname: gemm\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $sgpr0_sgpr1";
    format!("{head}\n    {}\n    S_ENDPGM 0{results}\n", body.join("\n    "))
}
