//! Registers, LDS and occupancy, against the comments that LLVM writes after a kernel.

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::Latencies;

use super::{compile, timed};

const KERNELS: [(&str, &str); 6] = [
    ("gemm.hip", "gfx908"),
    ("gemm.hip", "gfx90a"),
    ("gemm.hip", "gfx942"),
    ("gemm.hip", "gfx950"),
    ("invariant-load.hip", "gfx900"),
    ("flat-pointer.hip", "gfx1100"),
];

pub fn trials() -> impl Iterator<Item = Trial> {
    KERNELS.into_iter().map(|(file, gpu)| Trial::test(format!("loops/resources/{file}/{gpu}"), || agree(file, gpu)))
}

fn agree(file: &str, gpu: &str) -> Result<(), Failed> {
    let assembly = compile(file, gpu, &[])?;
    let stated = |name: &str| assembly.split_once(name)?.1.split_whitespace().next()?.parse::<u32>().ok();
    let ours = timed(&assembly, gpu, Latencies::default())?.remove(0).resources.ok_or("no resources")?;
    assert_eq!(
        [ours.vgprs, ours.agprs, ours.sgprs, ours.lds_bytes.ok_or("no LDS")?, ours.occupancy].map(Some),
        [".num_vgpr,", ".num_agpr,", ".numbered_sgpr,", "; LDSByteSize:", "; Occupancy:"].map(stated)
    );
    Ok(())
}
