	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
dot2:
	s_load_dwordx4 s[4:7], s[0:1], 0x0
	v_lshlrev_b32_e32 v0, 3, v0
	s_waitcnt lgkmcnt(0)
	global_load_dwordx2 v[2:3], v0, s[4:5]
	global_load_dwordx2 v[4:5], v0, s[6:7]
	global_load_dword v6, v0, s[6:7] offset:2048
	s_waitcnt vmcnt(2)
	v_mul_f32_e32 v1, v2, v4
	v_fmac_f32_e32 v1, v3, v5
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_add_f32_e32 v1, v1, v6
	global_store_dword v0, v1, s[4:5]
	s_endpgm
