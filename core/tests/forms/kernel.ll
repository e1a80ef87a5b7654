; resume: the blocks' numbers go up by one, as line numbers do
define i32 @resume(ptr addrspace(1) %resume.in, i1 %c) #0 {
  br i1 %c, label %1, label %resume.end
1:
  br label %2
2:
  br label %3
3:
  br label %4
4:                                                ; preds = %3
  br label %5
5:
  br label %6
6:
  br label %7
7:
  fence syncscope("workgroup") release, !mmra !0
  br label %resume.end
resume.end:
  %resume.value = load i32, ptr addrspace(1) %resume.in
  ret i32 %resume.value
}
attributes #0 = { "target-cpu"="gfx1100" }
!0 = !{!"amdgpu-synchronize-as", !"local"}
