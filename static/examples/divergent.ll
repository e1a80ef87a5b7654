; RUN: llc -mtriple=amdgcn -mcpu=gfx942 -stop-after=finalize-isel %s -o -
define i32 @receive(ptr addrspace(1) %flag, ptr addrspace(1) %data, i32 %wanted) {
entry:
  %skips = icmp eq i32 %wanted, 0
  br i1 %skips, label %done, label %spin

spin:
  %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
  %ready = icmp eq i32 %seen, %wanted
  br i1 %ready, label %read, label %spin

read:
  %value = load i32, ptr addrspace(1) %data
  br label %done

done:
  %result = phi i32 [ 0, %entry ], [ %value, %read ]
  ret i32 %result
}
