;; gfx900 gfx950 gfx1030 gfx1100: loads finish in order
global_load_dword v1, v[8:9], off
global_load_dwordx2 v[2:3], v[8:9], off offset:8
global_load_dword v4, v[8:9], off offset:16
s_waitcnt vmcnt(2)
v_mul_f32_e64 v5, v1, -|v3| ; error vector-memory vmcnt(1)

;; gfx900: a store is counted with the loads
global_load_dword v1, v[8:9], off
s_nop 0
global_store_dword v[8:9], v0, off
s_waitcnt vmcnt(1)
v_mov_b32 v2, v1

;; gfx1030: a store has a counter of its own
global_load_dword v1, v[8:9], off
s_nop 0
global_store_dword v[8:9], v0, off
s_waitcnt vmcnt(1)
v_mov_b32 v2, v1 ; error vector-memory vmcnt(0)

;; gfx1030: a sample is counted with the loads
global_load_dword v1, v[8:9], off
image_sample v[4:7], [v10, v12], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
s_waitcnt vmcnt(1)
v_mov_b32 v2, v1

;; gfx1201: a sample has a counter of its own, and every address of its list is read
global_load_b32 v1, v[8:9], off
image_sample v[4:7], [v10, v1], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D ; error vector-memory loadcnt(0)
s_wait_loadcnt 0x0
v_mov_b32 v2, v7 ; error vector-memory samplecnt(0)

;; gfx906 gfx1030: only an atomic that is asked for the old value writes its register
buffer_atomic_add v1, off, s[0:3], 0 glc
s_nop 0
buffer_atomic_add v2, off, s[0:3], 0 glc
v_mov_b32 v3, v2 ; error vector-memory vmcnt(0)
buffer_atomic_add v4, off, s[0:3], 0
v_mov_b32 v4, 0

;; gfx1201: the same, by a temporal hint
buffer_atomic_add_u32 v1, off, s[0:3], null th:TH_ATOMIC_RETURN
buffer_atomic_add_u32 v2, off, s[0:3], null
v_add_nc_u32 v3, v1, v2 ; error vector-memory loadcnt(0)

;; gfx942: an invalidation is counted
global_load_dword v1, v[8:9], off
buffer_inv sc1
s_waitcnt vmcnt(1)
v_mov_b32 v2, v1

;; gfx90a gfx942: AGPRs are not VGPRs
global_load_dwordx4 a[0:3], v[8:9], off
v_mov_b32 v1, v2
v_accvgpr_read v1, acc2 ; error vector-memory vmcnt(0)

;; gfx1100: both halves of a dual instruction count
global_load_b32 v1, v[8:9], off
ds_load_b32 v4, v0
v_dual_mov_b32 v2, v0 :: v_dual_add_f32 v3, v7, v1 ; error vector-memory vmcnt(0)
v_dual_mov_b32 v5, v0 :: v_dual_mov_b32 v4, 0 ; error overwriting-a-result lgkmcnt(0)

;; gfx1250: s_set_vgpr_msb renames registers
s_set_vgpr_msb 64
global_load_b32 v1 /*v257*/, v[8:9], off
s_set_vgpr_msb 0x4000
v_mov_b32 v2, v1
s_set_vgpr_msb 4
v_add_f32 v2, v1, v0
v_add_f32 v2, v0, v1 /*v257*/ ; error vector-memory loadcnt(0)

;; gfx600 gfx942 gfx1100: scalar loads overtake one another
s_load_dword s4, s[0:1], 0x0
s_load_dword s5, s[0:1], 0x4
s_waitcnt lgkmcnt(1)
s_mov_b32 s6, s4 ; error scalar-memory lgkmcnt(0)

;; gfx942: a scalar load may overtake an LDS read, but does not upset the order of two
ds_read_b32 v1, v0
ds_read_b32 v2, v0 offset:4
s_load_dword s4, s[0:1], 0x0
s_waitcnt lgkmcnt(1)
v_mov_b32 v3, v1
v_mov_b32 v3, v2 ; error lds lgkmcnt(0)

;; gfx900: an operand that is not written is read all the same
s_load_dwordx2 vcc, s[0:1], 0x0
v_div_fmas_f32 v0, v1, v2, v3 ; error scalar-memory lgkmcnt(0)

