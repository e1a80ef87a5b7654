; NOTE: MIRX_UPDATE=1 wrote the checks from the output of llc 20.
; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=finalize-isel %s -o - | FileCheck -check-prefix=GFX9 %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx1201 -stop-after=finalize-isel %s -o - | FileCheck -check-prefix=GFX12 %s

declare i32 @far(i32)
declare hidden void @near()

define i32 @both(i32 %v) {
  ; GFX9-LABEL: name: both
  ; GFX9: bb.0 (%ir-block.0):
  ; GFX9-NEXT:   liveins: $sgpr4_sgpr5, $sgpr6_sgpr7, $sgpr8_sgpr9, $sgpr10_sgpr11, $sgpr12, $sgpr13, $sgpr14, $sgpr15, $vgpr0, $vgpr31
  ; GFX9-NEXT: {{  $}}
  ; GFX9-NEXT:   [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr31
  ; GFX9-NEXT:   [[COPY1:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; GFX9-NEXT:   [[COPY2:%[0-9]+]]:sgpr_32 = COPY $sgpr15
  ; GFX9-NEXT:   [[COPY3:%[0-9]+]]:sgpr_32 = COPY $sgpr14
  ; GFX9-NEXT:   [[COPY4:%[0-9]+]]:sgpr_32 = COPY $sgpr13
  ; GFX9-NEXT:   [[COPY5:%[0-9]+]]:sgpr_32 = COPY $sgpr12
  ; GFX9-NEXT:   [[COPY6:%[0-9]+]]:sgpr_64 = COPY $sgpr10_sgpr11
  ; GFX9-NEXT:   [[COPY7:%[0-9]+]]:sgpr_64 = COPY $sgpr8_sgpr9
  ; GFX9-NEXT:   [[COPY8:%[0-9]+]]:sgpr_64 = COPY $sgpr6_sgpr7
  ; GFX9-NEXT:   [[COPY9:%[0-9]+]]:sgpr_64 = COPY $sgpr4_sgpr5
  ; GFX9-NEXT:   ADJCALLSTACKUP 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX9-NEXT:   [[SI_PC_ADD_REL_OFFSET:%[0-9]+]]:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @near, target-flags(amdgpu-rel32-hi) @near, implicit-def dead $scc
  ; GFX9-NEXT:   [[COPY10:%[0-9]+]]:sgpr_128 = COPY $sgpr0_sgpr1_sgpr2_sgpr3
  ; GFX9-NEXT:   $sgpr4_sgpr5 = COPY [[COPY9]]
  ; GFX9-NEXT:   $sgpr6_sgpr7 = COPY [[COPY8]]
  ; GFX9-NEXT:   $sgpr8_sgpr9 = COPY [[COPY7]]
  ; GFX9-NEXT:   $sgpr10_sgpr11 = COPY [[COPY6]]
  ; GFX9-NEXT:   $sgpr12 = COPY [[COPY5]]
  ; GFX9-NEXT:   $sgpr13 = COPY [[COPY4]]
  ; GFX9-NEXT:   $sgpr14 = COPY [[COPY3]]
  ; GFX9-NEXT:   $sgpr15 = COPY [[COPY2]]
  ; GFX9-NEXT:   $vgpr31 = COPY [[COPY]]
  ; GFX9-NEXT:   $sgpr0_sgpr1_sgpr2_sgpr3 = COPY [[COPY10]]
  ; GFX9-NEXT:   $sgpr30_sgpr31 = SI_CALL killed [[SI_PC_ADD_REL_OFFSET]], @near, csr_amdgpu, implicit $sgpr4_sgpr5, implicit $sgpr6_sgpr7, implicit $sgpr8_sgpr9, implicit $sgpr10_sgpr11, implicit $sgpr12, implicit $sgpr13, implicit $sgpr14, implicit $sgpr15, implicit $vgpr31, implicit $sgpr0_sgpr1_sgpr2_sgpr3
  ; GFX9-NEXT:   ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX9-NEXT:   ADJCALLSTACKUP 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX9-NEXT:   [[SI_PC_ADD_REL_OFFSET1:%[0-9]+]]:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-gotprel32-lo) @far, target-flags(amdgpu-gotprel32-hi) @far, implicit-def dead $scc
  ; GFX9-NEXT:   [[S_LOAD_DWORDX2_IMM:%[0-9]+]]:sreg_64_xexec = S_LOAD_DWORDX2_IMM killed [[SI_PC_ADD_REL_OFFSET1]], 0, 0 :: (dereferenceable invariant load (s64) from got, addrspace 4)
  ; GFX9-NEXT:   [[COPY11:%[0-9]+]]:sgpr_128 = COPY $sgpr0_sgpr1_sgpr2_sgpr3
  ; GFX9-NEXT:   $sgpr4_sgpr5 = COPY [[COPY9]]
  ; GFX9-NEXT:   $sgpr6_sgpr7 = COPY [[COPY8]]
  ; GFX9-NEXT:   $sgpr8_sgpr9 = COPY [[COPY7]]
  ; GFX9-NEXT:   $sgpr10_sgpr11 = COPY [[COPY6]]
  ; GFX9-NEXT:   $sgpr12 = COPY [[COPY5]]
  ; GFX9-NEXT:   $sgpr13 = COPY [[COPY4]]
  ; GFX9-NEXT:   $sgpr14 = COPY [[COPY3]]
  ; GFX9-NEXT:   $sgpr15 = COPY [[COPY2]]
  ; GFX9-NEXT:   $vgpr31 = COPY [[COPY]]
  ; GFX9-NEXT:   $sgpr0_sgpr1_sgpr2_sgpr3 = COPY [[COPY11]]
  ; GFX9-NEXT:   $vgpr0 = COPY [[COPY1]]
  ; GFX9-NEXT:   $sgpr30_sgpr31 = SI_CALL killed [[S_LOAD_DWORDX2_IMM]], @far, csr_amdgpu, implicit $sgpr4_sgpr5, implicit $sgpr6_sgpr7, implicit $sgpr8_sgpr9, implicit $sgpr10_sgpr11, implicit $sgpr12, implicit $sgpr13, implicit $sgpr14, implicit $sgpr15, implicit $vgpr31, implicit $sgpr0_sgpr1_sgpr2_sgpr3, implicit $vgpr0, implicit-def $vgpr0
  ; GFX9-NEXT:   ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX9-NEXT:   [[COPY12:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; GFX9-NEXT:   $vgpr0 = COPY [[COPY12]]
  ; GFX9-NEXT:   SI_RETURN implicit $vgpr0
  ; GFX9-NOT: {{^ +[^ ]}}
  ; GFX9: ...
  ; GFX12-LABEL: name: both
  ; GFX12: bb.0 (%ir-block.0):
  ; GFX12-NEXT:   liveins: $sgpr4_sgpr5, $sgpr6_sgpr7, $sgpr8_sgpr9, $sgpr10_sgpr11, $sgpr12, $sgpr13, $sgpr14, $sgpr15, $vgpr0, $vgpr31
  ; GFX12-NEXT: {{  $}}
  ; GFX12-NEXT:   [[COPY:%[0-9]+]]:vgpr_32 = COPY $vgpr31
  ; GFX12-NEXT:   [[COPY1:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; GFX12-NEXT:   [[COPY2:%[0-9]+]]:sgpr_32 = COPY $sgpr15
  ; GFX12-NEXT:   [[COPY3:%[0-9]+]]:sgpr_32 = COPY $sgpr14
  ; GFX12-NEXT:   [[COPY4:%[0-9]+]]:sgpr_32 = COPY $sgpr13
  ; GFX12-NEXT:   [[COPY5:%[0-9]+]]:sgpr_32 = COPY $sgpr12
  ; GFX12-NEXT:   [[COPY6:%[0-9]+]]:sgpr_64 = COPY $sgpr10_sgpr11
  ; GFX12-NEXT:   [[COPY7:%[0-9]+]]:sgpr_64 = COPY $sgpr8_sgpr9
  ; GFX12-NEXT:   [[COPY8:%[0-9]+]]:sgpr_64 = COPY $sgpr6_sgpr7
  ; GFX12-NEXT:   [[COPY9:%[0-9]+]]:sgpr_64 = COPY $sgpr4_sgpr5
  ; GFX12-NEXT:   ADJCALLSTACKUP 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX12-NEXT:   [[SI_PC_ADD_REL_OFFSET:%[0-9]+]]:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-rel32-lo) @near, target-flags(amdgpu-rel32-hi) @near, implicit-def dead $scc
  ; GFX12-NEXT:   $sgpr4_sgpr5 = COPY [[COPY9]]
  ; GFX12-NEXT:   $sgpr6_sgpr7 = COPY [[COPY8]]
  ; GFX12-NEXT:   $sgpr8_sgpr9 = COPY [[COPY7]]
  ; GFX12-NEXT:   $sgpr10_sgpr11 = COPY [[COPY6]]
  ; GFX12-NEXT:   $sgpr12 = COPY [[COPY5]]
  ; GFX12-NEXT:   $sgpr13 = COPY [[COPY4]]
  ; GFX12-NEXT:   $sgpr14 = COPY [[COPY3]]
  ; GFX12-NEXT:   $sgpr15 = COPY [[COPY2]]
  ; GFX12-NEXT:   $vgpr31 = COPY [[COPY]]
  ; GFX12-NEXT:   $sgpr30_sgpr31 = SI_CALL killed [[SI_PC_ADD_REL_OFFSET]], @near, csr_amdgpu, implicit $sgpr4_sgpr5, implicit $sgpr6_sgpr7, implicit $sgpr8_sgpr9, implicit $sgpr10_sgpr11, implicit $sgpr12, implicit $sgpr13, implicit $sgpr14, implicit $sgpr15, implicit $vgpr31
  ; GFX12-NEXT:   ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX12-NEXT:   ADJCALLSTACKUP 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX12-NEXT:   [[SI_PC_ADD_REL_OFFSET1:%[0-9]+]]:sreg_64 = SI_PC_ADD_REL_OFFSET target-flags(amdgpu-gotprel32-lo) @far, target-flags(amdgpu-gotprel32-hi) @far, implicit-def dead $scc
  ; GFX12-NEXT:   [[S_LOAD_DWORDX2_IMM:%[0-9]+]]:sreg_64_xexec = S_LOAD_DWORDX2_IMM killed [[SI_PC_ADD_REL_OFFSET1]], 0, 0 :: (dereferenceable invariant load (s64) from got, addrspace 4)
  ; GFX12-NEXT:   $sgpr4_sgpr5 = COPY [[COPY9]]
  ; GFX12-NEXT:   $sgpr6_sgpr7 = COPY [[COPY8]]
  ; GFX12-NEXT:   $sgpr8_sgpr9 = COPY [[COPY7]]
  ; GFX12-NEXT:   $sgpr10_sgpr11 = COPY [[COPY6]]
  ; GFX12-NEXT:   $sgpr12 = COPY [[COPY5]]
  ; GFX12-NEXT:   $sgpr13 = COPY [[COPY4]]
  ; GFX12-NEXT:   $sgpr14 = COPY [[COPY3]]
  ; GFX12-NEXT:   $sgpr15 = COPY [[COPY2]]
  ; GFX12-NEXT:   $vgpr31 = COPY [[COPY]]
  ; GFX12-NEXT:   $vgpr0 = COPY [[COPY1]]
  ; GFX12-NEXT:   $sgpr30_sgpr31 = SI_CALL killed [[S_LOAD_DWORDX2_IMM]], @far, csr_amdgpu, implicit $sgpr4_sgpr5, implicit $sgpr6_sgpr7, implicit $sgpr8_sgpr9, implicit $sgpr10_sgpr11, implicit $sgpr12, implicit $sgpr13, implicit $sgpr14, implicit $sgpr15, implicit $vgpr31, implicit $vgpr0, implicit-def $vgpr0
  ; GFX12-NEXT:   ADJCALLSTACKDOWN 0, 0, implicit-def dead $scc, implicit-def $sgpr32, implicit $sgpr32
  ; GFX12-NEXT:   [[COPY10:%[0-9]+]]:vgpr_32 = COPY $vgpr0
  ; GFX12-NEXT:   $vgpr0 = COPY [[COPY10]]
  ; GFX12-NEXT:   SI_RETURN implicit $vgpr0
  ; GFX12-NOT: {{^ +[^ ]}}
  ; GFX12: ...
  call void @near()
  %result = call i32 @far(i32 %v)
  ret i32 %result
}
