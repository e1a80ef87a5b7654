//! The registers that a function may use, given its GPU and its attributes, and those of `getReservedRegs`.

mod capacity;
mod usage;

pub use capacity::{Bounds, Capacity};
pub use usage::{Limit, Usage};

use crate::ir::Function;
use crate::llvm_ir::Facts;
use crate::llvm_ir::facts::IrFunction;
use crate::target::{Bank, Feature, Generation, Os, PhysReg, Subtarget};

pub const LARGEST_GROUP: u32 = 1024;

/// The fields of `machineFunctionInfo` that set registers aside.
const SET_ASIDE: [&str; 6] = [
    "machineFunctionInfo.scratchRSrcReg",
    "machineFunctionInfo.frameOffsetReg",
    "machineFunctionInfo.stackPtrOffsetReg",
    "machineFunctionInfo.sgprForEXECCopy",
    "machineFunctionInfo.longBranchReservedReg",
    "machineFunctionInfo.wwmReservedRegs",
];

#[derive(Clone, Debug)]
pub struct Budget {
    pub capacity: Capacity,
    /// The flat work-group sizes that the function may be launched with.
    pub group_sizes: Bounds,
    /// The occupancy that it asks for, within what it can reach.
    pub waves: Bounds,
    /// Without `$vcc` and its like.
    pub sgprs: u32,
    /// The same if it had to set up flat scratch, which is what LLVM assumes where it looks at the IR alone.
    pub cautious_sgprs: u32,
    /// On a GPU with a unified file, VGPRs and AGPRs together.
    pub vgprs: u32,
    pub arch_vgprs: u32,
    pub agprs: u32,
    set_aside: Vec<PhysReg>,
}

/// The attributes of a function that may have no IR.
#[derive(Clone, Copy)]
struct Attributes<'a>(Option<IrFunction<'a>>);

impl<'a> Attributes<'a> {
    fn text(self, key: &str) -> Option<&'a str> {
        self.0?.attribute(key)
    }

    fn number(self, key: &str) -> Option<u32> {
        self.text(key)?.trim().parse().ok()
    }

    /// `"a,b"`, or `"a"` with `second` standing for `b`.
    fn bounds(self, key: &str, second: u32) -> Option<Bounds> {
        let mut numbers = self.text(key)?.split(',').map(|number| number.trim().parse().ok());
        Some((numbers.next()??, numbers.next().unwrap_or(Some(second))?))
    }

    /// The calling convention, without `amdgpu_`.
    fn convention(self) -> &'a str {
        self.0.and_then(IrFunction::calling_convention).map_or("", |name| name.trim_start_matches("amdgpu_"))
    }

    fn is_graphics_stage(self) -> bool {
        matches!(self.convention(), "vs" | "ls" | "hs" | "es" | "gs" | "ps")
    }

    fn forces_realignment(self) -> bool {
        let is_asked = self.text("stackrealign").is_some() || self.0.is_some_and(|it| it.has_keyword("alignstack"));
        is_asked && self.text("no-realign-stack").is_none()
    }

    fn is_kernel(self) -> bool {
        matches!(self.convention(), "kernel" | "spir_kernel")
    }
}

impl Budget {
    pub fn new(function: &Function, subtarget: &Subtarget, ir: &Facts) -> Self {
        let attributes = Attributes(ir.function(&function.name));
        let dynamic_vgprs = attributes.number("amdgpu-dynamic-vgpr-block-size").filter(|size| matches!(size, 16 | 32));
        let capacity = Capacity::new(subtarget, dynamic_vgprs.unwrap_or(0));

        let asked = attributes.bounds("amdgpu-flat-work-group-size", 0);
        let usual = (1, if attributes.is_graphics_stage() { capacity.wave_size } else { LARGEST_GROUP });
        let group_sizes = asked.filter(|&(min, max)| 1 <= min && min <= max && max <= LARGEST_GROUP).unwrap_or(usual);

        let lds_bytes = attributes.bounds("amdgpu-lds-size", 0).map_or(0, |(min, _)| min);
        let most = capacity.occupancy(group_sizes, lds_bytes).1;
        let fewest = capacity.waves_for_group(group_sizes.1).min(most);
        let waves = match attributes.bounds("amdgpu-waves-per-eu", capacity.max_waves) {
            Some((min, max)) if (fewest..=most.min(max)).contains(&min) && max <= capacity.max_waves => {
                (min, max.min(most))
            }
            _ => (fewest, most),
        };

        let unified = subtarget.has(Feature::Gfx90aInsts);
        let allowed = capacity.max_vgprs_at(waves.0);
        let asked = attributes.number("amdgpu-num-vgpr").filter(|&asked| asked != allowed);
        let asked = asked.map_or(allowed, |asked| asked.saturating_mul(if unified { 2 } else { 1 }));
        let vgprs = asked.min(allowed).max(capacity.min_vgprs_at(waves.1).min(allowed));
        let (arch_vgprs, agprs) = match unified {
            true => divide_file(vgprs, attributes.bounds("amdgpu-agpr-alloc", u32::MAX)),
            false => (vgprs, if subtarget.has(Feature::MaiInsts) { vgprs } else { 0 }),
        };

        let [sgprs, cautious_sgprs] =
            [sets_up_flat_scratch(subtarget, attributes), subtarget.has(Feature::FlatAddressSpace)]
                .map(|flat_scratch| sgprs(subtarget, &capacity, waves, attributes, flat_scratch));
        let set_aside = set_aside(function, subtarget, attributes, vgprs);
        Self { capacity, group_sizes, waves, sgprs, cautious_sgprs, vgprs, arch_vgprs, agprs, set_aside }
    }