;; gfx1030: in wave32 code, vcc_hi is a register like any other
s_load_dword vcc_hi, s[0:1], 0x0
v_cmp_eq_u32_e32 vcc_lo, v0, v1

;; gfx1201: a barrier answers in SCC
s_barrier_signal_isfirst -1
s_cselect_b32 s0, 1, 0 ; error barriers-and-scc kmcnt(0)
s_barrier_signal_isfirst -1
s_barrier_wait -1
s_cselect_b32 s0, 1, 0

;; gfx1250: only a wait on the same barrier settles that
s_barrier_signal_isfirst 2
s_barrier_wait 3
s_cselect_b32 s0, 1, 0 ; error barriers-and-scc kmcnt(0)
s_barrier_signal_isfirst 2
s_barrier_wait 2
s_cselect_b32 s0, 1, 0
s_barrier_signal_isfirst m0
s_barrier_wait -1
s_cselect_b32 s0, 1, 0 ; error barriers-and-scc kmcnt(0)
s_barrier_signal_isfirst m0
s_barrier_wait 2
s_cselect_b32 s0, 1, 0 ; warning barriers-and-scc kmcnt(0)

;; gfx1201: the old wait does not make the wait that was meant for a load needless
global_load_b32 v1, v[8:9], off
ds_load_b32 v2, v0
s_waitcnt lgkmcnt(0) ; note the-old-wait-on-gfx12 dscnt(0)
v_mov_b32 v3, v2
s_wait_loadcnt 0x0
v_mov_b32 v3, v1

;; gfx1201: the old wait may do more for the registers than its operand says
global_load_b32 v1, v[8:9], off
s_load_b32 s4, s[0:1], 0x0
s_waitcnt vmcnt(0) ; note the-old-wait-on-gfx12 loadcnt(0) kmcnt(0)
v_add_nc_u32 v3, s4, v1

;; gfx1201: the old wait waits for everything
s_load_b32 s4, s[0:1], 0x0
s_waitcnt vmcnt(5)
s_mov_b32 s5, s4
ds_load_b32 v1, v0
v_mov_b32 v2, v1 ; error lds dscnt(0)

;; gfx900 gfx1100: a load may overwrite one that is sure to land first
global_load_dword v1, v[8:9], off
global_load_dword v1, v[8:9], off offset:4
ds_read_b32 v2, v0
ds_read_b32 v2, v0 offset:4
ds_read_b32 v1, v0 ; error overwriting-a-result vmcnt(0)

;; gfx1201: loads land in any order
global_load_b32 v1, v[8:9], off
global_load_b32 v1, v[8:9], off offset:4 ; error overwriting-a-result loadcnt(0)

;; gfx1030: a sample and a load land in any order
image_sample v1, v[4:5], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D
global_load_dword v1, v[8:9], off ; error overwriting-a-result vmcnt(0)

;; gfx600 gfx803 gfx906: nothing says that they land in order before gfx10
image_sample v1, v[4:5], s[0:7], s[8:11] dmask:0x1
buffer_load_dword v1, off, s[0:3], 0 ; warning overwriting-a-result vmcnt(0)
image_sample v1, v[4:5], s[0:7], s[8:11] dmask:0x1 ; warning overwriting-a-result vmcnt(0)
image_sample v1, v[6:7], s[0:7], s[8:11] dmask:0x1

;; gfx900: an instruction that reads and writes a register reads it first
global_load_dword v1, v[8:9], off
v_add_f32 v1, v1, v2 ; error vector-memory vmcnt(0)

;; gfx1030 gfx1100: with memory ordering off, samples and loads are each in order, but only in that kernel
first:
global_load_dword v1, v[8:9], off
image_sample v2, v4, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
image_sample v3, v5, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
s_waitcnt vmcnt(1)
v_mov_b32 v6, v2
v_mov_b32 v6, v1 ; error vector-memory vmcnt(0)
s_endpgm
second:
global_load_dword v1, v[8:9], off
image_sample v2, v4, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
s_waitcnt vmcnt(1)
v_mov_b32 v6, v1
s_endpgm
.rodata
.amdhsa_kernel first
.amdhsa_memory_ordered 1 - 1
.end_amdhsa_kernel
.amdhsa_kernel second
.amdhsa_memory_ordered 1
.end_amdhsa_kernel

