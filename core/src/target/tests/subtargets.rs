use super::{rows, subtarget};
use crate::target::{Counter, Feature, Generation, Gpu, Os, PhysReg, Subtarget, Wait, WaitLayout, op};

fn words(numbers: impl IntoIterator<Item = u32>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn subtargets_match_llvms() {
    for row in rows(include_str!("../../../tables/subtarget_samples.tsv")) {
        let os = match row[1] {
            "amdhsa" => Os::Hsa,
            "amdpal" => Os::Pal,
            _ => Os::Unknown,
        };
        let (subtarget, unknown) = Subtarget::new(Gpu::named(row[0]), os, if row[2] == "-" { "" } else { row[2] });
        assert_eq!(unknown, [""; 0]);
        let digit = |at: usize| format!("{:x}", subtarget.features.0[at / 16] >> (at % 16 * 4) & 15);
        let wait = Wait::on(Counter::Load, 13).combine(Wait::on(Counter::Exp, 5)).combine(Wait::on(Counter::Ds, 9));
        let found = [
            (0..row[3].len()).map(digit).collect(),
            subtarget.hardware_mode().to_string(),
            words(Counter::WAITCNT.map(|counter| counter.max(&subtarget))),
            WaitLayout::of(op::S_WAITCNT, &subtarget).unwrap().encode(wait, &subtarget).to_string(),
            words([0, 25, 65, 97, 129, 256].map(|vgprs| subtarget.waves_with_vgprs(vgprs))),
            u8::from(subtarget.is_wave32()).to_string(),
        ];
        assert_eq!(found, row[3..], "{:?}", &row[..3]);
    }
}

#[test]
fn the_default_gpu_depends_on_the_os() {
    let generation = |os| Subtarget::new(None, os, "").0.generation();
    assert_eq!([Os::Unknown, Os::Hsa].map(generation), [Generation::Gfx6, Generation::Gfx7]);
    assert_eq!(subtarget("fiji", "").isa(), subtarget("gfx803", "").isa());
    assert_eq!(subtarget("gfx1250", "").generation(), Generation::Gfx12);
    assert_eq!(subtarget("gfx1030", "").exec(), PhysReg::EXEC_LO);
}

#[test]
fn mattr_is_more_lenient_than_the_attribute() {
    let (strict, unknown) = Subtarget::new(Gpu::named("gfx1010"), Os::Hsa, "+CuMode,,dpp,+nonesuch");
    assert_eq!(unknown, ["+CuMode", "+nonesuch"]);
    assert!(!strict.has(Feature::Cumode) && !strict.has(Feature::Dpp));
    assert_eq!(Subtarget::features_of_mattr("+CuMode,,dpp,-xnack"), "+cumode,+dpp,-xnack");
}

#[test]
fn xnack_is_on_unless_unsupported_or_refused() {
    let cases = [("gfx900", ""), ("gfx900", "+xnack,-xnack"), ("gfx900", "-xnack,+xnack"), ("gfx1030", "+xnack")];
    assert_eq!(cases.map(|(gpu, features)| subtarget(gpu, features).xnack_enabled()), [true, false, true, false]);
}
