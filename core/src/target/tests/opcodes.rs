use super::{rows, subtarget};
use crate::target::{Opcode, OperandType, PhysReg, Prop, Role, op};

fn opcode(name: &str) -> Opcode {
    Opcode::named(name).expect(name)
}

#[test]
fn every_opcode_is_found_and_spelled() {
    let mut count = 0;
    for row in rows(include_str!("../../../tables/opcodes.tsv")) {
        assert_eq!(opcode(row[0]).to_string(), row[0]);
        count += 1;
    }
    assert_eq!(Opcode::UNKNOWN.index(), count);
    assert_eq!(opcode("S_WAITCNT_soft"), op::S_WAITCNT_soft);
}

#[test]
fn other_names_are_not_opcodes() {
    for name in ["", "_", "UNKNOWN", "V_MOV_B32", "V_MOV_B32_", "S_NOP_e32", "s_nop", "S_NOP_é", "é_e32"] {
        assert_eq!(Opcode::named(name), None, "{name}");
    }
    assert_eq!(Opcode::UNKNOWN.props(), Prop::VARIADIC | Prop::SIDE_EFFECTS | Prop::MAY_LOAD | Prop::MAY_STORE);
    assert_eq!(Opcode::UNKNOWN.operands().len(), 0);
}

/// The generator has the positions of these flags from headers that LLVM does not install, so a newer LLVM could move
/// one unnoticed. Each line gives an opcode that has the flag, and a near one that lacks it.
#[test]
fn target_flags_mean_what_they_are_called() {
    let witnesses = "
        SALU S_MOV_B32 V_MOV_B32_e32
        VALU V_MOV_B32_e32 S_MOV_B32
        SOP1 S_MOV_B32 S_OR_B32
        SOP2 S_OR_B32 S_MOV_B32
        SOPC S_CMP_EQ_U32 S_CMPK_EQ_U32
        SOPK S_CMPK_EQ_U32 S_CMP_EQ_U32
        SOPP S_NOP S_MOV_B32
        VOP1 V_MOV_B32_e32 V_MOV_B32_e64
        VOP2 V_ADD_F32_e32 V_ADD_F32_e64
        VOPC V_CMP_EQ_U32_e32 V_ADD_F32_e32
        VOP3 V_ADD_F32_e64 V_ADD_F32_e32
        VOP3P V_PK_ADD_F16 V_ADD_F16_e64
        VOPD V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 V_MOV_B32_e32
        VINTRP V_INTERP_P1_F32 V_INTERP_P10_F32_inreg
        VINTERP V_INTERP_P10_F32_inreg V_INTERP_P1_F32
        SDWA V_MOV_B32_sdwa V_MOV_B32_dpp
        DPP V_MOV_B32_dpp V_MOV_B32_sdwa
        TRANS V_RCP_F32_e32 V_MOV_B32_e32
        MUBUF BUFFER_LOAD_DWORD_OFFEN TBUFFER_LOAD_FORMAT_X_OFFEN
        MTBUF TBUFFER_LOAD_FORMAT_X_OFFEN BUFFER_LOAD_DWORD_OFFEN
        SMRD S_LOAD_DWORD_IMM S_MOV_B32
        MIMG IMAGE_LOAD_V1_V1 IMAGE_LOAD_V1_V1_gfx12
        VIMAGE IMAGE_LOAD_V1_V1_gfx12 IMAGE_SAMPLE_V1_V1_gfx12
        VSAMPLE IMAGE_SAMPLE_V1_V1_gfx12 IMAGE_LOAD_V1_V1_gfx12
        EXP EXP_DONE DS_WRITE_B32
        FLAT GLOBAL_LOAD_DWORD BUFFER_LOAD_DWORD_OFFEN
        FLAT_GLOBAL GLOBAL_LOAD_DWORD FLAT_LOAD_DWORD
        FLAT_SCRATCH SCRATCH_LOAD_DWORD FLAT_LOAD_DWORD
        DS DS_READ_B32 LDS_PARAM_LOAD
        GWS DS_GWS_INIT DS_READ_B32
        LDSDIR LDS_PARAM_LOAD DS_READ_B32
        SPILL SI_SPILL_V32_SAVE SCRATCH_STORE_DWORD
        VM_CNT GLOBAL_LOAD_DWORD DS_READ_B32
        EXP_CNT EXP_DONE S_LOAD_DWORD_IMM
        LGKM_CNT S_LOAD_DWORD_IMM GLOBAL_LOAD_DWORD
        ASYNC_CNT GLOBAL_LOAD_ASYNC_TO_LDS_B32 GLOBAL_LOAD_LDS_DWORD
        TENSOR_CNT TENSOR_LOAD_TO_LDS GLOBAL_LOAD_ASYNC_TO_LDS_B32
        MAYBE_ATOMIC FLAT_LOAD_DWORD S_LOAD_DWORD_IMM
        ATOMIC_RET FLAT_ATOMIC_ADD_RTN FLAT_ATOMIC_ADD
        ATOMIC_NO_RET FLAT_ATOMIC_ADD FLAT_ATOMIC_ADD_RTN
        FP_ATOMIC GLOBAL_ATOMIC_ADD_F32 GLOBAL_ATOMIC_ADD
        SCALAR_STORE S_STORE_DWORD_IMM S_LOAD_DWORD_IMM
        ASYNC_STORE GLOBAL_STORE_ASYNC_FROM_LDS_B32 GLOBAL_LOAD_ASYNC_TO_LDS_B32
        TENSOR_STORE TENSOR_STORE_FROM_LDS TENSOR_LOAD_TO_LDS
        D16 BUFFER_LOAD_FORMAT_D16_X_OFFEN BUFFER_LOAD_FORMAT_X_OFFEN
        BUFFER_INV BUFFER_GL0_INV BUFFER_LOAD_DWORD_OFFEN
        SMEM_BUFFER S_BUFFER_LOAD_DWORD_IMM S_LOAD_DWORD_IMM
        GATHER4 IMAGE_GATHER4_V4_V2 IMAGE_SAMPLE_V4_V2
        IMAGE_STORE IMAGE_STORE_V1_V1 IMAGE_LOAD_V1_V1
        IMAGE_ATOMIC IMAGE_ATOMIC_ADD_V1_V1_gfx10 IMAGE_STORE_V1_V1
        IMAGE_SAMPLER IMAGE_SAMPLE_V1_V1 IMAGE_LOAD_V1_V1
        IMAGE_MSAA IMAGE_MSAA_LOAD_V4_V2_gfx12 IMAGE_LOAD_V4_V2_gfx12
        IMAGE_BVH IMAGE_BVH_INTERSECT_RAY_gfx12 IMAGE_MSAA_LOAD_V4_V2_gfx12
        IMAGE_NO_RETURN IMAGE_STORE_V1_V1 IMAGE_LOAD_V1_V1
        IMAGE_POINT_SAMPLE_ACCEL IMAGE_SAMPLE_V1_V1 IMAGE_GATHER4_V4_V2
        PACKED V_PK_ADD_F16 V_ADD_F16_e64
        TRUE16 V_ADD_F16_t16_e32 V_ADD_F16_e32
        MAI V_MFMA_F32_4X4X1F32_e64 V_FMA_F32_e64
        DGEMM V_MFMA_F64_4X4X4F64_e64 V_MFMA_F32_4X4X1F32_e64
        DOT V_DOT4_I32_I8 V_PK_ADD_F16
        WMMA V_WMMA_F16_16X16X16_F16_twoaddr_w32 V_SWMMAC_F16_16X16X32_F16_w32_twoaddr
        SWMMAC V_SWMMAC_F16_16X16X32_F16_w32_twoaddr V_WMMA_F16_16X16X16_F16_twoaddr_w32
        WQM IMAGE_SAMPLE_V1_V1 IMAGE_LOAD_V1_V1
        DISABLE_WQM EXP_DONE IMAGE_SAMPLE_V1_V1
        NEVER_UNIFORM SI_IF S_BRANCH
        FPDP_ROUNDING V_ADD_F64_e64 V_ADD_F32_e64
        HAS_CMPX_FORM V_CMP_LT_F32_e64 V_CMP_CLASS_F32_e64
        TIED_SOURCE_NOT_READ DS_READ_U8_D16 DS_READ_U8";
    for line in witnesses.trim().lines() {
        let [prop, with, without] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{line}") };
        let prop = Prop::from_name(prop).expect(prop);
        assert!(opcode(with).has(prop) && !opcode(without).has(prop), "{line}");
    }
}