;; gfx1010: the same in the oldest descriptor
old:
.Lfunc_begin0:
.amd_kernel_code_t
enable_mem_ordered = 0
.end_amd_kernel_code_t
image_sample v2, v4, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(1)
v_mov_b32 v6, v2 ; error vector-memory vmcnt(0)
s_endpgm

;; gfx1100: and in PAL's metadata
shader:
image_sample v2, v4, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
global_load_b32 v1, v[8:9], off
s_waitcnt vmcnt(1)
v_mov_b32 v6, v2 ; error vector-memory vmcnt(0)
s_endpgm
other:
s_endpgm
.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .ps:
        .entry_point_symbol: shader
        .mem_ordered:    false
.end_amdgpu_pal_metadata

;; gfx1100: 16-bit loads of one kind may share a register, but not those of two
global_load_d16_b16 v1, v[8:9], off
global_load_d16_hi_b16 v1, v[8:9], off offset:2
ds_load_u16_d16_hi v2, v0
global_load_d16_b16 v2, v[8:9], off ; warning halves-of-a-register lgkmcnt(0)

;; gfx1201: a store reads only its own half
global_load_d16_hi_b16 v1, v[8:9], off
ds_store_b16 v0, v1
ds_store_b16_d16_hi v0, v1 ; error vector-memory loadcnt(0)

;; gfx1100: but not for the vector ALU
global_load_d16_hi_b16 v1, v[8:9], off
v_mov_b16 v1.l, 0 ; error halves-of-a-register vmcnt(0)

;; gfx1250: nor where a load clears the other half
global_load_d16_hi_b16 v1, v[8:9], off
ds_store_b16 v0, v1 ; error vector-memory loadcnt(0)

;; gfx900 gfx1030: an export reads late, and only those of one kind stay in order
exp pos0 v0, v1, v2, v3 done
exp param0 v4, v5, off, off
exp param1 v6, v7, off, off
s_waitcnt expcnt(1)
v_mov_b32 v4, v6
v_mov_b32 v0, 0 ; error late-reads expcnt(0)
s_mov_b64 exec, 0 ; error late-reads expcnt(0)

;; gfx1100 gfx1201: dual-source exports are a kind of their own
exp dual_src_blend0 v0, v1, v2, v3
exp dual_src_blend1 v4, v5, v6, v7
exp mrt0 v8, v9, v10, v11 done
v_mov_b32 v0, 0 ; error late-reads expcnt(1)
v_mov_b32 v4, 0 ; error late-reads expcnt(0)

;; gfx600: a store reads its data late, but before it is complete
buffer_store_dword v1, off, s[0:3], 0
v_mov_b32 v1, 0 ; error late-reads expcnt(0)
buffer_store_dword v2, off, s[0:3], 0
s_waitcnt vmcnt(0)
v_mov_b32 v2, 0

;; gfx803: so does GDS
ds_add_u32 v0, v1 gds
v_mov_b32 v1, 0 ; error late-reads expcnt(0)

;; gfx1100: an interpolation carries its own wait
lds_param_load v1, attr0.x wait_vdst:15
lds_param_load v2, attr0.y wait_vdst:15
v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1
v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1 ; error lds expcnt(0)

;; gfx803 gfx942 gfx1100: a FLAT load may go to LDS
flat_load_dword v1, v[8:9]
s_waitcnt vmcnt(0)
v_mov_b32 v2, v1 ; warning flat lgkmcnt(0)

;; gfx942: and then need not stay in order
global_load_dword v1, v[8:9], off
flat_load_dword v2, v[8:9]
s_waitcnt vmcnt(1)
v_mov_b32 v3, v1 ; warning flat vmcnt(0)
v_mov_b32 v3, v2 ; error vector-memory vmcnt(0) lgkmcnt(0)

;; gfx803 gfx942: one that stays in memory may overtake an LDS read, which is another warning
flat_load_dword v1, v[8:9]
s_waitcnt vmcnt(0)
v_mov_b32 v2, v1 ; warning flat lgkmcnt(0)
ds_read_b32 v3, v0
flat_store_dword v[8:9], v0
s_waitcnt lgkmcnt(1)
v_mov_b32 v2, v3 ; warning flat lgkmcnt(0)
ds_read_b32 v3, v0
flat_store_dword v[8:9], v0
v_mov_b32 v2, v3 ; error lds lgkmcnt(0)

