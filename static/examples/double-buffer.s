	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
; Two waves sum each other's halves of tiles.
sum_tiles:
	v_lshlrev_b32_e32 v1, 2, v0
	v_xor_b32_e32 v2, 0x100, v1
	v_mov_b32_e32 v4, 0
	v_readfirstlane_b32 s4, v1
	s_mov_b32 m0, s4
	s_nop 0
	global_load_lds_dword v1, s[0:1]
.Ltile:
	; The next tile, into the other buffer.
	s_xor_b32 s4, s4, 0x1000
	s_mov_b32 m0, s4
	v_add_u32_e32 v1, 0x200, v1
	global_load_lds_dword v1, s[0:1]
	s_waitcnt vmcnt(2)
	s_barrier
	ds_read_b32 v3, v2
	v_xor_b32_e32 v2, 0x1000, v2
	s_add_i32 s5, s5, -1
	s_cmp_gt_i32 s5, 0
	s_waitcnt lgkmcnt(0)
	v_add_f32_e32 v4, v4, v3
	s_barrier
	s_cbranch_scc1 .Ltile
	v_lshlrev_b32_e32 v0, 2, v0
	global_store_dword v0, v4, s[2:3]
	s_endpgm
