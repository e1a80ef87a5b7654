// The operands with which the assembler is probed. The names are those of `Kind` and `Named` in core/src/target/syntax.
#pragma once

// Numbered registers: each kind is tried at every width, from the first register given here.
struct RegisterSample {
  const char *kind, *prefix;
  unsigned first;
  const char *suffix = "";
};

inline const RegisterSample REGISTER_SAMPLES[] = {
    {"Vgpr", "v", 0},  {"OddVgpr", "v", 1}, {"HighVgpr", "v", 128}, {"Half", "v", 0, ".l"}, {"HighHalf", "v", 128, ".l"},
    {"Agpr", "a", 0},  {"OddAgpr", "a", 1}, {"Sgpr", "s", 0},       {"Ttmp", "ttmp", 0},
};

inline const unsigned WIDTHS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32};

struct ValueSample {
  const char *kind, *text;
};

inline const ValueSample VALUE_SAMPLES[] = {
    {"Small", "1"},
    {"Small", "2"},
    {"Byte", "100"},
    {"Unsigned16", "0x1234"},
    {"Unsigned32", "0x12345678"},
    {"Unsigned32", "0x1234567"},
    {"SmallNegative", "-1"},
    {"Negative16", "-100"},
    {"Negative32", "-0x123456"},
    {"SmallNegative16", "0xffff"},
    {"SmallNegative32", "0xffffffff"},
    {"InlineF16Bits", "0x3c00"},
    {"InlineBf16Bits", "0x3f80"},
    {"InlineF32Bits", "0x3f800000"},
    {"InlineF64Bits", "0x3ff0000000000000"},
    {"Wide", "0x123456789"},
    {"InlineReal", "1.0"},
    {"InlineAsF32", "1.00000001"},
    {"Inv2Pi", "0.15915494"},
    {"InlineAsF16", "1.0001"},
    {"RealF16", "1.5"},
    {"RealF32", "1.0e10"},
    {"RealF64", "1.0e300"},
    {"Symbol", "symbol"},
    {"Vcc", "vcc"},
    {"VccLo", "vcc_lo"},
    {"VccHi", "vcc_hi"},
    {"Exec", "exec"},
    {"ExecLo", "exec_lo"},
    {"ExecHi", "exec_hi"},
    {"M0", "m0"},
    {"Null", "null"},
    {"FlatScratch", "flat_scratch"},
    {"FlatScratchHalf", "flat_scratch_lo"},
    {"XnackMask", "xnack_mask"},
    {"XnackMaskHalf", "xnack_mask_lo"},
    {"TrapAddress", "tba"},
    {"TrapAddressHalf", "tba_lo"},
    {"Scc", "src_scc"},
    {"IsZero", "src_vccz"},
    {"Aperture", "src_shared_base"},
    {"ExitingWave", "src_pops_exiting_wave_id"},
    {"LdsDirect", "src_lds_direct"},
    {"ScratchBaseLo", "src_flat_scratch_base_lo"},
    {"ScratchBaseHi", "src_flat_scratch_base_hi"},
};

// An operand with a syntax of its own. It is the last of `statement` on `gpu` (a name, then any features), or `from_end` before the last, and fills the
// first of `roles` that the opcode has. A class is named by the first of these that it takes.
struct NamedSample {
  const char *name, *roles, *gpu, *statement;
  unsigned from_end = 0;
};

#define BUFFER "buffer_load_dword v0, v0, s[0:3], s0 "
#define IMAGE "image_sample v0, v0, s[0:7], s[0:3] "
#define EXPORT "exp mrt0 v0, v0, v0, v0 "
#define PACKED "v_pk_add_f16 v0, v0, v0 "
#define ADD "v_add_f32 v0, v0, v0 "
#define MFMA "v_mfma_f32_4x4x1f32 a[0:3], v0, v0, a[0:3] "
#define SCALE "v_wmma_ld_scale_paired_b32 v0, v0 "
#define WMMA "v_wmma_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[8:23], v[0:7] "