;; gfx1201: each of its counts is in order
flat_load_b32 v1, v[8:9]
flat_load_b32 v2, v[8:9] offset:4
s_wait_loadcnt_dscnt 0x101
v_mov_b32 v3, v1

;; gfx950: a load into LDS writes no register, and a wait that leaves one in flight is not called needless
buffer_load_dword v1, s[0:3], 0 offen lds
global_load_lds_dwordx4 v[8:9], off
v_mov_b32 v1, 0
s_waitcnt vmcnt(1)
ds_read_b32 v2, v0 ; warning loads-into-lds vmcnt(0)

;; gfx1250: nor does an asynchronous one
global_load_async_to_lds_b32 v1, v[8:9], off
ds_load_b32 v2, v1 ; warning loads-into-lds asynccnt(0)
global_load_async_to_lds_b32 v1, v[8:9], off
s_wait_asynccnt 0x0
ds_load_b32 v3, v1

;; gfx1250: tensor stores are counted in order with tensor loads
tensor_load_to_lds s[0:3], s[4:11]
tensor_store_from_lds s[12:15], s[4:11]
s_wait_tensorcnt 0x1
ds_load_b32 v2, v0
ds_store_b32 v0, v1 ; warning loads-into-lds tensorcnt(0)

;; gfx1250: asynchronous stores are not
v_mov_b32 v1, 0
v_mov_b32 v2, 64
global_load_async_to_lds_b32 v1, v[8:9], off
global_store_async_from_lds_b32 v[8:9], v2, off
s_wait_asynccnt 0x1
ds_load_b32 v3, v1 ; error loads-into-lds asynccnt(0)

;; gfx1250: an asynchronous store reads LDS late
global_store_async_from_lds_b32 v[8:9], v1, off
ds_load_b32 v2, v0
ds_store_b32 v0, v3 ; warning loads-into-lds asynccnt(0)

;; gfx1250: an arrival at a barrier in LDS is counted behind the loads, and a finished load is not replayed
global_load_async_to_lds_b32 v1, v[8:9], off
s_wait_alu depctr_vm_vsrc(0)
ds_atomic_async_barrier_arrive_b64 v0
s_wait_alu depctr_vm_vsrc(0)
s_wait_asynccnt 0x1
v_mov_b32 v8, 0
ds_load_b32 v2, v0

;; gfx1250: a replayed access reads the exec mask again, but a scalar one has none
global_store_b32 v[8:9], v1, off
v_cmpx_eq_u32 v2, v3 ; warning replay xcnt(0)
s_load_b32 s4, s[0:1], 0x0
s_mov_b32 exec_lo, -1

;; gfx1250: only a branch that is taken is sure to drain xcnt
global_store_b32 v[8:9], v1, off
s_cbranch_scc0 .Ltaken
v_mov_b32 v8, 0 ; warning replay xcnt(0)
s_endpgm
.Ltaken:
v_mov_b32 v9, 0

;; gfx1250: an access may be replayed until it is translated
global_load_b32 v1, v[8:9], off
global_load_b32 v2, v[10:11], off
v_mov_b32 v10, 0 ; warning replay xcnt(0)
s_wait_loadcnt 0x1
v_mov_b32 v8, v1

;; gfx600: a full counter stalls the next operation
buffer_load_dword v1, off, s[0:3], 0
buffer_load_dword v2, off, s[0:3], 0
buffer_load_dword v10, off, s[0:3], 0
buffer_load_dword v11, off, s[0:3], 0
buffer_load_dword v12, off, s[0:3], 0
buffer_load_dword v13, off, s[0:3], 0
buffer_load_dword v14, off, s[0:3], 0
buffer_load_dword v15, off, s[0:3], 0
buffer_load_dword v16, off, s[0:3], 0
buffer_load_dword v17, off, s[0:3], 0
buffer_load_dword v18, off, s[0:3], 0
buffer_load_dword v19, off, s[0:3], 0
buffer_load_dword v20, off, s[0:3], 0
buffer_load_dword v21, off, s[0:3], 0
buffer_load_dword v22, off, s[0:3], 0
buffer_load_dword v23, off, s[0:3], 0
v_mov_b32 v3, v1 ; note counter-capacity vmcnt(14)
v_mov_b32 v3, v2 ; error vector-memory vmcnt(14)

