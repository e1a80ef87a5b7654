// LLVM's libraries number the names of operands but do not spell them. Each name is therefore read off one
// instruction whose operand order is known from the ISA. `_` is an operand that another line names.
// opcodes.cpp fails unless these lines give every number exactly one name.
#pragma once

#include "query.h"

#include <set>

namespace llvm::AMDGPU {
uint8_t getOperandIdxName(uint16_t, int16_t);
}

inline const std::pair<const char *, const char *> ROLE_ANCHORS[] = {
    {"S_NOP", "Simm16"},
    {"S_MOV_B32", "Sdst Src0"},
    {"S_LOAD_DWORD_IMM", "_ Sbase Offset Cpol"},
    {"S_STORE_DWORD_IMM", "Sdata"},
    {"V_FMA_F32_e64", "Vdst Src0Modifiers _ Src1Modifiers Src1 Src2Modifiers Src2 Clamp Omod"},
    {"GLOBAL_STORE_DWORD_SADDR", "Vaddr Vdata Saddr"},
    {"BUFFER_ATOMIC_ADD_OFFEN_RTN", "_ VdataIn _ Srsrc Soffset"},
    {"BUFFER_LOAD_DWORD_OFFEN", "_ _ _ _ _ _ Swz"},
    {"DS_WRITE2_B32", "Addr Data0 Data1 Offset0 Offset1 Gds"},
    {"EXP", "Tgt _ _ _ Src3 Vm Compr En"},
    {"IMAGE_SAMPLE_V1_V1", "_ _ _ Ssamp Dmask Unorm _ R128 Tfe Lwe Da D16"},
    {"IMAGE_SAMPLE_V1_V1_gfx12", "_ Vaddr0 Rsrc Samp _ Dim _ _ _ A16"},
    {"V_PK_ADD_F16", "_ _ _ _ _ _ OpSel OpSelHi NegLo NegHi"},
    {"V_OR_B32_dpp", "_ Old _ _ DppCtrl RowMask BankMask BoundCtrl"},
    {"V_OR_B32_sdwa", "_ _ _ _ _ _ DstSel DstUnused Src0Sel Src1Sel"},
    {"IMAGE_BVH64_INTERSECT_RAY_nsa_gfx10",
     "_ _ Vaddr1 Vaddr2 Vaddr3 Vaddr4 Vaddr5 Vaddr6 Vaddr7 Vaddr8 Vaddr9 Vaddr10 Vaddr11"},
    {"SI_CALL", "Dst _ Callee"},
    {"V_SWAP_B16", "_ Vdst1"},
    {"SI_TCRETURN", "_ _ Fpdiff"},
    {"S_FMAAK_F32", "_ _ _ Imm"},
    {"DS_PARAM_LOAD", "_ Attr Attrchan Waitvdst Waitvsrc"},
    {"S_BITSET0_B32", "_ _ SdstIn"},
    {"DS_READ_I8_D16", "_ _ _ _ VdstIn"},
    {"V_INTERP_P2_F16", "_ _ _ _ _ _ _ High"},
    {"V_NOP_dpp_gfx10", "_ _ _ _ Fi"},
    {"V_BITOP3_B16_e64", "_ _ _ _ _ _ _ Bitop3"},
    {"V_NOP_dpp8_gfx10", "Dpp8"},
    {"SI_SPILL_S32_SAVE", "Data"},
    {"V_CVT_F16_BF8_e64", "_ _ _ ByteSel"},
    {"SI_CS_CHAIN_TC_W32", "_ _ _ Exec"},
    {"SI_INDIRECT_DST_V1", "_ Src Idx _ Val"},
    {"DS_BVH_STACK_RTN_B32", "_ _ AddrIn"},
    {"V_INTERP_P2_F32_inreg", "_ _ _ _ _ _ _ _ Waitexp"},
    {"V_MFMA_I32_4X4X4I8_vi", "_ _ _ _ Cbsz Abid Blgp"},
    {"SI_CS_CHAIN_TC_W32_DVGPR", "_ _ _ _ NumVgprs FallbackExec FallbackCallee"},
    {"SI_BLOCK_SPILL_V1024_SAVE", "_ _ _ _ Mask"},
    {"SI_TCRETURN_GFX_WholeWave", "OrigExec"},
    {"V_PERMLANE16_SWAP_B32_e32", "_ Src0Out"},
    {"V_WMMA_LD_SCALE_PAIRED_B32",
     "_ _ MatrixAScale MatrixBScale MatrixAScaleFmt MatrixBScaleFmt MatrixAReuse MatrixBReuse"},
    {"TBUFFER_LOAD_FORMAT_X_IDXEN", "_ _ _ _ _ Format"},
    {"V_CVT_SCALE_PK8_F16_BF8_e64", "_ _ _ ScaleSel"},
    {"IMAGE_BVH8_INTERSECT_RAY_gfx12", "_ RayOriginOut RayDirOut"},
    {"V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11", "VdstX VdstY Src0X Vsrc1X ImmX Src0Y Vsrc1Y"},
    {"FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64", "_ _ _ _ _ _ Round"},
    {"V_DUAL_FMAAK_F32_X_FMAC_F32_e32_gfx11", "_ _ _ _ _ _ _ Src2Y"},
    {"V_DUAL_FMAC_F32_e32_X_FMAAK_F32_gfx11", "_ _ _ _ Src2X"},
    {"V_SWMMAC_F16_16X16X32_F16_w32_twoaddr", "_ _ _ _ _ SrcTiedDef _ IndexKey16bit"},
    {"V_SWMMAC_F16_16X16X32_F16_w64_twoaddr", "_ _ _ _ _ _ _ IndexKey8bit"},
    {"V_SWMMAC_I32_16X16X128_IU8_w32_twoaddr", "_ _ _ _ _ _ _ IndexKey32bit"},
    {"V_WMMA_SCALE_F32_32X16X128_F4_w32_gfx1250", "_ _ _ _ _ ScaleSrc0 ScaleSrc1"},
    {"V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250",
     "_ _ Src0XModifiers _ Vsrc1XModifiers _ Src0YModifiers _ Vsrc1YModifiers"},
    {"V_DUAL_ADD_F32_e32_X_FMA_F32_e64_e96_gfx1250", "_ _ _ _ _ _ _ _ _ _ Vsrc2YModifiers Vsrc2Y"},
    {"V_DUAL_FMA_F32_e64_X_ADD_F32_e32_e96_gfx1250", "_ _ _ _ _ _ Vsrc2XModifiers Vsrc2X"},
    {"V_WMMA_F32_16X16X128_F8F6F4_f4_f4_w32_twoaddr", "_ _ _ _ _ MatrixAFmt MatrixBFmt"},
};

// The name of each number that `getOperandIdxName` gives. An operand without a role is `-`.
inline std::map<unsigned, std::string> role_names(const llvm::MCInstrInfo &instructions) {
  using namespace llvm;
  std::map<StringRef, unsigned> opcodes;
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); opcode++)
    opcodes[instructions.getName(opcode)] = opcode;
  std::map<unsigned, std::string> roles{{AMDGPU::getOperandIdxName(TargetOpcode::PHI, 0), "-"}};
  std::set<StringRef> used;
  for (auto [opcode, names] : ROLE_ANCHORS) {
    require(opcodes.count(opcode), Twine("roles.h: no opcode ") + opcode);
    int index = 0;
    for (StringRef name : split(names, ' ')) {
      unsigned number = AMDGPU::getOperandIdxName(opcodes[opcode], index++);
      require(name == "_" || (roles.try_emplace(number, name).second && used.insert(name).second),
              "roles.h: " + name + " of " + opcode + " is named twice");
    }
  }
  return roles;
}
