;; gfx803 gfx900 gfx942: DPP needs two wait states after the VALU, and a nop that is there is lengthened
v_add_f32 v1, v2, v3
s_nop 0
v_mov_b32_dpp v4, v1 row_shr:1 row_mask:0xf bank_mask:0xf ; error hazards s_nop 0
s_endpgm
;; gfx900: DPP does not move its result or its second source between lanes
v_mov_b32 v1, 0
v_mov_b32 v5, 0
v_add_f32_dpp v1, v2, v5 row_shr:1 row_mask:0xf bank_mask:0x4
s_endpgm
;; gfx900: one result holds both the destination and the moved source
v_lshlrev_b64 v[0:1], 1, v[2:3]
v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf ; error hazards s_nop 1
s_endpgm
;; gfx1030 gfx1100: from gfx10 on the hardware waits by itself
v_add_f32 v1, v2, v3
v_mov_b32_dpp v4, v1 row_shr:1 row_mask:0xf bank_mask:0xf
s_endpgm
;; gfx942: one missing nop is one error, however many reads follow
v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
v_accvgpr_read_b32 v4, a0 ; error hazards s_nop 6
v_accvgpr_read_b32 v5, a1
v_accvgpr_read_b32 v6, a2
s_endpgm
;; gfx942: the hardware reads four bits of a nop's count
v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]
s_nop 16
v_accvgpr_read_b32 v4, a0 ; error hazards s_nop 9
s_endpgm
;; gfx90a: 19 wait states take two nops
v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]
v_accvgpr_read_b32 v4, a0 ; error hazards s_nop 15; s_nop 2
s_endpgm
;; gfx942: a chain accumulates with no wait, also where its tuples overlap
v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
v_mfma_f32_16x16x16_f16 a[2:5], v[0:1], v[2:3], a[0:3]
v_mfma_f32_16x16x16_f16 a[2:5], v[0:1], v[2:3], a[2:5]
s_endpgm
;; gfx900: the shortest path counts, round a loop too
.Lloop:
buffer_store_dword v0, off, s[0:3], s8 ; error hazards s_nop 2
s_cbranch_execz .Lskip
s_nop 0
.Lskip:
v_readfirstlane_b32 s8, v1
s_cmp_eq_u32 s9, 0
s_cbranch_scc0 .Lloop
s_endpgm
;; gfx908 gfx942: memory instructions follow v_cmpx at once
v_cmpx_le_u32 vcc, 1, v1
buffer_store_dword v0, off, s[0:3], 0
s_endpgm
;; gfx942: v_readfirstlane does not
v_cmpx_le_u32 vcc, 1, v1
v_readfirstlane_b32 s0, v2 ; error hazards s_nop 3
s_endpgm
;; gfx942: unless the SALU has written EXEC since
v_cmpx_le_u32 vcc, 1, v1
s_mov_b64 exec, -1
v_readfirstlane_b32 s0, v2 ; note hazards s_nop 2
s_endpgm
;; gfx942: a scalar source is sure, and a carry is not
v_add_co_u32 v0, vcc, v0, v2
v_addc_co_u32 v1, vcc, v1, v3, vcc ; warning hazards s_nop 1
v_mov_b32 v4, vcc_lo ; error hazards s_nop 1
s_endpgm
;; gfx942: a function that never waits before a condition follows the ISA, and gets one note
v_cmp_gt_u32 vcc, 9, v0
v_cndmask_b32 v1, 0, v1, vcc ; note hazards s_nop 1
v_cmp_gt_u32 vcc, 8, v0
v_cndmask_b32 v2, 0, v2, vcc
v_cmp_gt_u32 vcc, 7, v0
v_cndmask_b32 v3, 0, v3, vcc
s_endpgm
;; gfx942: a warning hides no error on the same result
v_cmp_eq_u32 s[0:1], v0, v1
v_cndmask_b32 v2, v3, v4, s[0:1] ; warning hazards s_nop 1
v_mov_b32 v5, s0 ; error hazards s_nop 0
s_endpgm
;; gfx908: only LLVM waits between an AGPR's read and its store
v_accvgpr_read_b32 v1, a0
ds_write_b32 v0, v1 ; note hazards s_nop 1
s_endpgm
;; gfx942: a wide store reads its data late
global_store_dwordx4 v[4:5], v[0:3], off
v_mov_b32 v1, 0 ; error hazards s_nop 1
buffer_store_dwordx4 v[8:11], off, s[0:3], s4
v_mov_b32 v9, 0 ; warning hazards s_nop 0
s_endpgm
;; gfx900: rules of the ISA that LLVM lacks
v_cmp_eq_u32 vcc, v0, v1
v_mov_b32 v2, src_vccz ; error hazards s_nop 4
v_cmpx_eq_u32 vcc, v0, v1
v_mov_b32 v2, src_execz ; error hazards s_nop 4
s_setvskip s0, 0
s_getreg_b32 s1, hwreg(HW_REG_MODE) ; error hazards s_nop 1
s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0
v_mov_b32 v2, 0 ; error hazards s_nop 1
s_endpgm
;; gfx900: s_getreg waits only for its own register
s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
s_getreg_b32 s1, hwreg(HW_REG_STATUS)
s_getreg_b32 s2, hwreg(HW_REG_MODE) ; error hazards s_nop 0
s_endpgm
;; gfx90a: a clause that loads its own address depends on XNACK
global_load_dword v2, v[0:1], off
global_load_dword v0, v[4:5], off ; warning hazards s_nop 0
s_endpgm
;; gfx90a: which the text may have on
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:xnack+"
global_load_dword v2, v[0:1], off
global_load_dword v0, v[4:5], off ; error hazards s_nop 0
global_store_dword v[4:5], v6, off ; warning hazards s_nop 0
s_endpgm
;; gfx90a: or off
.amdgcn_target "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-"
global_load_dword v2, v[0:1], off
global_load_dword v0, v[4:5], off
s_endpgm
;; gfx90a: a load of one half can be replayed
global_load_short_d16 v2, v[0:1], off
global_load_short_d16_hi v3, v[0:1], off
s_endpgm
;; gfx90a: a shift by the last VGPR
v_lshlrev_b64 v[0:1], v7, v[2:3] ; warning hazards
s_endpgm
;; gfx942: a nop is longer than needed, or not needed
v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
s_nop 15 ; note long-nops s_nop 5
s_mov_b32 s0, 0
v_accvgpr_read_b32 v4, a0
s_nop 3 ; note long-nops none
s_endpgm
;; gfx942: an excerpt may go on to read the result
v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]
s_nop 6
;; gfx1010: the remedies that are no nop
v_cmpx_eq_u32 v0, v1
v_permlane16_b32 v2, v3, s0, s1 ; error hazards v_mov_b32_e32 v3, v3
s_load_dword s8, s[4:5], 0
v_readfirstlane_b32 s4, v0 ; error hazards s_mov_b32 null, 0
buffer_store_dword v0, off, s[0:3], 0
s_mov_b32 s0, 0 ; error hazards vm_vsrc(0)
s_cbranch_scc0 .Lend
ds_write_b32 v0, v1 ; error hazards s_waitcnt_vscnt null, 0x0
.Lend:
s_endpgm
;; gfx1100: the result of a transcendental
v_rcp_f32 v1, v0
v_add_f32 v2, v1, v1 ; error hazards va_vdst(0)
v_add_f32 v3, v1, v1
v_rcp_f32 v4, v0
ds_store_b32 v0, v0
v_add_f32 v2, v4, v4
s_endpgm
;; gfx1100: a direct load may leave in flight only the VALU instructions after the last use
v_add_f32 v2, v1, v1
v_mov_b32 v3, 0
v_mov_b32 v4, 0
lds_direct_load v1 wait_vdst:3 ; error hazards va_vdst(2)
s_endpgm
;; gfx1100: one WMMA feeds the next
v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31] ; error hazards v_nop
s_endpgm
;; gfx1100: in wave64, a lane mask that is overwritten, and writes on both sides of EXEC's
v_cndmask_b32 v0, v1, v2, s[4:5]
s_mov_b64 s[4:5], 0
s_and_b64 s[6:7], s[4:5], s[8:9] ; error hazards sa_sdst(0)
v_mov_b32 v5, 0
s_mov_b64 exec, -1
v_mov_b32 v6, 0
v_add_f32 v7, v5, v6 ; error hazards va_vdst(0)
v_add_f32 v8, v5, v6
s_endpgm
;; gfx1100: code that only reads all of EXEC is for 32 lanes
s_mov_b64 s[0:1], exec
v_cndmask_b32 v0, v1, v2, s4
s_mov_b32 s4, 0
s_and_b32 s6, s4, s8
s_endpgm
;; gfx1150: the priority after an export
exp mrt0 v0, v0, v0, v0 done
s_setprio 0
s_nop 0
s_endpgm ; warning hazards s_nop 0
;; gfx1201: an SGPR is at risk once the VALU has read its pair
s_mov_b32 s4, 0
v_add_f32 v0, s4, v0
s_mov_b32 s5, 0
v_add_f32 v0, s5, v0 ; error hazards sa_sdst(0)
v_readfirstlane_b32 s4, v0
v_add_f32 v0, s4, v0 ; error hazards va_sdst(0)
s_mov_b32 s5, 0
global_store_b32 v[0:1], v2, off
v_add_f32 v3, s5, v3 ; warning hazards sa_sdst(0)
s_endpgm
;; gfx1250: an arrival at a barrier has a wait on both sides
ds_atomic_async_barrier_arrive_b64 v0 ; error hazards vm_vsrc(0)
s_endpgm ; error hazards vm_vsrc(0)
;; gfx1201: a caller may have read it
callee:
s_wait_loadcnt_dscnt 0
s_wait_expcnt 0
s_wait_samplecnt 0
s_wait_bvhcnt 0
s_wait_kmcnt 0
s_mov_b32 s4, 0
s_add_co_u32 s5, s4, 1 ; warning hazards sa_sdst(0)
s_setpc_b64 s[30:31] ; warning hazards sa_sdst(0)
;; gfx1250: a transcendental runs beside the next instruction, and the status needs idle ALUs
v_rcp_f32 v1, v0
v_add_f32 v2, v1, v1 ; error hazards v_nop
s_getreg_b32 s0, hwreg(HW_REG_STATUS) ; error hazards hold_cnt(0) sa_sdst(0) va_vdst(0) va_sdst(0) va_ssrc(0) va_vcc(0) vm_vsrc(0)
s_endpgm
;; gfx1201: in expert mode, only instructions of the same unit finish in order
s_setreg_imm32_b32 hwreg(26, 0, 2), 2
v_mov_b32 v1, 0
v_mov_b32 v2, 0
v_rcp_f32 v3, v9
ds_store_b32 v0, v1 ; error expert-scheduling va_vdst(1)
ds_store_b32 v0, v8
v_mov_b32 v1, 1 ; error expert-scheduling vm_vsrc(1)
s_setreg_imm32_b32 hwreg(26, 0, 2), 0
ds_store_b32 v0, v1
s_endpgm
;; gfx1201: a load that has finished has read its address
s_setreg_imm32_b32 hwreg(26, 0, 2), 2
ds_load_b32 v1, v0
s_wait_dscnt 0
v_mov_b32 v0, v1
s_endpgm
;; gfx1201: the mode comes from a register
s_setreg_b32 hwreg(26, 0, 2), s0
v_mov_b32 v1, 0
ds_store_b32 v0, v1 ; warning expert-scheduling va_vdst(0)
s_endpgm
;; gfx1100: what llc writes is audited, also where llvm-mc refuses it
s_add_u32 s0, s0, v0@rel32@lo+4
exp invalid_target_32 v2, v2, v2, v2
v_rcp_f32 v1, v0
v_add_f32 v3, v1, v1 ; error hazards va_vdst(0)
s_endpgm
