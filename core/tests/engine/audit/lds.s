;; gfx900 gfx1030: a write in flight at a barrier, with addresses that are not known
ds_write_b32 v5, v1
s_barrier ; warning barriers lgkmcnt(0)
ds_read_b32 v2, v6
s_endpgm

;; gfx900: the same, where each work-item reads the slot of one in another wave
v_lshlrev_b32 v5, 2, v0
v_xor_b32 v6, 0x100, v5
ds_write_b32 v5, v1
ds_write_b32 v5, v1 offset:8192
s_barrier ; error barriers lgkmcnt(1)
ds_read_b32 v2, v6
s_endpgm

;; gfx900: a wait for a barrier is needed, also if it leaves an access to other memory in flight
v_lshlrev_b32 v5, 2, v0
v_xor_b32 v6, 0x100, v5
ds_write_b32 v5, v1
ds_write_b32 v5, v1 offset:8192
s_waitcnt lgkmcnt(1)
s_barrier
ds_read_b32 v2, v6
s_endpgm

;; gfx900: reads do not disturb reads, and the next barrier ends the exposure
ds_read_b32 v1, v5
s_barrier
ds_read_b32 v2, v6
s_waitcnt lgkmcnt(0)
s_barrier
ds_write_b32 v5, v1
s_endpgm

;; gfx900: a wait after the barrier is too late for the other waves
ds_read_b32 v1, v5
s_barrier ; warning barriers lgkmcnt(0)
s_waitcnt lgkmcnt(0)
ds_write_b32 v6, v1
s_endpgm

;; gfx900: a fragment may go on with anything, and a lane shuffle touches no memory
ds_bpermute_b32 v2, v5, v1
s_barrier
ds_write_b32 v5, v1
s_barrier ; warning barriers lgkmcnt(0)

;; gfx1201: a split barrier needs the wait before its signal
ds_store_b32 v5, v1
s_barrier_signal -1 ; warning barriers dscnt(0)
s_wait_dscnt 0
s_barrier_wait -1
ds_load_b32 v2, v6
s_endpgm

;; gfx900: no barrier between a write and another wave's read
v_lshlrev_b32 v5, 2, v0
v_xor_b32 v6, 4, v5
v_xor_b32 v7, 0x100, v5
ds_write_b32 v5, v1
ds_read_b32 v2, v6
ds_read_b32 v3, v7 ; warning missing-barriers
s_endpgm

;; gfx942: a load into LDS, and reads beside it and in it
v_and_b32 v5, 63, v0
v_lshlrev_b32 v5, 2, v5
s_mov_b32 m0, 0
s_nop 0
buffer_load_dword v1, s[4:7], 0 offen lds
s_movk_i32 m0, 0x100
s_nop 0
buffer_load_dword v1, s[4:7], 0 offen lds
ds_read_b32 v2, v5 offset:512
ds_read_b32 v3, v5 ; error loads-into-lds vmcnt(1)
s_endpgm

;; gfx942: loads into LDS at unknown addresses get one finding, and no advice to wait for all
buffer_load_dword v1, s[4:7], 0 offen lds
buffer_load_dword v1, s[4:7], 0 offen offset:256 lds
ds_read_b32 v2, v5 ; warning loads-into-lds
ds_read_b32 v3, v6
s_endpgm

;; gfx942: two buffers that take turns by an xor
v_and_b32 v5, 63, v0
v_lshlrev_b32 v5, 2, v5
s_movk_i32 s2, 0x400
.Lloop: s_mov_b32 m0, s2
s_xor_b32 s2, s2, 0x400
buffer_load_dword v1, s[4:7], 0 offen lds
s_waitcnt vmcnt(1)
s_barrier
ds_read_b32 v2, v5
v_xor_b32 v5, 0x400, v5
s_add_i32 s8, s8, 1
s_cmp_lt_i32 s8, s9
s_waitcnt lgkmcnt(0)
s_barrier
s_cbranch_scc1 .Lloop
s_endpgm

;; gfx942: the same, picked by the parity of a counter, with a wait that is too weak
v_and_b32 v5, 63, v0
v_lshlrev_b32 v5, 2, v5
.Lloop: s_and_b32 s2, s8, 1
s_lshl_b32 s2, s2, 10
s_xor_b32 m0, s2, 0x400
v_add_u32 v6, s2, v5
buffer_load_dword v1, s[4:7], 0 offen lds
s_waitcnt vmcnt(2)
s_barrier ; error barriers vmcnt(1)
ds_read_b32 v2, v6
s_sub_i32 s8, s8, 1
s_cmp_gt_i32 s8, 0
s_waitcnt lgkmcnt(0)
s_barrier
s_cbranch_scc1 .Lloop
s_endpgm

;; gfx942: a ring of three buffers, with two loads in flight
v_and_b32 v5, 63, v0
v_lshlrev_b32 v5, 2, v5
s_mov_b32 s2, 0
s_mov_b32 s3, 0x200
s_mov_b32 s8, 0
.Lloop: s_mov_b32 m0, s3
v_add_u32 v6, s2, v5
buffer_load_dword v1, s[4:7], 0 offen lds
s_waitcnt vmcnt(2)
s_barrier
ds_read_b32 v2, v6
s_mov_b32 s3, s2
s_addk_i32 s2, 0x100
s_cmpk_lt_u32 s2, 0x300
s_cselect_b32 s2, s2, 0
s_add_i32 s8, s8, 64
s_cmp_lt_i32 s8, s9
s_waitcnt lgkmcnt(0)
s_barrier
s_cbranch_scc1 .Lloop
s_endpgm

;; gfx900: waves that take different ways are not apart just because each one's own accesses are
v_readfirstlane_b32 s2, v0
v_mov_b32 v5, 0
v_mov_b32 v6, 64
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Lgo
v_mov_b32 v5, 64
v_mov_b32 v6, 0
.Lgo: ds_write_b32 v5, v1
s_barrier ; warning barriers lgkmcnt(0)
ds_read_b32 v2, v6
s_endpgm

;; gfx900: a wave that only writes meets the readers at a barrier of its own
v_readfirstlane_b32 s2, v0
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Lread
ds_write_b32 v5, v1
s_barrier ; warning barriers lgkmcnt(0)
s_endpgm
.Lread: s_barrier
ds_read_b32 v2, v6
s_endpgm

;; gfx950: addresses through a three-input logic operation, a select and a wide multiply
v_and_b32 v5, 63, v0
v_mad_u64_u32 v[6:7], s[2:3], v5, 4, 0
v_bitop3_b32 v6, v6, 16, v5 bitop3:0x3c
v_cndmask_b32 v8, 0, v6, vcc
s_movk_i32 m0, 0x100
s_nop 0
buffer_load_dword v1, s[4:7], 0 offen lds
ds_read_b32 v2, v8
ds_read_b32 v3, v6 offset:256 ; error loads-into-lds vmcnt(0)
s_endpgm

;; gfx900: rows for 128 work-items are apart, since the kernel's LDS has no room for more
k: v_lshlrev_b32 v5, 2, v0
ds_write_b32 v5, v1 offset:512
s_barrier
ds_read_b32 v2, v5
s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_group_segment_fixed_size 1024
.amdhsa_next_free_vgpr 8
.amdhsa_next_free_sgpr 8
.end_amdhsa_kernel

;; gfx900: with nothing to bound the workgroup, the same rows may meet
v_lshlrev_b32 v5, 2, v0
ds_write_b32 v5, v1 offset:512
s_barrier ; warning barriers lgkmcnt(0)
ds_read_b32 v2, v5
s_endpgm

