//! The shapes in assembly with macros, for gfx900.

use super::{Shape, fill};

const MACROS: &str = r".set LANE_BYTES, 4
.macro FETCH result, offset
  global_load_dword v[\result], v[0:1], off offset:\offset
  ds_read_b32 v4, v2 offset:\offset + LANE_BYTES
.endm
.macro STEP result, offset
  FETCH \result, \offset
  .if \result % 2
    s_waitcnt vmcnt(0) lgkmcnt(0)
  .else
    s_waitcnt 0
  .endif
  .rept 2
    v_add3_u32 v3, v[\result], v4, v3
  .endr
.endm
";
const RUN_INSTRUCTIONS: usize = 5;

pub(super) fn module(shape: Shape, size: usize) -> String {
    let run = |turn: usize| fill("  STEP <8+8>, <offset>\n", turn, 0);
    let branch = |label: usize| format!("  s_cbranch_scc1 .L{label}\n");
    let count = size / (RUN_INSTRUCTIONS + usize::from(shape != Shape::Block));
    let each = |count: usize, step: &dyn Fn(usize) -> String| (0..count).map(step).collect::<String>();
    let body = match shape {
        Shape::Block => each(count, &run),
        Shape::Chain => each(count, &|at| format!("{}{}.L{at}:\n", branch(at), run(at))),
        Shape::Nest => {
            let depth = count / 2;
            each(depth, &|at| format!(".L{at}:\n{}", run(at))) + &each(depth, &|at| run(at) + &branch(depth - 1 - at))
        }
        Shape::Join => each(count, &|at| run(at) + &branch(0)) + ".L0:\n",
        Shape::Functions => each(count, &|at| format!("{}  s_endpgm\nf{at}:\n", run(at))),
    };
    format!("{MACROS}kernel:\n{body}  s_endpgm\n")
}