/// None of these opcodes is an anchor from which the generator names roles.
#[test]
fn roles_are_where_mir_has_them() {
    use Role::*;
    let expected: [(&str, &[Role]); 10] = [
        ("GLOBAL_LOAD_DWORD_SADDR", &[Vdst, Saddr, Vaddr, Offset, Cpol]),
        ("FLAT_STORE_DWORD", &[Vaddr, Vdata, Offset, Cpol]),
        ("BUFFER_STORE_DWORD_OFFSET", &[Vdata, Srsrc, Soffset, Offset, Cpol, Swz]),
        ("DS_READ2_B64", &[Vdst, Addr, Offset0, Offset1, Gds]),
        ("DS_CMPST_RTN_B32", &[Vdst, Addr, Data0, Data1, Offset, Gds]),
        ("S_BUFFER_LOAD_DWORD_SGPR_IMM", &[Sdst, Sbase, Soffset, Offset, Cpol]),
        ("S_WAITCNT_VSCNT", &[Sdst, Simm16]),
        ("EXP_DONE", &[Tgt, Src0, Src1, Src2, Src3, Vm, Compr, En]),
        ("V_ADD_F32_e64", &[Vdst, Src0Modifiers, Src0, Src1Modifiers, Src1, Clamp, Omod]),
        ("IMAGE_LOAD_V4_V2_gfx12", &[Vdata, Vaddr0, Vaddr1, Rsrc, Dmask, Dim, Cpol, R128, A16, Tfe, D16]),
    ];
    for (name, roles) in expected {
        let found: Vec<_> = opcode(name).operands().iter().filter_map(|operand| operand.role).collect();
        assert_eq!(found, roles, "{name}");
    }
    assert_eq!(op::GLOBAL_LOAD_DWORD.operand_index(Cpol), Some(3));
    assert_eq!(op::GLOBAL_LOAD_DWORD.operand_index(Saddr), None);
}

