;; gfx900 gfx1030: the same test twice has the same answer
global_load_dword v1, v[8:9], off
s_cmp_lg_u32 s3, 7
s_cbranch_scc1 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_cmp_eq_u32 s3, 7
s_cbranch_scc0 .Lend
v_mov_b32 v2, v1
.Lend: s_endpgm

;; gfx900: but not once its register is written
global_load_dword v1, v[8:9], off
s_cmp_lg_u32 s3, 7
s_cbranch_scc1 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_add_u32 s3, s3, s4
s_cmp_eq_u32 s3, 7
s_cbranch_scc0 .Lend
v_mov_b32 v2, v1 ; error vector-memory vmcnt(0)
.Lend: s_endpgm

;; gfx900: two registers compare as they did, also through a copy
global_load_dword v1, v[8:9], off
s_mov_b32 s6, s5
s_cmp_ge_i32 s3, s4
s_cbranch_scc1 .Lskip
s_bitcmp1_b32 s5, 3
s_cbranch_scc0 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_cmp_gt_i32 s4, s3
s_cbranch_scc0 .Lend
s_and_b32 s7, s6, 8
s_cbranch_scc0 .Lend
v_mov_b32 v2, v1
.Lend: s_endpgm

;; gfx900: a signed order says nothing of the unsigned one
global_load_dword v1, v[8:9], off
s_cmp_ge_i32 s3, s4
s_cbranch_scc1 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_cmp_gt_u32 s4, s3
s_cbranch_scc0 .Lend
v_mov_b32 v2, v1 ; error vector-memory vmcnt(0)
.Lend: s_endpgm

;; gfx900: only the first trip skips the wait, and nothing is in flight then
s_mov_b32 s2, 1
.Lloop: s_cmp_eq_u32 s2, 1
s_cbranch_scc1 .Lfirst
s_waitcnt vmcnt(0)
.Lfirst: v_add_f32 v2, v1, v2
global_load_dword v1, v[8:9], off
s_mov_b32 s2, 0
s_sub_u32 s3, s3, 1
s_cmp_lg_u32 s3, 0
s_cbranch_scc1 .Lloop
s_endpgm

;; gfx900: a flag that a compiler keeps as a lane mask
s_cmp_eq_u32 s2, 0
s_cselect_b64 s[4:5], -1, 0
global_load_dword v1, v[8:9], off
s_cbranch_scc1 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_and_b64 vcc, exec, s[4:5]
s_cbranch_vccnz .Lend
v_mov_b32 v2, v1
.Lend: s_endpgm

;; gfx900: a chain of tests leaves a counter one value
global_load_dword v1, v[8:9], off
s_cmpk_eq_u32 s2, 2
s_cbranch_scc0 .Lskip
s_waitcnt vmcnt(0)
.Lskip: s_cmp_eq_u32 s2, 1
s_cbranch_scc1 .Lend
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Lend
s_cmp_gt_u32 s2, 2
s_cbranch_scc1 .Lend
v_mov_b32 v2, v1
.Lend: s_endpgm

;; gfx900: a race on the hundredth trip is still found
s_mov_b32 s2, 0
.Lloop: global_load_dword v1, v[8:9], off
s_add_u32 s2, s2, 1
s_cmpk_eq_u32 s2, 100
s_cbranch_scc1 .Llast
s_waitcnt vmcnt(0)
v_mov_b32 v3, v1
s_branch .Lloop
.Llast: v_mov_b32 v2, v1 ; error vector-memory vmcnt(0)
s_endpgm

;; gfx900: an older load races on a path that can run, and a younger one only on one that cannot
global_load_dword v1, v[8:9], off
global_load_dword v3, v[8:9], off
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Ljoin
global_load_dword v1, v[8:9], off
.Ljoin: s_cbranch_scc0 .Lend
v_mov_b32 v2, v1 ; error vector-memory vmcnt(1)
.Lend: s_endpgm

;; gfx900: the two arms of an if write other lanes
v_cmp_gt_u32 vcc, 9, v0
s_and_saveexec_b64 s[2:3], vcc
s_xor_b64 s[2:3], exec, s[2:3]
s_cbranch_execz .Lelse
global_load_dword v1, v[8:9], off
.Lelse: s_andn2_saveexec_b64 s[2:3], s[2:3]
v_mov_b32 v1, 0
s_or_b64 exec, exec, s[2:3]
v_mov_b32 v1, 1 ; error overwriting-a-result vmcnt(0)
s_endpgm

;; gfx1100: the same in wave32, and a load in the second arm does not hide that of the first
s_mov_b32 s2, exec_lo
v_cmpx_gt_u32 9, v0
global_load_b32 v1, v[8:9], off
s_mov_b32 s3, exec_lo
s_xor_b32 exec_lo, exec_lo, s2
global_load_b32 v1, v[8:9], off
s_mov_b32 exec_lo, s3
v_mov_b32 v1, 0 ; error overwriting-a-result vmcnt(1)
s_endpgm

;; gfx1100: two compares may hold in the same lane
s_mov_b32 s2, exec_lo
v_cmpx_gt_u32 9, v0
global_load_b32 v1, v[8:9], off
s_mov_b32 exec_lo, s2
v_cmpx_lt_u32 3, v0
v_mov_b32 v1, 0 ; error overwriting-a-result vmcnt(0)
s_endpgm

;; gfx900: v_writelane ignores the exec mask
v_cmp_gt_u32 vcc, 9, v0
s_and_saveexec_b64 s[2:3], vcc
global_load_dword v1, v[8:9], off
s_andn2_b64 exec, s[2:3], exec
v_writelane_b32 v1, s5, 0 ; error vector-memory vmcnt(0)
s_endpgm

;; gfx900: a wait that only a path which cannot run makes look needless gets no note
global_load_dword v1, v[8:9], off
s_cmp_eq_u32 s2, 0
s_cbranch_scc1 .Ljoin
global_load_dword v3, v[8:9], off
.Ljoin: s_cbranch_scc1 .Lend
s_waitcnt vmcnt(1)
v_mov_b32 v2, v1
.Lend: s_endpgm

