; From core/tests/loops/gemm.hip by clang 22 with -O3 -g, less its DWARF sections.
	.file	0 "." "gemm.hip" md5 0x6c52e9f9cae1d95347b570fb4832502e
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.amdhsa_code_object_version 6
	.text
	.protected	gemm                    ; -- Begin function gemm
	.globl	gemm
	.p2align	8
	.type	gemm,@function
gemm:                                   ; @gemm
.Lfunc_begin0:
	.cfi_sections .debug_frame
	.cfi_startproc
; %bb.0:
	.loc	0 15 21 prologue_end            ; gemm.hip:15:21
	s_load_dwordx2 s[14:15], s[0:1], 0x20
	;DEBUG_VALUE: gemm:a <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:b <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:scales <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:steps <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
.Ltmp0:
	;DEBUG_VALUE: gemm:thread <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr0
	;DEBUG_VALUE: gemm:lane <- [DW_OP_constu 63, DW_OP_and, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:wave <- [DW_OP_constu 6, DW_OP_shr, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:row <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:column <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	s_load_dwordx8 s[4:11], s[0:1], 0x0
	.loc	0 17 20                         ; gemm.hip:17:20
	s_waitcnt lgkmcnt(0)
	s_mul_i32 s0, s3, s14
	.loc	0 17 26 is_stmt 0               ; gemm.hip:17:26
	v_lshl_or_b32 v4, s0, 8, v0
	.loc	0 17 5                          ; gemm.hip:17:5
	v_mov_b32_e32 v5, 0
	.loc	0 18 23 is_stmt 1               ; gemm.hip:18:23
	s_mul_i32 s0, s2, s14
	.loc	0 17 5                          ; gemm.hip:17:5
	v_lshl_add_u64 v[2:3], v[4:5], 4, s[4:5]
.Ltmp1:
	;DEBUG_VALUE: gemm:a <- undef
	.loc	0 18 29                         ; gemm.hip:18:29
	v_lshl_or_b32 v4, s0, 8, v0
	.loc	0 18 5 is_stmt 0                ; gemm.hip:18:5
	v_lshl_add_u64 v[4:5], v[4:5], 4, s[6:7]
.Ltmp2:
	;DEBUG_VALUE: gemm:b <- undef
	.loc	0 19 22 is_stmt 1               ; gemm.hip:19:22
	global_load_dwordx4 v[6:9], v[2:3], off
	.loc	0 20 22                         ; gemm.hip:20:22
	global_load_dwordx4 v[10:13], v[4:5], off
	s_mov_b32 s12, s3
	.loc	0 22 17                         ; gemm.hip:22:17
	s_mov_b32 s13, 0
	s_lshl_b64 s[0:1], s[12:13], 2
	s_add_u32 s0, s8, s0
	.loc	0 19 3                          ; gemm.hip:19:3
	v_lshlrev_b32_e32 v1, 4, v0
	.loc	0 22 17                         ; gemm.hip:22:17
	s_addc_u32 s1, s9, s1
.Ltmp3:
	.loc	0 28 27                         ; gemm.hip:28:27
	s_cmp_lt_i32 s14, 1
.Ltmp4:
	;DEBUG_VALUE: gemm:c <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:columns <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	.loc	0 19 20                         ; gemm.hip:19:20
	s_waitcnt vmcnt(1)
	ds_write_b128 v1, v[6:9]
	.loc	0 20 20                         ; gemm.hip:20:20
	s_waitcnt vmcnt(0)
	ds_write_b128 v1, v[10:13] offset:8192
	.loc	0 21 3                          ; gemm.hip:21:3
	s_waitcnt lgkmcnt(0)
	s_barrier
	.loc	0 22 17                         ; gemm.hip:22:17
	s_load_dword s0, s[0:1], 0x0
.Ltmp5:
	;DEBUG_VALUE: gemm:scale <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: step <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 1
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	.loc	0 28 3                          ; gemm.hip:28:3
	s_cbranch_scc1 .LBB0_3
.Ltmp6:
; %bb.1:
	;DEBUG_VALUE: step <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 1
	;DEBUG_VALUE: gemm:wave <- [DW_OP_constu 6, DW_OP_shr, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:lane <- [DW_OP_constu 63, DW_OP_and, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:thread <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr0
	.loc	0 15 69                         ; gemm.hip:15:69
	v_and_b32_e32 v6, 63, v0
.Ltmp7:
	;DEBUG_VALUE: gemm:lane <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr6
	.loc	0 28 3                          ; gemm.hip:28:3
	v_lshlrev_b32_e32 v6, 3, v6
.Ltmp8:
	.loc	0 0 3 is_stmt 0                 ; gemm.hip:0:3
	s_movk_i32 s1, 0x800
	.loc	0 28 3                          ; gemm.hip:28:3
	v_lshlrev_b32_e32 v7, 5, v0
	v_and_or_b32 v10, v1, s1, v6
	v_and_b32_e32 v7, 0x800, v7
	s_movk_i32 s1, 0x2000
	s_mov_b64 s[4:5], 0x1000
	v_or3_b32 v11, v7, v6, s1
	v_lshl_add_u64 v[6:7], v[2:3], 0, s[4:5]
	v_lshl_add_u64 v[8:9], v[4:5], 0, s[4:5]
.Ltmp9:
	.loc	0 29 25 is_stmt 1               ; gemm.hip:29:25
	v_mov_b32_e32 v2, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v5, 0
.Ltmp10:
.LBB0_2:                                ; =>This Inner Loop Header: Depth=1
	;DEBUG_VALUE: gemm:wave <- [DW_OP_constu 6, DW_OP_shr, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:thread <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr0
	.loc	0 29 25                         ; gemm.hip:29:25
	s_add_i32 s13, s13, 1
.Ltmp11:
	;DEBUG_VALUE: step <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr2_vgpr3_vgpr4_vgpr5
	.loc	0 33 41                         ; gemm.hip:33:41
	s_and_b32 s1, s13, 1
	s_xor_b32 s3, s1, 1
	.loc	0 33 63 is_stmt 0               ; gemm.hip:33:63
	s_lshl_b32 s3, s3, 12
	v_or_b32_e32 v20, s3, v10
.Ltmp12:
	;DEBUG_VALUE: x <- undef
	.loc	0 34 63 is_stmt 1               ; gemm.hip:34:63
	v_add_u32_e32 v24, s3, v11
.Ltmp13:
	;DEBUG_VALUE: y <- undef
	;DEBUG_VALUE: k <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 0
	.loc	0 37 51                         ; gemm.hip:37:51
	ds_read2st64_b64 v[12:15], v20 offset1:1
	.loc	0 37 57 is_stmt 0               ; gemm.hip:37:57
	ds_read2st64_b64 v[16:19], v24 offset1:1
	.loc	0 37 51                         ; gemm.hip:37:51
	ds_read2st64_b64 v[20:23], v20 offset0:2 offset1:3
	.loc	0 37 57                         ; gemm.hip:37:57
	ds_read2st64_b64 v[24:27], v24 offset0:2 offset1:3
.Ltmp14:
	.loc	0 29 19 is_stmt 1               ; gemm.hip:29:19
	global_load_dwordx4 v[28:31], v[6:7], off
.Ltmp15:
	;DEBUG_VALUE: nextA <- undef
	.loc	0 37 13                         ; gemm.hip:37:13
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_16x16x16_f16 v[2:5], v[12:13], v[16:17], v[2:5]
.Ltmp16:
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr2_vgpr3_vgpr4_vgpr5
	;DEBUG_VALUE: k <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 64
	.loc	0 28 27                         ; gemm.hip:28:27
	v_lshl_add_u64 v[6:7], v[6:7], 0, s[4:5]
.Ltmp17:
	.loc	0 38 5                          ; gemm.hip:38:5
	v_lshl_or_b32 v12, s1, 12, v1
.Ltmp18:
	.loc	0 28 27                         ; gemm.hip:28:27
	s_cmp_eq_u32 s14, s13
.Ltmp19:
	.loc	0 37 13                         ; gemm.hip:37:13
	v_mfma_f32_16x16x16_f16 v[2:5], v[14:15], v[18:19], v[2:5]
.Ltmp20:
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr2_vgpr3_vgpr4_vgpr5
	;DEBUG_VALUE: k <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 128
	.loc	0 29 42                         ; gemm.hip:29:42
	global_load_dwordx4 v[14:17], v[8:9], off
.Ltmp21:
	;DEBUG_VALUE: nextB <- undef
	.loc	0 28 27                         ; gemm.hip:28:27
	v_lshl_add_u64 v[8:9], v[8:9], 0, s[4:5]
.Ltmp22:
	.loc	0 38 29                         ; gemm.hip:38:29
	s_waitcnt vmcnt(1)
	ds_write_b128 v12, v[28:31]
	.loc	0 39 29                         ; gemm.hip:39:29
	s_waitcnt vmcnt(0)
	ds_write_b128 v12, v[14:17] offset:8192
.Ltmp23:
	.loc	0 37 13                         ; gemm.hip:37:13
	v_mfma_f32_16x16x16_f16 v[2:5], v[20:21], v[24:25], v[2:5]
.Ltmp24:
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr2_vgpr3_vgpr4_vgpr5
	;DEBUG_VALUE: k <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 192
	.loc	0 40 5                          ; gemm.hip:40:5
	s_waitcnt lgkmcnt(0)
.Ltmp25:
	.loc	0 37 13                         ; gemm.hip:37:13
	v_mfma_f32_16x16x16_f16 v[2:5], v[22:23], v[26:27], v[2:5]
.Ltmp26:
	;DEBUG_VALUE: gemm:sum <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr2_vgpr3_vgpr4_vgpr5
	;DEBUG_VALUE: k <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 256
	.loc	0 40 5                          ; gemm.hip:40:5
	s_barrier
.Ltmp27:
	.loc	0 28 3                          ; gemm.hip:28:3
	s_cbranch_scc0 .LBB0_2
	s_branch .LBB0_4
.Ltmp28:
.LBB0_3:
	;DEBUG_VALUE: step <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] 1
	;DEBUG_VALUE: gemm:wave <- [DW_OP_constu 6, DW_OP_shr, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:lane <- [DW_OP_constu 63, DW_OP_and, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:thread <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr0
	.loc	0 0 3 is_stmt 0                 ; gemm.hip:0:3
	v_mov_b32_e32 v5, 0
	v_mov_b32_e32 v4, 0
	v_mov_b32_e32 v3, 0
	v_mov_b32_e32 v2, 0
.Ltmp29:
.LBB0_4:
	;DEBUG_VALUE: gemm:wave <- [DW_OP_constu 6, DW_OP_shr, DW_OP_constu 1, DW_OP_swap, DW_OP_xderef, DW_OP_stack_value] $vgpr0
	;DEBUG_VALUE: gemm:thread <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] $vgpr0
	;DEBUG_VALUE: gemm:c <- [DW_OP_constu 1, DW_OP_swap, DW_OP_xderef] undef
	.loc	0 42 54 is_stmt 1               ; gemm.hip:42:54
	s_waitcnt lgkmcnt(0)
	s_nop 2
	v_pk_mul_f32 v[4:5], s[0:1], v[4:5] op_sel_hi:[0,1]
	v_pk_mul_f32 v[2:3], s[0:1], v[2:3] op_sel_hi:[0,1]
	.loc	0 42 10 is_stmt 0               ; gemm.hip:42:10
	s_mul_i32 s0, s15, s12
	.loc	0 42 20                         ; gemm.hip:42:20
	s_add_i32 s0, s0, s2
	.loc	0 42 36                         ; gemm.hip:42:36
	v_lshl_or_b32 v0, s0, 8, v0
.Ltmp30:
	.loc	0 42 3                          ; gemm.hip:42:3
	v_mov_b32_e32 v1, 0
	v_lshl_add_u64 v[0:1], v[0:1], 4, s[10:11]
	.loc	0 42 46                         ; gemm.hip:42:46
	global_store_dwordx4 v[0:1], v[2:5], off
	.loc	0 43 1 is_stmt 1                ; gemm.hip:43:1
	s_endpgm
.Ltmp31:
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gemm
		.amdhsa_group_segment_fixed_size 16384
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 97
		.amdhsa_next_free_sgpr 96
		.amdhsa_accum_offset 32
		.amdhsa_reserve_vcc 0
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
.Lfunc_end0:
	.size	gemm, .Lfunc_end0-gemm
	.cfi_endproc
                                        ; -- End function
	.set gemm.num_vgpr, 32
	.set gemm.num_agpr, 0
	.set gemm.numbered_sgpr, 16
	.set gemm.num_named_barrier, 0
	.set gemm.private_seg_size, 0
	.set gemm.uses_vcc, 0
	.set gemm.uses_flat_scratch, 0
	.set gemm.has_dyn_sized_stack, 0
	.set gemm.has_recursion, 0
	.set gemm.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Kernel info:
; codeLenInByte = 492
; TotalNumSgprs: 22
; NumVgprs: 32
; NumAgprs: 0
; TotalNumVgprs: 32
; ScratchSize: 0
; MemoryBound: 0
; FloatMode: 240
; IeeeMode: 1
; LDSByteSize: 16384 bytes/workgroup (compile time only)
; SGPRBlocks: 12
; VGPRBlocks: 12
; NumSGPRsForWavesPerEU: 102
; NumVGPRsForWavesPerEU: 97
; AccumOffset: 32
; Occupancy: 4
; WaveLimiterHint : 0
; COMPUTE_PGM_RSRC2:SCRATCH_EN: 0
; COMPUTE_PGM_RSRC2:USER_SGPR: 2
; COMPUTE_PGM_RSRC2:TRAP_HANDLER: 0
; COMPUTE_PGM_RSRC2:TGID_X_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Y_EN: 1
; COMPUTE_PGM_RSRC2:TGID_Z_EN: 0
; COMPUTE_PGM_RSRC2:TIDIG_COMP_CNT: 0
; COMPUTE_PGM_RSRC3_GFX90A:ACCUM_OFFSET: 7
; COMPUTE_PGM_RSRC3_GFX90A:TG_SPLIT: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.type	__hip_cuid_cc740e936f1bfd87,@object ; @__hip_cuid_cc740e936f1bfd87
	.section	.bss,"aw",@nobits
	.globl	__hip_cuid_cc740e936f1bfd87
__hip_cuid_cc740e936f1bfd87:
	.byte	0                               ; 0x0
	.size	__hip_cuid_cc740e936f1bfd87, 1

	.addrsig
	.addrsig_sym __hip_cuid_cc740e936f1bfd87
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         24
        .size:           8
        .value_kind:     global_buffer
      - .offset:         32
        .size:           4
        .value_kind:     by_value
      - .offset:         36
        .size:           4
        .value_kind:     by_value
    .group_segment_fixed_size: 16384
    .kernarg_segment_align: 8
    .kernarg_segment_size: 40
    .max_flat_workgroup_size: 256
    .name:           gemm
    .private_segment_fixed_size: 0
    .sgpr_count:     22
    .sgpr_spill_count: 0
    .symbol:         gemm.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     32
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgcn-amd-amdhsa--gfx942
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