;; gfx942: the path with the fewest later loads decides
global_load_dword v1, v[8:9], off
global_load_dword v2, v[8:9], off
s_cbranch_scc0 .Ljoin
global_load_dword v3, v[8:9], off
.Ljoin: v_mov_b32 v4, v1 ; error vector-memory vmcnt(1)

;; gfx942: a load of the last iteration
1:
v_add_u32 v2, v2, v1 ; error vector-memory vmcnt(1)
global_load_dword v1, v[8:9], off
s_nop 0
global_store_dword v[8:9], v2, off
s_cbranch_scc1 1b
s_endpgm

;; gfx942: a long jump
global_load_dword v1, v[8:9], off
s_getpc_b64 s[0:1]
.Lpost_getpc0:
s_add_u32 s0, s0, (.Lfar-.Lpost_getpc0)&4294967295
s_addc_u32 s1, s1, (.Lfar-.Lpost_getpc0)>>32
s_setpc_b64 s[0:1]
v_mov_b32 v1, 0
.Lfar:
v_mov_b32 v2, v1 ; error vector-memory vmcnt(0)

;; gfx942: a callee waits on entry, and before it returns
careful:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
global_load_dword v1, v[8:9], off
s_swappc_b64 s[30:31], s[4:5]
ds_read_b32 v0, v1
s_setpc_b64 s[30:31] ; error calls lgkmcnt(0)
careless:
v_mov_b32 v0, v1 ; warning calls vmcnt(0) expcnt(0) lgkmcnt(0)
s_setpc_b64 s[30:31]

;; gfx906: code with another calling convention gets one note, and keeps the waits before its returns
first:
v_mov_b32 v0, v1
global_load_dword v1, v[8:9], off
s_waitcnt vmcnt(0)
s_setpc_b64 s[18:19] ; note calls
second:
s_cbranch_scc0 .Lexit
global_load_dword v1, v[8:9], off
s_setpc_b64 s[18:19]
.Lexit:
s_endpgm

;; gfx942: its callees need not wait
global_load_dword v1, v[8:9], off
global_load_dword v2, v[8:9], off
s_swappc_b64 s[40:41], s[4:5] ; note calls
s_waitcnt vmcnt(1)
v_add_f32 v3, v1, v1
v_add_f32 v3, v2, v2 ; warning calls vmcnt(0)

;; gfx942: but no callee can wait for its own address
s_swappc_b64 s[40:41], s[6:7] ; note calls
s_load_dwordx2 s[4:5], s[0:1], 0x0
s_swappc_b64 s[40:41], s[4:5] ; error scalar-memory lgkmcnt(0)

;; gfx942: a tail call follows LLVM's
forwards:
s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
global_load_dword v0, v[8:9], off
s_setpc_b64 s[16:17]

;; gfx942: waits that ask for too much
global_load_dword v1, v[8:9], off
global_load_dword v2, v[8:9], off
global_load_dword v3, v[8:9], off
s_waitcnt vmcnt(0) lgkmcnt(0) ; note needless-waits vmcnt(2)
v_mov_b32 v4, v1
s_waitcnt vmcnt(0) ; note needless-waits none
s_endpgm

;; gfx942: a wait is needed also by what comes much later
global_load_dword v1, v[8:9], off
global_load_dword v2, v[8:9], off
s_waitcnt vmcnt(0)
v_mov_b32 v4, v1
s_cbranch_scc0 .Lend
v_mov_b32 v4, v2
.Lend:

;; gfx942: an unknown instruction may be a load
global_load_dword v1, v[8:9], off
my_load_macro v2, v[8:9] ; warning unknown-instructions
s_waitcnt vmcnt(1)
v_mov_b32 v3, v1 ; warning unknown-instructions vmcnt(0)

;; gfx942: symbols and expressions
.set vgprData, 4
LOADS = 2
global_load_dwordx2 v[vgprData:vgprData+1], v[8:9], off
global_load_dword v[vgprData + 2*1], v[8:9], off
s_waitcnt vmcnt(LOADS - 1) & lgkmcnt_sat(99)
v_add_f32 v0, v[vgprData+1], v6 ; error vector-memory vmcnt(0)
