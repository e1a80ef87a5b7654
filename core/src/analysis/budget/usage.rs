//! The registers and the LDS that allocated code takes, and the occupancy that they leave.

use super::{Attributes, Budget, LARGEST_GROUP, sets_up_flat_scratch, special_sgprs};
use crate::ir::Function;
use crate::llvm_ir::Facts;
use crate::target::{Bank, Feature, Subtarget};

/// In a unified file, the AGPRs start at a multiple of this.
const AGPR_ALIGNMENT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Lds,
    Vgprs,
    Sgprs,
    GroupSize,
}

pub struct Usage {
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
    pub lds_bytes: Option<u32>,
    pub occupancy: u32,
    /// `None` at the GPU's full occupancy.
    pub limit: Option<Limit>,
}

impl Usage {
    pub fn of(function: &Function, subtarget: &Subtarget, ir: &Facts) -> Self {
        // A debug instruction may name a register that is gone.
        let insts = || function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_debug());
        let [vgprs, agprs, sgprs] = [Bank::Vgpr, Bank::Agpr, Bank::Sgpr].map(|bank| {
            let regs = insts().flat_map(|inst| inst.regs()).filter_map(|operand| operand.reg.phys());
            regs.filter(|reg| reg.bank() == bank).map(|reg| reg.index() + reg.dwords().max(1)).max().unwrap_or(0)
        });
        let stated = |key| function.properties.number(key).and_then(|number| u32::try_from(number).ok());
        let lds_bytes = stated(Function::LDS_SIZE);

        let mut budget = Budget::new(function, subtarget, ir);
        if let Some(size) = stated(Function::GROUP_SIZE).filter(|size| (1..=LARGEST_GROUP).contains(size)) {
            budget.group_sizes.1 = size;
        }
        let vector = if subtarget.has(Feature::Gfx90aInsts) && agprs > 0 {
            vgprs.next_multiple_of(AGPR_ALIGNMENT) + agprs
        } else {
            vgprs.max(agprs)
        };
        let flat_scratch = sets_up_flat_scratch(subtarget, Attributes(ir.function(&function.name)));
        // A kernel may be given more registers than it names, for its callees or to keep its occupancy down.
        let allocated = vector.max(stated(Function::ALLOCATED_VGPRS).unwrap_or(0));
        let limits = [
            (Limit::GroupSize, budget.occupancy_with_lds(0).1),
            (Limit::Lds, budget.occupancy_with_lds(lds_bytes.unwrap_or(0)).1),
            (Limit::Vgprs, budget.capacity.waves_with_vgprs(allocated)),
            (Limit::Sgprs, budget.capacity.waves_with_sgprs(sgprs + special_sgprs(subtarget, flat_scratch))),
        ];
        let (limit, occupancy) = limits.into_iter().min_by_key(|&(_, waves)| waves).unwrap_or(limits[0]);
        let limit = (occupancy < budget.capacity.max_waves).then_some(limit);
        Self { vgprs, agprs, sgprs, lds_bytes, occupancy, limit }
    }
}
