//! The sets of GPUs that have a hazard.

use crate::target::Generation::{Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx11, Gfx12};
use crate::target::{Feature, Subtarget};

#[derive(Clone, Copy, Debug)]
pub struct Gpus {
    /// To follow "On".
    pub name: &'static str,
    test: fn(&Subtarget) -> bool,
}

impl Gpus {
    pub fn include(&self, subtarget: &Subtarget) -> bool {
        (self.test)(subtarget)
    }
}

const fn gpus(name: &'static str, test: fn(&Subtarget) -> bool) -> Gpus {
    Gpus { name, test }
}

/// From gfx10 on, the hardware waits for most results by itself.
fn is_gcn(gpu: &Subtarget) -> bool {
    !gpu.has(Feature::NoDataDepHazard)
}

pub const EVERY_GPU: Gpus = gpus("every GPU", |_| true);
pub const GFX6: Gpus = gpus("gfx6", |gpu| gpu.generation() == Gfx6);
pub const GFX6_TO_7: Gpus = gpus("gfx6 and gfx7", |gpu| gpu.generation() <= Gfx7);
pub const GFX6_TO_9: Gpus = gpus("gfx6 to gfx9", is_gcn);
pub const GFX7_TO_9: Gpus = gpus("gfx7 to gfx9", |gpu| is_gcn(gpu) && gpu.generation() >= Gfx7);
pub const GFX8_TO_9: Gpus = gpus("gfx8 and gfx9", |gpu| is_gcn(gpu) && gpu.generation() >= Gfx8);
pub const GFX9: Gpus = gpus("gfx9", |gpu| gpu.generation() == Gfx9);
pub const XNACK: Gpus = gpus("GPUs with XNACK on", Subtarget::xnack_enabled);
pub const GFX8_TO_9_XNACK: Gpus =
    gpus("gfx8 and gfx9 with XNACK on", |gpu| GFX8_TO_9.include(gpu) && gpu.xnack_enabled());

pub const GFX908: Gpus = gpus("gfx908", |gpu| gpu.has(Feature::MaiInsts) && !gpu.has(Feature::Gfx90aInsts));
pub const GFX90A: Gpus = gpus("gfx90a", |gpu| gpu.has(Feature::Gfx90aInsts) && !gpu.has(Feature::Gfx940Insts));
pub const GFX90A_TO_950: Gpus = gpus("gfx90a to gfx950", |gpu| gpu.has(Feature::Gfx90aInsts));
pub const GFX942_TO_950: Gpus = gpus("gfx942 and gfx950", |gpu| gpu.has(Feature::Gfx940Insts));
pub const GFX950: Gpus = gpus("gfx950", |gpu| gpu.has(Feature::Gfx950Insts));

pub const GFX10: Gpus = gpus("gfx10", |gpu| gpu.generation() == Gfx10);
pub const GFX11: Gpus = gpus("gfx11", |gpu| gpu.generation() == Gfx11);
pub const GFX11_WAVE64: Gpus = gpus("gfx11 in wave64", |gpu| gpu.generation() == Gfx11 && !gpu.is_wave32());
pub const GFX11_ON: Gpus = gpus("gfx11 and later", |gpu| gpu.generation() >= Gfx11);
pub const GFX12_ON: Gpus = gpus("gfx12 and later", |gpu| gpu.generation() >= Gfx12);
pub const GFX120X: Gpus = gpus("gfx12.0", |gpu| gpu.generation() == Gfx12 && !gpu.has(Feature::Gfx1250Insts));
pub const GFX125X: Gpus = gpus("gfx12.5", |gpu| gpu.has(Feature::Gfx1250Insts));

// Each of these is a feature of its own, which `-mattr` can switch.
pub const NSA_TO_VMEM_BUG: Gpus = gpus("gfx10.1", |gpu| gpu.has(Feature::NsaToVmemBug));
pub const VMEM_TO_SCALAR_WRITE: Gpus = gpus("gfx10.1", |gpu| gpu.has(Feature::VmemToScalarWriteHazard));
pub const SMEM_TO_VECTOR_WRITE: Gpus = gpus("gfx10.1", |gpu| gpu.has(Feature::SmemToVectorWriteHazard));
pub const VCMPX_EXEC_WAR: Gpus = gpus("gfx10.1", |gpu| gpu.has(Feature::VcmpxExecWarHazard));
pub const LDS_BRANCH_VMEM_WAR: Gpus = gpus("gfx10.1", |gpu| gpu.has(Feature::LdsBranchVmemWarHazard));
pub const VCMPX_PERMLANE: Gpus = gpus("gfx10.1, gfx11 and gfx12", |gpu| gpu.has(Feature::VcmpxPermlaneHazard));
pub const VALU_TRANS_USE: Gpus = gpus("gfx11.0", |gpu| gpu.has(Feature::ValuTransUseHazard));
pub const EXPORT_PRIORITY: Gpus = gpus("gfx11.5", |gpu| gpu.has(Feature::RequiredExportPriority));