inline const NamedSample NAMED_SAMPLES[] = {
    {"Off", "", "gfx900", "buffer_load_dword v0, off"},
    {"Off", "", "gfx900", "exp mrt0 off"},
    {"FlatOffset", "Offset", "gfx900", "flat_load_dword v0, v[0:1] inst_offset:1"},
    {"Offset", "Offset", "gfx900", BUFFER "offset:1"},
    {"ScalarOffset", "Offset", "gfx900", "s_load_dword s0, s[0:1], s0 offset:1"},
    {"Swizzle", "Offset", "gfx900", "ds_swizzle_b32 v0, v0 offset:1"},
    {"Offset0", "Offset0", "gfx900", "ds_write2_b32 v0, v0, v0 offset0:1"},
    {"Offset1", "Offset1", "gfx900", "ds_write2_b32 v0, v0, v0 offset1:1"},
    {"Gds", "Gds", "gfx900", "ds_read_b32 v0, v0 gds"},
    {"Offen", "", "gfx900", BUFFER "offen"},
    {"Idxen", "", "gfx900", BUFFER "idxen"},
    {"Addr64", "", "gfx700", BUFFER "addr64"},
    {"Lds", "", "gfx900", "buffer_load_dword v0, s[0:3], s0 lds"},
    {"Tfe", "Tfe", "gfx900", IMAGE "tfe"},
    {"ReturnPolicy", "Cpol", "gfx900", BUFFER "glc"},
    {"NoReturnPolicy", "Cpol", "gfx900", BUFFER "slc"},
    {"Format", "Format", "gfx900", "tbuffer_load_format_x v0, off, s[0:3], dfmt:1, s0", 1},
    {"Dmask", "Dmask", "gfx900", IMAGE "dmask:1"},
    {"Dim", "Dim", "gfx1030", IMAGE "dim:1D"},
    {"Unorm", "Unorm", "gfx900", IMAGE "unorm"},
    {"Da", "Da", "gfx900", IMAGE "da"},
    {"R128", "R128", "gfx1030", IMAGE "r128"},
    {"A16", "A16", "gfx1030", IMAGE "a16"},
    {"Lwe", "Lwe", "gfx900", IMAGE "lwe"},
    {"D16", "D16", "gfx900", IMAGE "d16"},
    {"Target", "Tgt", "gfx900", "exp mrt0"},
    {"Done", "", "gfx900", EXPORT "done"},
    {"RowEn", "", "gfx1100", EXPORT "row_en"},
    {"Compr", "Compr", "gfx900", EXPORT "compr"},
    {"Vm", "Vm", "gfx900", EXPORT "vm"},
    {"Clamp", "Clamp", "gfx900", ADD "clamp"},
    {"Omod", "Omod", "gfx900", ADD "mul:2"},
    {"OpSel", "OpSel", "gfx900", PACKED "op_sel:[0,0]"},
    {"OpSelHi", "OpSelHi", "gfx900", PACKED "op_sel_hi:[0,0]"},
    {"NegLo", "NegLo", "gfx900", PACKED "neg_lo:[0,0]"},
    {"NegHi", "NegHi", "gfx900", PACKED "neg_hi:[0,0]"},
    {"ByteSel", "ByteSel", "gfx1200", "v_cvt_f32_fp8 v0, v0 byte_sel:1"},
    {"ScaleSel", "ScaleSel", "gfx1250", "v_cvt_scale_pk8_f16_fp8 v[0:3], v[0:1], v0 scale_sel:1"},
    {"Bitop3", "Bitop3", "gfx950", "v_bitop3_b32 v0, v0, v0, v0 bitop3:1"},
    {"DppCtrl", "DppCtrl", "gfx900", ADD "row_mirror"},
    {"Dpp8", "Dpp8", "gfx1030", ADD "dpp8:[0,0,0,0,0,0,0,0]"},
    {"RowMask", "RowMask", "gfx900", ADD "row_mirror row_mask:1"},
    {"BankMask", "BankMask", "gfx900", ADD "row_mirror bank_mask:1"},
    {"BoundCtrl", "BoundCtrl", "gfx900", ADD "row_mirror bound_ctrl:1"},
    {"Fi", "Fi", "gfx1030", ADD "row_mirror fi:1"},
    {"DstSel", "DstSel", "gfx900", ADD "dst_sel:DWORD"},
    {"DstUnused", "DstUnused", "gfx900", ADD "dst_unused:UNUSED_PAD"},
    {"Src0Sel", "Src0Sel", "gfx900", ADD "src0_sel:DWORD"},
    {"Src1Sel", "Src1Sel", "gfx900", ADD "src1_sel:DWORD"},
    {"Cbsz", "Cbsz", "gfx908", MFMA "cbsz:1"},
    {"Abid", "Abid", "gfx908", MFMA "abid:1"},
    {"Blgp", "Blgp", "gfx908", MFMA "blgp:1"},
    {"IndexKey8", "IndexKey8bit", "gfx1200 +wavefrontsize64", "v_swmmac_f32_16x16x32_f16 v0, v0, v0, v0 index_key:1"},
    {"IndexKey16", "IndexKey16bit", "gfx1200", "v_swmmac_f32_16x16x32_f16 v[0:7], v[0:3], v[0:7], v0 index_key:1"},
    {"IndexKey32", "IndexKey32bit", "gfx1250", "v_swmmac_i32_16x16x128_iu8 v[0:7], v[0:7], v[0:15], v[0:1] index_key:1"},
    {"MatrixAFmt", "MatrixAFmt", "gfx1250", WMMA "matrix_a_fmt:1"},
    {"MatrixBFmt", "MatrixBFmt", "gfx1250", WMMA "matrix_b_fmt:1"},
    {"MatrixAScale", "MatrixAScale", "gfx1250", SCALE "matrix_a_scale:1"},
    {"MatrixBScale", "MatrixBScale", "gfx1250", SCALE "matrix_b_scale:1"},
    {"MatrixAScaleFmt", "MatrixAScaleFmt", "gfx1250", SCALE "matrix_a_scale_fmt:1"},
    {"MatrixBScaleFmt", "MatrixBScaleFmt", "gfx1250", SCALE "matrix_b_scale_fmt:1"},
    {"MatrixAReuse", "MatrixAReuse", "gfx1250", SCALE "matrix_a_reuse"},
    {"MatrixBReuse", "MatrixBReuse", "gfx1250", SCALE "matrix_b_reuse"},
    {"Parameter", "Src0", "gfx900", "v_interp_mov_f32 v0, p0"},
    {"Attribute", "Attr", "gfx900", "v_interp_mov_f32 v0, p0, attr0.x", 1},
    {"Channel", "Attrchan", "gfx900", "v_interp_mov_f32 v0, p0, attr0.x"},
    {"High", "High", "gfx900", "v_interp_p1ll_f16 v0, v0, attr0.x high"},
    {"WaitExp", "Waitexp", "gfx1100", "v_interp_p2_f32 v0, v0, v0, v0 wait_exp:1"},
    {"WaitVdst", "Waitvdst", "gfx1100", "lds_direct_load v0 wait_vdst:1"},
    {"WaitVaVdst", "Waitvdst", "gfx1200", "ds_direct_load v0 wait_va_vdst:1"},
    {"WaitVmVsrc", "Waitvsrc", "gfx1200", "ds_direct_load v0 wait_vm_vsrc:1"},
    {"Hwreg", "Simm16", "gfx900", "s_getreg_b32 s0, hwreg(1)"},
    {"Message", "Simm16 Src0", "gfx900", "s_sendmsg 1"},
    {"IndexMode", "Simm16 Src1", "gfx900", "s_set_gpr_idx_mode 1"},
    {"ExitCode", "Simm16", "gfx900", "s_endpgm 1"},
};

// Operands that match as plain numbers, and show their syntax only when printed.
inline const std::pair<const char *, const char *> PRINTED_SAMPLES[] = {
    {"Counters", " vmcnt("}, {"Dependencies", " depctr_"}, {"Delay", " instid0("}};

// Names that may be aliases, and that neither a mnemonic nor an opcode's name gives away.
inline const char *const ALIAS_SAMPLES[] = {
    "bvh8_intersect_ray", "ds_load_tr_b128",  "ds_load_tr_b64",  "ds_subrev_rtn_u32",        "ds_subrev_rtn_u64",
    "ds_subrev_u32",      "ds_subrev_u64",    "v_add3_nc_u32",   "image_atomic_max_num_flt", "image_atomic_min_num_flt",
    "v_cmp_tru_i32",      "v_cmp_tru_i64",    "v_cmp_tru_u32",   "v_cmp_tru_u64",            "v_cmpx_tru_i32",
    "v_cmpx_tru_i64",     "v_cmpx_tru_u32",   "v_cmpx_tru_u64",  "v_interp_p2_new_f32",      "v_xor_add_u32",
};