#[test]
fn operands_have_types_and_constraints() {
    use OperandType::*;
    let kinds = |opcode: Opcode| opcode.operands().iter().map(|operand| operand.kind).collect::<Vec<_>>();
    assert_eq!(kinds(op::V_FMAAK_F32), [Register, Source, Register, Immediate]);
    assert_eq!(kinds(op::V_PK_ADD_F32)[..3], [Register, Modifiers, Source]);
    assert_eq!(kinds(op::V_MOV_B32_sdwa)[..3], [Register, Modifiers, InlineSource]);
    assert_eq!(kinds(op::V_CMP_EQ_U32_sdwa)[0], Register);
    assert_eq!(kinds(op::S_BRANCH), [Label]);

    let operand = |opcode: Opcode, index| opcode.operands().get(index).unwrap();
    assert_eq!(operand(op::V_MAC_F32_e32, 3).tied_to, Some(0));
    assert!(operand(op::S_LOAD_DWORDX2_IMM_ec, 0).early_clobber && !operand(op::S_LOAD_DWORDX2_IMM, 0).early_clobber);
    assert_eq!([0, 1, 2].map(|index| operand(op::G_SHL, index).generic_type), [Some(0), Some(0), Some(1)]);
    assert_eq!((op::V_ADD_CO_U32_e64.num_defs(), op::FLAT_STORE_DWORD.num_defs()), (2, 0));
    assert_eq!(op::V_ADDC_U32_e32.implicit_defs(), [PhysReg::VCC]);
    assert_eq!(op::V_ADDC_U32_e32.implicit_uses(), [PhysReg::VCC, PhysReg::EXEC]);
}

#[test]
fn classes_follow_the_subtarget() {
    let result = |opcode: Opcode, gpu, features| {
        opcode.operands().get(0).unwrap().class(&subtarget(gpu, features)).unwrap().name()
    };
    assert_eq!(result(op::GLOBAL_LOAD_DWORDX2, "gfx900", ""), "vreg_64");
    assert_eq!(result(op::GLOBAL_LOAD_DWORDX2, "gfx90a", ""), "av_64_align2");
    assert_eq!(result(op::GLOBAL_LOAD_DWORDX2, "gfx1250", ""), "vreg_64_align2");
    assert!(result(op::V_CMP_EQ_U32_e64, "gfx1010", "").starts_with("sreg_32"));
    assert!(result(op::V_CMP_EQ_U32_e64, "gfx1010", "+wavefrontsize64").starts_with("sreg_64"));
}
