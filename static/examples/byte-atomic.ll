; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=finalize-isel %s -o -
define i8 @count(ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i8 1 syncscope("agent") acq_rel, align 1
  ret i8 %old
}
