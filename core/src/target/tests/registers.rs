use super::rows;
use crate::target::{Bank, PhysReg, RegClass, RegMask, SubReg, reg_set};

fn reg(name: &str) -> PhysReg {
    PhysReg::named(name).expect(name)
}

#[test]
fn the_rules_for_tuples_give_llvms_registers() {
    let mut tuples = 0;
    for bank in [Bank::Sgpr, Bank::Ttmp, Bank::Agpr, Bank::Vgpr] {
        for (index, dwords) in (0..1030).flat_map(|index| (0..34).map(move |dwords| (index, dwords))) {
            let Some(tuple) = PhysReg::new(bank, index, dwords) else { continue };
            assert_eq!((reg(&tuple.to_string()), tuple.bank(), tuple.index()), (tuple, bank, index));
            let retired = !tuple.is_vector() && dwords == 3 && index % 4 != 0;
            assert_eq!(reg_set::ALL.contains(tuple), !retired, "{tuple}");
            tuples += usize::from(!retired);
        }
    }
    let table = rows(include_str!("../../../tables/numbered_registers.tsv")).next().unwrap();
    let runs = table[1].split(' ').map(|run| run.split(':').collect::<Vec<_>>());
    assert_eq!(tuples, runs.filter(|run| run[1] != "1").map(|run| run[4].parse::<usize>().unwrap()).sum::<usize>());
}

#[test]
fn special_registers_and_halves_are_spelled_as_read() {
    let specials = rows(include_str!("../../../tables/special_registers.tsv")).map(|row| row[0]);
    for name in specials.chain(["vgpr1023_hi16", "sgpr0_lo16", "scratch_wave_offset_reg"]) {
        assert_eq!(reg(name).to_string(), name);
    }
}

#[test]
fn other_names_are_not_registers() {
    let names = "vgpr vgpr01 vgpr1024 vgpr99999999999 vgpr0_ vgpr0_vgpr2 vgpr0_sgpr1 sgpr1_sgpr2 sgpr106 VGPR0 \
                 vgpr0_vgpr1_lo16 agpr255_agpr256 noreg vgpé";
    for name in names.split(' ') {
        assert_eq!(PhysReg::named(name), None, "{name}");
    }
}

#[test]
fn registers_overlap_by_their_units() {
    assert!(reg("vgpr0_vgpr1").overlaps(reg("vgpr1_vgpr2")) && !reg("vgpr0_vgpr1").contains(reg("vgpr1_vgpr2")));
    assert!(reg("vgpr1").contains(reg("vgpr1_hi16")) && !reg("vgpr1_lo16").overlaps(reg("vgpr1_hi16")));
    assert!(!reg("vgpr0").overlaps(reg("agpr0")) && !reg("sgpr105").overlaps(PhysReg::VCC));
    assert!(PhysReg::EXEC.contains(PhysReg::EXEC_HI) && !PhysReg::EXEC_LO.overlaps(PhysReg::EXEC_HI));
    assert_eq!([PhysReg::SCC, PhysReg::M0, PhysReg::VCC, reg("sgpr4_sgpr5_sgpr6")].map(PhysReg::bits), [1, 32, 64, 96]);
    assert!(PhysReg::VCC.is_allocatable() && reg("vgpr7_hi16").is_allocatable() && !PhysReg::SCC.is_allocatable());
}

#[test]
fn sub_register_indices_select_parts() {
    let part = |whole, index| reg(whole).sub(SubReg::named(index).unwrap());
    assert_eq!(part("vgpr4_vgpr5_vgpr6", "sub1_sub2"), Some(reg("vgpr5_vgpr6")));
    assert_eq!(part("vgpr4_vgpr5", "sub1_hi16"), Some(reg("vgpr5_hi16")));
    assert_eq!(part("sgpr4_sgpr5_sgpr6", "sub1_sub2"), None);
    assert_eq!(part("vgpr4_vgpr5", "sub2"), None);
    assert_eq!(part("exec", "sub0"), Some(PhysReg::EXEC_LO));
    assert_eq!(part("vcc", "sub1"), Some(PhysReg::VCC_HI));
    assert_eq!(part("flat_scr", "sub1"), Some(PhysReg::FLAT_SCR_HI));

    let pair = SubReg::named("sub2_sub3").unwrap();
    assert_eq!((pair.offset(), pair.bits(), pair.lanes()), (64, 64, 0xf0));
    assert_eq!((SubReg::from_id(3).map(SubReg::name), SubReg::from_id(0)), (Some("sub0"), None));
}

#[test]
fn classes_know_their_members() {
    let class = |name| RegClass::named(name).expect(name);
    assert!(class("vreg_64_align2").contains(reg("vgpr2_vgpr3")));
    assert!(!class("vreg_64_align2").contains(reg("vgpr1_vgpr2")) && !class("vreg_64").contains(reg("vgpr1")));
    assert!(class("sreg_64").contains(PhysReg::EXEC) && !class("sreg_64_xexec").contains(PhysReg::EXEC));
    assert!(class("sreg_32").is_sgpr() && !class("vgpr_32").has_agprs() && class("av_32").has_agprs());
    assert_eq!((class("vreg_96").bits(), class("vreg_96").lanes()), (96, 0x3f));
    assert_eq!(RegClass::from_id(class("vgpr_32").id()).map(RegClass::llvm_name), Some("VGPR_32"));
    assert_eq!((class("vgpr_lo16").name(), class("vgpr_lo16").id()), ("vgpr_lo16", class("vgpr_16").id()));
}

#[test]
fn calls_preserve_the_callee_saved_registers() {
    for name in ["csr_amdgpu", "csr_amdgpu_highregs"] {
        let mask = RegMask::named(name).unwrap();
        assert_eq!(mask.name(), name);
        assert!(["vgpr40", "vgpr46_vgpr47", "sgpr34_sgpr35"].iter().all(|name| mask.preserves(reg(name))));
        assert!(!["vgpr39", "vgpr47_vgpr48", "sgpr4", "vcc"].iter().any(|name| mask.preserves(reg(name))));
    }
}
