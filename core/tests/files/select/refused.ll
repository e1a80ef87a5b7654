; RUN: not llc -mtriple=amdgcn -mcpu=gfx900 -stop-after=finalize-isel %s -o /dev/null 2>&1 | FileCheck %s
; NO-UPDATE: these are mirx's own errors.

; CHECK: line [[@LINE+1]]: error: the type `float` is outside {{.*}} -stop-before=si-insert-waitcnts
define void @real(float %x) {
  ret void
}

; CHECK: line [[@LINE+1]]: error: the calling convention `amdgpu_kernel` is outside
define amdgpu_kernel void @kernel() {
  ret void
}

define void @stack() {
; CHECK: line [[@LINE+1]]: error: `alloca` is outside
  %slot = alloca i32, addrspace(5)
  ret void
}

define i32 @mistyped(i64 %x) {
; CHECK: line [[@LINE+1]]: error: `%x` has the type `i64`, but `i32` is needed
  ret i32 %x
}

define void @misaligned(ptr %p) {
; CHECK: line [[@LINE+1]]: error: an atomic `i32` needs `align 4` or more
  store atomic i32 0, ptr %p release, align 2
  ret void
}

define i32 @too_early(i32 %x) {
; CHECK: line [[@LINE+1]]: error: the value from line [[@LINE+2]] is not defined on every path
  %a = add i32 %b, 1
  %b = add i32 %x, 1
  ret i32 %a
}

define void @two_entries(i1 %c) {
  br i1 %c, label %a, label %b
a:
  br label %b
b:
; CHECK: line [[@LINE+1]]: error: irreducible control flow
  br label %a
}
