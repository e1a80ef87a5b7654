declare i32 @llvm.amdgcn.workitem.id.x()
declare float @ext(float)
@g = addrspace(1) global i32 0
define amdgpu_kernel void @k(i32 addrspace(1)* %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, i32 addrspace(1)* %p, i32 %id
  %v = load i32, i32 addrspace(1)* %q
  %c = icmp slt i32 %v, %n
  br i1 %c, label %t, label %end
t:
  %w = call i32 asm sideeffect "v_mov_b32 $0, $1 ; hi\0A s_nop 0", "=v,v"(i32 %v)
  store volatile i32 %w, i32 addrspace(1)* @g
  %y = call float @ext(float 1.0)
  br label %end
end:
  ret void
}
