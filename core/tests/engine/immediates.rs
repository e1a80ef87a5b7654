//! What is said of `S_DELAY_ALU` and `S_SET_VGPR_MSB`.

use crate::reasons::{assert_says, explore_on};

#[test]
fn a_delay_names_the_result_that_it_waits_for() {
    let text = include_str!("../files/delay_alu/delays.mir");
    for (function, row, expected) in [
        ("shared", "skip_NEXT", "is the second last plain VALU instruction"),
        ("shared", "V_XOR_B32_e32 2,", "near enough to take the second place"),
        ("kinds", "id1_VALU_DEP_1", "no room for a third dependence"),
        ("kinds", "id1_SALU_CYCLE_1", "which is older, and so is ready first"),
        ("round_a_loop", "$vgpr3 = V_XOR", "no delay inside a bundle"),
    ] {
        assert_says(&explore_on("gfx1100", text, function, "amdgpu-insert-delay-alu").0, row, expected);
    }
}

#[test]
fn a_setting_of_the_high_bits_names_its_user() {
    let text = include_str!("../files/vgpr_encoding/settings.mir");
    for (function, row, expected) in [
        ("fields", "S_SET_VGPR_MSB 78,", "$vgpr600 as src0, $vgpr900 as src1 and $vgpr301 as dst"),
        ("fields", "S_SET_VGPR_MSB 1024,", "the next block expects 0"),
        ("fields", "V_FMAMK", "$vgpr600 as src2"),
        ("clauses", "S_SET_VGPR_MSB 64,", "a clause cannot start with it"),
        ("clauses", "S_CLAUSE 257", "no group may start with a setting"),
        ("setreg", "6145", "bits 12 to 19"),
        ("setreg", "S_SET_VGPR_MSB 78,", "restores the high bits"),
        ("barriers", "S_SET_VGPR_MSB 16384,", "now gets the wrong VGPRs"),
    ] {
        assert_says(&explore_on("gfx1250", text, function, "amdgpu-lower-vgpr-encoding").0, row, expected);
    }
}
