	.amdgcn_target "amdgcn-amd-amdhsa--gfx90a"
	.set	resume_count, 1
	.type	resume,@function
resume:
	v_mov_b32_e32 v1, 0
.Lresume:
	v_add_u32_e32 v2, v2, v1 ; resume here
	ds_read_b32 v1, v0
	ds_read_b32 v3, v0 offset:4
	s_cbranch_scc1 .Lresume
	s_waitcnt lgkmcnt(resume_count)
	v_add_u32_e32 v2, v1, v3
	s_endpgm
