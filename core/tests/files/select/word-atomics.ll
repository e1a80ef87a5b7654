; NOTE: MIRX_UPDATE=1 wrote the checks from the output of llc 20.
; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=finalize-isel %s -o - | FileCheck %s

define i32 @idempotent(ptr addrspace(1) %p) {
  ; CHECK-LABEL: name: idempotent
  ; CHECK: bb.0 (%ir-block.0):
  ; CHECK-NEXT:   liveins: $vgpr0, $vgpr1
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT:   [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr1
  ; CHECK-NEXT:   [[COPY1:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; CHECK-NEXT:   [[IMPLICIT_DEF:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[IMPLICIT_DEF1:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[REG_SEQUENCE:%[0-9]+]]:vreg_64 = REG_SEQUENCE [[COPY1]], %subreg.sub0, [[COPY]], %subreg.sub1
  ; CHECK-NEXT:   [[COPY2:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE]], mmra !0
  ; CHECK-NEXT:   [[GLOBAL_LOAD_DWORD:%[0-9]+]]:vgpr_32 = GLOBAL_LOAD_DWORD [[COPY2]], 0, 0, implicit $exec, mmra !0 :: (load acquire (s32) from %ir.p, addrspace 1)
  ; CHECK-NEXT:   [[V_MOV_B32_e32_:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  ; CHECK-NEXT:   [[COPY3:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE]]
  ; CHECK-NEXT:   GLOBAL_ATOMIC_ADD [[COPY3]], killed [[V_MOV_B32_e32_]], 0, 0, implicit $exec :: (load store release (s32) on %ir.p, addrspace 1)
  ; CHECK-NEXT:   $vgpr0 = COPY [[GLOBAL_LOAD_DWORD]]
  ; CHECK-NEXT:   SI_RETURN implicit $vgpr0
  ; CHECK-NOT: {{^ +[^ ]}}
  ; CHECK: ...
  %seen = atomicrmw or ptr addrspace(1) %p, i32 0 acquire, !mmra !1
  %kept = atomicrmw or ptr addrspace(1) %p, i32 0 release
  ret i32 %seen
}

define i32 @maximum_by_scope(ptr addrspace(1) %p, i32 %v) {
  ; CHECK-LABEL: name: maximum_by_scope
  ; CHECK: bb.0 (%ir-block.0):
  ; CHECK-NEXT:   successors: %bb.1(0x80000000)
  ; CHECK-NEXT:   liveins: $vgpr0, $vgpr1, $vgpr2
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT:   [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr2
  ; CHECK-NEXT:   [[COPY1:%[0-9]+]]:vgpr_32 = COPY $vgpr1
  ; CHECK-NEXT:   [[COPY2:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; CHECK-NEXT:   [[IMPLICIT_DEF:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[IMPLICIT_DEF1:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[REG_SEQUENCE:%[0-9]+]]:vreg_64 = REG_SEQUENCE [[COPY2]], %subreg.sub0, [[COPY1]], %subreg.sub1
  ; CHECK-NEXT:   [[COPY3:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE]]
  ; CHECK-NEXT:   [[COPY4:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE]]
  ; CHECK-NEXT:   [[GLOBAL_ATOMIC_UMAX_RTN:%[0-9]+]]:vgpr_32 = GLOBAL_ATOMIC_UMAX_RTN [[COPY4]], [[COPY]], 0, 1, implicit $exec :: (load store syncscope("agent") monotonic (s32) on %ir.p, addrspace 1)
  ; CHECK-NEXT:   [[COPY5:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE]]
  ; CHECK-NEXT:   [[GLOBAL_LOAD_DWORD:%[0-9]+]]:vgpr_32 = GLOBAL_LOAD_DWORD [[COPY5]], 0, 0, implicit $exec :: (load (s32) from %ir.p, addrspace 1)
  ; CHECK-NEXT:   [[S_MOV_B64_:%[0-9]+]]:sreg_64 = S_MOV_B64 0
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT: bb.1.atomicrmw.start:
  ; CHECK-NEXT:   successors: %bb.2(0x04000000), %bb.1(0x7c000000)
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT:   [[PHI:%[0-9]+]]:sreg_64 = PHI [[S_MOV_B64_]], %bb.0, [[PHI1:%[0-9]+]], %bb.1
  ; CHECK-NEXT:   [[PHI2:%[0-9]+]]:vgpr_32 = PHI [[GLOBAL_LOAD_DWORD]], %bb.0, [[PHI3:%[0-9]+]], %bb.1
  ; CHECK-NEXT:   [[V_MAX_U32_e64_:%[0-9]+]]:vgpr_32 = V_MAX_U32_e64 [[PHI2]], [[GLOBAL_ATOMIC_UMAX_RTN]], implicit $exec
  ; CHECK-NEXT:   [[IMPLICIT_DEF2:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[IMPLICIT_DEF3:%[0-9]+]]:sgpr_32 = IMPLICIT_DEF
  ; CHECK-NEXT:   [[REG_SEQUENCE1:%[0-9]+]]:vreg_64 = REG_SEQUENCE [[V_MAX_U32_e64_]], %subreg.sub0, [[PHI2]], %subreg.sub1
  ; CHECK-NEXT:   [[COPY6:%[0-9]+]]:vreg_64 = COPY [[REG_SEQUENCE1]]
  ; CHECK-NEXT:   [[PHI3]]:vgpr_32 = GLOBAL_ATOMIC_CMPSWAP_RTN [[COPY3]], killed [[COPY6]], 0, 1, implicit $exec :: (load store monotonic monotonic (s32) on %ir.p, addrspace 1)
  ; CHECK-NEXT:   [[V_CMP_EQ_U32_e64_:%[0-9]+]]:sreg_64 = V_CMP_EQ_U32_e64 [[PHI3]], [[PHI2]], implicit $exec
  ; CHECK-NEXT:   [[PHI1]]:sreg_64 = SI_IF_BREAK killed [[V_CMP_EQ_U32_e64_]], [[PHI]], implicit-def dead $scc
  ; CHECK-NEXT:   SI_LOOP [[PHI1]], %bb.1, implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  ; CHECK-NEXT:   S_BRANCH %bb.2
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT: bb.2.atomicrmw.end:
  ; CHECK-NEXT:   [[PHI4:%[0-9]+]]:vgpr_32 = PHI [[PHI3]], %bb.1
  ; CHECK-NEXT:   [[PHI5:%[0-9]+]]:sreg_64 = PHI [[PHI1]], %bb.1
  ; CHECK-NEXT:   SI_END_CF [[PHI5]], implicit-def dead $exec, implicit-def dead $scc, implicit $exec
  ; CHECK-NEXT:   $vgpr0 = COPY [[PHI4]]
  ; CHECK-NEXT:   SI_RETURN implicit $vgpr0
  ; CHECK-NOT: {{^ +[^ ]}}
  ; CHECK: ...
  %near = atomicrmw umax ptr addrspace(1) %p, i32 %v syncscope("agent") monotonic
  %far = atomicrmw umax ptr addrspace(1) %p, i32 %near monotonic
  ret i32 %far
}

define void @fences(ptr addrspace(3) %p, i32 %v) {
  ; CHECK-LABEL: name: fences
  ; CHECK: bb.0 (%ir-block.0):
  ; CHECK-NEXT:   liveins: $vgpr0, $vgpr1
  ; CHECK-NEXT: {{  $}}
  ; CHECK-NEXT:   [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr1
  ; CHECK-NEXT:   [[COPY1:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; CHECK-NEXT:   ATOMIC_FENCE 5, 3, mmra !2
  ; CHECK-NEXT:   [[DS_WRXCHG_RTN_B32_gfx9_:%[0-9]+]]:vgpr_32 = DS_WRXCHG_RTN_B32_gfx9 [[COPY1]], [[COPY]], 0, 0, implicit $exec :: (load store syncscope("wavefront") monotonic (s32) on %ir.p, addrspace 3)
  ; CHECK-NEXT:   ATOMIC_FENCE 4, 2, mmra !3
  ; CHECK-NEXT:   SI_RETURN
  ; CHECK-NOT: {{^ +[^ ]}}
  ; CHECK: ...
  fence syncscope("workgroup") release, !mmra !0
  %unused = atomicrmw xchg ptr addrspace(3) %p, i32 %v syncscope("wavefront") monotonic
  fence syncscope("agent") acquire, !mmra !2
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
!1 = !{!"colour", !"red"}
!2 = !{!0, !1}
