//! Functions for `si-memory-legalizer`: every ordering, scope, address space and hint, for each kind of access.

use fastrand::Rng;

use super::{Block, Exit, Function};
use crate::registers::Registers;
use crate::template::{Filler, Template};
use crate::{Gpu, Options};

const SCOPES: [&str; 12] = [
    "",
    "agent",
    "cluster",
    "workgroup",
    "wavefront",
    "singlethread",
    "one-as",
    "agent-one-as",
    "cluster-one-as",
    "workgroup-one-as",
    "wavefront-one-as",
    "singlethread-one-as",
];
/// Those that have atomics.
const SPACES: [u32; 8] = [0, 1, 2, 3, 5, 7, 8, 9];
const HINTS: [&str; 3] = ["volatile ", "non-temporal ", "\"amdgpu-last-use\" "];
const READ_MODIFY_WRITE: [&str; 5] = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"];
const INSTRUCTIONS_PER_FUNCTION: usize = 64;

/// The memory operands for one kind of access, named by its hole in `instructions.txt`.
fn operands(rng: &mut Rng, kind: &str) -> Vec<String> {
    let failing = |success| ["", " monotonic", " acquire", " seq_cst"].map(|failure| format!("{success}{failure}"));
    let (verb, orderings) = match kind {
        "load" | "image" => ("load", ["unordered", "monotonic", "acquire", "seq_cst"].map(String::from).to_vec()),
        "store" | "imagestore" => {
            ("store", ["unordered", "monotonic", "release", "seq_cst"].map(String::from).to_vec())
        }
        "rmw" => ("load store", READ_MODIFY_WRITE.into_iter().flat_map(failing).collect()),
        _ => ("load", Vec::new()),
    };
    let mut all = Vec::new();
    for space in SPACES {
        for (scope, ordering) in SCOPES.iter().flat_map(|scope| orderings.iter().map(move |ordering| (scope, ordering)))
        {
            let hint = HINTS.get(rng.usize(..12)).unwrap_or(&"");
            all.push(format!("({hint}{verb} syncscope(\"{scope}\") {ordering} (s32), addrspace {space})"));
        }
    }
    // Constant memory is an error for a buffer atomic, which gfx12 takes as monotonic.
    let constant_spaces: &[u32] = if kind == "rmw" { &[] } else { &[4, 6] };
    for space in SPACES.iter().chain(constant_spaces) {
        let hints =
            |set: usize| HINTS.iter().enumerate().filter(move |(bit, _)| set >> bit & 1 != 0).map(|hint| *hint.1);
        all.extend((0..8).map(|set| format!("({}{verb} (s32), addrspace {space})", hints(set).collect::<String>())));
    }
    // Merged accesses have several operands.
    let pair = |rng: &mut Rng| [(); 2].map(|()| all[rng.usize(..all.len())].as_str()).join(", ");
    let pairs: Vec<_> = (0..all.len() / 4).map(|_| pair(rng)).collect();
    all.extend(pairs);
    if kind == "dma" {
        all.iter_mut().for_each(|operand| {
            *operand += [", (store (s32), addrspace 3)", ", (non-temporal store (s32), addrspace 3)"][rng.usize(..2)]
        });
    }
    all
}

impl Function {
    /// The whole matrix. Each case gets an instruction of its kind at random.
    pub(crate) fn memory_model(rng: &mut Rng, gpu: &Gpu) -> Vec<Self> {
        let registers = Registers::new(rng, gpu, &Options::allocated());
        let mut filler = Filler { rng, gpu, registers, named: Vec::new() };
        let mut items = Vec::new();
        for kind in ["load", "store", "rmw", "dma", "image", "imagestore"] {
            let hole = format!("{{{kind}:");
            let rows: Vec<_> =
                Template::available(gpu, false).filter_map(|row| Some(row.text.split_once(&hole)?.0)).collect();
            // Each instruction once with no memory operand, which the verifier forbids of images.
            if !kind.starts_with("image") {
                items.extend(rows.iter().map(|row| filler.fill(row)));
            }
            for mut operand in operands(filler.rng, kind) {
                let Some(row) = filler.rng.choice(&rows) else { break };
                // Only gfx12 has cooperative atomics.
                let may_cooperate = gpu.number >= 0x1200 && row.contains("GLOBAL") && operand.contains("syncscope");
                if may_cooperate && filler.rng.u32(..4) == 0 {
                    operand.insert_str(1, "\"amdgpu-cooperative\" ");
                }
                items.push(format!("{} :: {operand}", filler.fill(row)));
            }
        }
        // Every scope has a number below 12, whichever was named first.
        items
            .extend((4..=7).flat_map(|ordering| (0..12).map(move |scope| format!("ATOMIC_FENCE {ordering}, {scope}"))));

        let function = |(index, items): (usize, &[String])| Self {
            name: format!("f{index}"),
            is_entry: true,
            tracks_liveness: false,
            attributes: Vec::new(),
            blocks: vec![Block { items: items.to_vec(), branch: None, exit: Exit::End("S_ENDPGM 0") }],
        };
        items.chunks(INSTRUCTIONS_PER_FUNCTION).enumerate().map(function).collect()
    }
}
