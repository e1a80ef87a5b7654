; Two tiles in LDS take turns: one is filled while the other is summed. The kernel waits by hand for all but the
; newest load.
target triple = "amdgcn-amd-amdhsa"

@even = internal addrspace(3) global [64 x i32] poison
@odd = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @staged(<4 x i32> %source, ptr addrspace(1) %sums) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %lane, 2
  %second = add i32 %first, 256
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %source, ptr addrspace(3) @even, i32 4, i32 %first, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %source, ptr addrspace(3) @odd, i32 4, i32 %second, i32 0, i32 0, i32 0)
  call void @llvm.amdgcn.s.waitcnt(i32 3953) ; vmcnt(1)
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  %mirrored = sub i32 63, %lane
  %in.even = getelementptr i32, ptr addrspace(3) @even, i32 %mirrored
  %a = load i32, ptr addrspace(3) %in.even
  call void @llvm.amdgcn.s.waitcnt(i32 3952) ; vmcnt(0)
  call void @llvm.amdgcn.s.barrier()
  %in.odd = getelementptr i32, ptr addrspace(3) @odd, i32 %mirrored
  %b = load i32, ptr addrspace(3) %in.odd
  %sum = add i32 %a, %b
  %slot = getelementptr i32, ptr addrspace(1) %sums, i32 %lane
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
