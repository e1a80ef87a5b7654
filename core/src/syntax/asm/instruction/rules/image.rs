//! The modifiers of an image instruction decide how many registers its data and its address have.

use super::super::Result;
use super::super::build::Built;
use super::super::named::DIMENSIONS;
use crate::target::syntax::{Named, Trait};
use crate::target::{Feature, Generation, Prop, Role};

/// No tuple has 13 to 15 registers.
const WIDEST_EXACT: u32 = 12;
const WIDEST: u32 = 16;

pub fn check(built: &Built) -> Result<()> {
    if built.inst.has(Prop::IMAGE_BVH) {
        let is_consistent = built.form.has(Trait::A16) == (built.modifier(Named::A16) != 0);
        return if is_consistent {
            Ok(())
        } else {
            built.modifier_error(Named::A16, "`a16` does not suit this address")
        };
    } else if built.modifier(Named::D16) != 0 && !built.machine.is_from(Generation::Gfx8) {
        return built.modifier_error(Named::D16, built.machine.lacks("d16"));
    }
    check_data(built)?;
    if built.machine.is_from(Generation::Gfx10) { check_address(built) } else { Ok(()) }
}

fn check_data(built: &Built) -> Result<()> {
    let mask = built.modifier(Named::Dmask) & 0xf;
    let is_atomic = built.inst.has(Prop::MAY_LOAD) && built.inst.has(Prop::MAY_STORE);
    if is_atomic && !matches!(mask, 0x1 | 0x3 | 0xf) {
        return built.modifier_error(Named::Dmask, "the `dmask` of an atomic must be 0x1, 0x3 or 0xf");
    } else if built.inst.has(Prop::GATHER4) && mask.count_ones() != 1 {
        return built.modifier_error(Named::Dmask, "the `dmask` of a gather must have exactly one bit");
    }
    let Some(data) = built.phys(Role::Vdata) else { return Ok(()) };
    let components = if built.inst.has(Prop::GATHER4) { 4 } else { mask.count_ones().max(1) };
    let is_packed = built.modifier(Named::D16) != 0 && !built.gpu_has(Feature::UnpackedD16Vmem);
    let dwords =
        if is_packed { components.div_ceil(2) } else { components } + u32::from(built.modifier(Named::Tfe) != 0);
    if data.dwords() == dwords {
        return Ok(());
    }
    built.operand_error(Role::Vdata, format!("by `dmask`, `d16` and `tfe` the data has {dwords} registers"))
}

fn check_address(built: &Built) -> Result<()> {
    let Some((encoding, _)) = built.written(Named::Dim) else {
        return built.modifier_error(Named::Dim, "from gfx10 on an image instruction needs `dim`");
    };
    let (dimension, form) = (&DIMENSIONS[encoding as usize], built.form);
    if built.inst.has(Prop::IMAGE_MSAA) && !dimension.is_multisampled {
        return built.modifier_error(Named::Dim, "this instruction needs a multisampled dimension");
    }
    let is_16_bit = built.modifier(Named::A16) != 0;
    let dwords_for = |count: u32, is_packed: bool| if is_packed { count.div_ceil(2) } else { count };
    let coordinates =
        if form.has(Trait::Coordinates) { dimension.coordinates } else { 0 } + u32::from(form.has(Trait::Lod));
    let packs_gradients = form.has(Trait::G16) || (is_16_bit && !built.gpu_has(Feature::G16));
    let gradients = if form.has(Trait::Gradients) { 2 * dwords_for(dimension.gradients, packs_gradients) } else { 0 };
    let wanted = form.extra_addresses() + gradients + dwords_for(coordinates, is_16_bit);

    let addresses = built.addresses();
    let given: u32 = addresses.clone().map(|reg| reg.dwords()).sum();
    let longest_list = if built.inst.has(Prop::VSAMPLE) { 4 } else { 5 };
    let is_right = match addresses.count() {
        // There once were no tuples of five to seven registers either.
        1 if given == 8 && (5..8).contains(&wanted) => true,
        1 if wanted > WIDEST_EXACT => given == WIDEST,
        1 => given == wanted,
        // From gfx11 on, the last of a full list holds all that is left.
        _ if wanted > longest_list => given == wanted,
        count => count as u32 == wanted,
    };
    if is_right {
        return Ok(());
    }
    built.operand_error(Role::Vaddr0, format!("by `dim` and `a16` the address has {wanted} registers"))
}
