//! Random loops without memory, timed by mirx and by llvm-mca. `docs/loops.md` gives the figures that this prints.

use std::fmt::Write;

use fastrand::Rng;
use libtest_mimic::{Failed, Trial};
use mirx_core::explore::Latencies;

use super::timed;
use crate::llvm::Tool;

const LOOPS: usize = 100;

/// llvm-mca runs each loop this often, and then twice as often. The difference leaves out the first trips and the last.
const TRIPS: u32 = 24;

/// `V` is a VGPR, `D` two, `Q` four, `A` sixteen, and `S` an SGPR. There are few of each, so that chains form.
const COMMON: &str = "v_add_f32 V, V, V; v_fma_f32 V, V, V, V; v_mul_lo_u32 V, V, V; v_exp_f32 V, V; v_mov_b32 V, S
v_cvt_f32_i32 V, V; v_fma_f64 D, D, D, D; v_lshlrev_b64 D, 2, D; v_rcp_f64 D, D; s_add_i32 S, S, S; s_mul_i32 S, S, S
s_cselect_b32 S, S, S; v_readfirstlane_b32 S, V";
const CDNA2: &str =
    "v_mfma_f32_32x32x8f16 A, D, D, A; v_mfma_f32_16x16x16f16 Q, D, D, Q; v_mfma_f64_4x4x4f64 D, D, D, D";
const CDNA3: &str =
    "v_mfma_f32_32x32x8_f16 A, D, D, A; v_mfma_f32_16x16x16_f16 Q, D, D, Q; v_mfma_f32_4x4x4_16b_f16 Q, D, D, Q
v_mfma_f64_4x4x4_4b_f64 D, D, D, D; v_pk_fma_f32 D, D, D, D";

/// Each GPU, its instructions beyond the common ones, and the least number of loops that must agree to 5%. Where that
/// is well short of all, llvm-mca makes results finish in order, which can only slow it down.
const GPUS: [(&str, &str, usize); 7] = [
    ("gfx900", "", 100),
    ("gfx90a", CDNA2, 100),
    ("gfx942", CDNA3, 90),
    ("gfx950", CDNA3, 90),
    ("gfx1030", "", 99),
    ("gfx1100", "", 99),
    ("gfx1201", "", 4),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    GPUS.into_iter().map(|(gpu, own, floor)| Trial::test(format!("loops/mca/{gpu}"), move || agrees(gpu, own, floor)))
}

fn instruction(rng: &mut Rng, template: &str) -> String {
    // An MFMA accumulates into the registers that it reads.
    let (quad, accumulator) = (16 + 4 * rng.u32(..3), 32 + 16 * rng.u32(..3));
    let operand = |letter: char| match (letter, rng.u32(..8)) {
        ('V', first) => format!("v{first}"),
        ('S', first) => format!("s{first}"),
        ('D', first) => format!("v[{}:{}]", 2 * first, 2 * first + 1),
        ('Q', _) => format!("v[{quad}:{}]", quad + 3),
        ('A', _) => format!("v[{accumulator}:{}]", accumulator + 15),
        _ => letter.to_string(),
    };
    template.chars().map(operand).collect()
}

fn agrees(gpu: &str, own: &str, floor: usize) -> Result<(), Failed> {
    let templates: Vec<_> = [COMMON, own].iter().flat_map(|all| all.split_terminator([';', '\n'])).collect();
    let mut rng = Rng::with_seed(0);
    let (mut regions, mut kernels) = (".text\n".to_owned(), String::new());
    for number in 0..LOOPS {
        let mut body = format!(".L{number}:\n");
        for _ in 0..rng.usize(2..30) {
            let template = templates[rng.usize(..templates.len())];
            writeln!(body, "{}", instruction(&mut rng, template))?;
        }
        writeln!(body, "s_cbranch_scc0 .L{number}")?;
        // Without the empty line, llvm-mca reads the comment after a branch twice.
        write!(regions, "; LLVM-MCA-BEGIN\n{body}\n; LLVM-MCA-END\n")?;
        write!(kernels, "kernel{number}:\n{body}s_endpgm\n")?;
    }

    let totals = |trips: u32| -> Result<Vec<f64>, Failed> {
        let (gpu, trips) = (format!("-mcpu={gpu}"), format!("-iterations={trips}"));
        let report = Tool::mca()?.run(&["-mtriple=amdgcn", &gpu, &trips, "-all-views=0", "-summary-view"], &regions)?;
        Ok(report.lines().filter_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse().ok()).collect())
    };
    let (short, long) = (totals(TRIPS)?, totals(2 * TRIPS)?);
    // With that many cycles to each of LLVM's, ours are those of as many trips.
    let mut latencies = Latencies::default();
    latencies.issue = Some(TRIPS as u16);
    let functions = timed(&kernels, gpu, latencies)?;
    assert_eq!([short.len(), long.len(), functions.len()], [LOOPS; 3]);

    let ratio = |at: usize| functions[at].loops[0].cycles as f64 / (long[at] - short[at]);
    let mut ratios: Vec<f64> = (0..LOOPS).map(ratio).collect();
    ratios.sort_by(f64::total_cmp);
    let within = |share: f64| ratios.iter().filter(|ratio| (*ratio - 1.0).abs() <= share).count();
    let (low, median, high) = (ratios[0], ratios[LOOPS / 2], ratios[LOOPS - 1]);
    println!("{} equal, {} within 5%, ratio {low:.2} to {high:.2}, median {median:.2}", within(0.0), within(0.05));
    assert!(within(0.05) >= floor && ratios[LOOPS - 2] <= 1.05);
    Ok(())
}