    /// The occupancy that the function's work-group sizes allow, when each group takes `lds_bytes`.
    pub fn occupancy_with_lds(&self, lds_bytes: u32) -> Bounds {
        self.capacity.occupancy(self.group_sizes, lds_bytes)
    }

    /// Whether the allocator may not hand out this register.
    pub fn reserves(&self, reg: PhysReg) -> bool {
        let limit = match reg.bank() {
            Bank::Sgpr => self.sgprs,
            Bank::Vgpr => self.arch_vgprs,
            Bank::Agpr => self.agprs,
            Bank::Ttmp => return true,
            Bank::Special => return !reg.overlaps(PhysReg::VCC) && reg != PhysReg::SCC,
        };
        reg.index() + reg.dwords() > limit || self.is_set_aside(reg)
    }

    /// Whether every register that holds this unit is reserved.
    pub fn reserves_unit(&self, unit: u16) -> bool {
        PhysReg::of_unit(unit).is_none_or(|reg| match reg.bank() {
            // LLVM applies its limits class by class, and these upper halves are in none.
            Bank::Sgpr | Bank::Agpr if unit % 2 == 1 => self.is_set_aside(reg),
            _ => self.reserves(reg),
        })
    }

    fn is_set_aside(&self, reg: PhysReg) -> bool {
        self.set_aside.iter().any(|aside| aside.overlaps(reg))
    }
}

/// Shares a unified file of `total` registers between VGPRs and AGPRs.
fn divide_file(total: u32, asked: Option<Bounds>) -> (u32, u32) {
    const BANK: u32 = 256;
    let (min, max) = asked.map_or((total / 2, total / 2), |(min, max)| (min.min(BANK).next_multiple_of(4), max));
    let max = max.max(min).min(total);
    let vgprs = (total - min.min(max)).min(BANK);
    (vgprs, max.min(total - vgprs))
}

fn sets_up_flat_scratch(subtarget: &Subtarget, attributes: Attributes) -> bool {
    let has = |feature| subtarget.has(feature);
    let is_entry = attributes.is_kernel() || attributes.is_graphics_stage() || attributes.convention() == "cs";
    has(Feature::FlatAddressSpace)
        && is_entry
        && (has(Feature::EnableFlatScratch) && has(Feature::FlatScratchInsts)
            || attributes.is_kernel()
                && matches!(subtarget.os(), Os::Hsa | Os::Mesa)
                && attributes.text("amdgpu-no-flat-scratch-init").is_none())
}

/// Before gfx10, `$flat_scratch` and `$xnack_mask` sit at the top of the allocation, as `$vcc` always does.
fn special_sgprs(subtarget: &Subtarget, flat_scratch: bool) -> u32 {
    match (subtarget.generation(), flat_scratch || subtarget.has(Feature::ArchitectedFlatScratch)) {
        (Generation::Gfx8 | Generation::Gfx9, true) => 6,
        (Generation::Gfx7, true) => 4,
        (generation, _) if generation < Generation::Gfx10 && subtarget.xnack_enabled() => 4,
        _ => 2,
    }
}

fn sgprs(subtarget: &Subtarget, capacity: &Capacity, waves: Bounds, attributes: Attributes, flat_scratch: bool) -> u32 {
    let special = special_sgprs(subtarget, flat_scratch);
    let allowed = capacity.max_sgprs_at(waves.0, false);
    let fits = |asked: &u32| *asked > special && (capacity.min_sgprs_at(waves.1)..=allowed).contains(asked);
    let asked = attributes.number("amdgpu-num-sgpr").filter(fits).unwrap_or(allowed);
    let total = if subtarget.has(Feature::SgprInitBug) { capacity::INIT_BUG_SGPRS } else { asked };
    total.saturating_sub(special).min(capacity.max_sgprs_at(waves.0, true))
}

fn set_aside(function: &Function, subtarget: &Subtarget, attributes: Attributes, vgprs: u32) -> Vec<PhysReg> {
    let named = |key: &str| {
        let words = function.properties.get(key).unwrap_or("").split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter_map(PhysReg::named)
    };
    let mut regs: Vec<_> = SET_ASIDE.into_iter().flat_map(named).collect();
    // gfx908 copies between AGPRs through a VGPR.
    if subtarget.has(Feature::MaiInsts) && !subtarget.has(Feature::Gfx90aInsts) {
        regs.extend(named("machineFunctionInfo.vgprForAGPRCopy").next().or(PhysReg::vgpr(vgprs.saturating_sub(1))));
    }
    // A function that realigns its stack keeps a base pointer.
    let is_overaligned = function.properties.number("frameInfo.maxAlignment") > Some(16);
    if !function.is_entry_function() && (is_overaligned || attributes.forces_realignment()) {
        regs.extend(PhysReg::sgpr(34));
    }
    regs
}
