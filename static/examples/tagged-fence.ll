; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 -stop-after=finalize-isel %s -o -
define void @publish(ptr addrspace(1) %log, ptr addrspace(3) %data, ptr addrspace(3) %flag, i32 %value) {
  store i32 %value, ptr addrspace(1) %log
  store i32 %value, ptr addrspace(3) %data
  fence syncscope("workgroup") release, !mmra !0
  store atomic i32 1, ptr addrspace(3) %flag syncscope("workgroup") monotonic, align 4
  fence syncscope("workgroup") release
  store atomic i32 2, ptr addrspace(3) %flag syncscope("workgroup") monotonic, align 4
  ret void
}

!0 = !{!"amdgpu-synchronize-as", !"local"}
