@lds = addrspace(3) global [64 x i32] poison
declare i32 @llvm.amdgcn.workitem.id.x()
declare float @ext(float)
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) !dbg !5 {
entry:
  %a = alloca [8 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %v = load i32, ptr addrspace(1) %q, !dbg !9
    #dbg_value(i32 %v, !8, !DIExpression(), !9)
    #dbg_value(!DIArgList(i32 %v, i32 %n), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
  store volatile i32 %v, ptr addrspace(5) %a
  %c = icmp slt i32 %v, %n, !dbg !9
  br i1 %c, label %"then b", label %end
"then b":
    #dbg_label(!11, !9)
  %w = call i32 asm sideeffect "v_mov_b32 $0, $1 ; hi\0A s_nop 0", "=v,v"(i32 %v)
  fence syncscope("workgroup") release
  store i32 %w, ptr addrspace(3) @lds, !dbg !12
  br label %end
end:
  ret void
}
define float @f(float %x) {
  %y = call float @ext(float %x)
  %z = fmul float %y, 2.5
  ret float %z
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!5 = distinct !DISubprogram(name: "k", scope: !1, file: !1, line: 1, type: !6, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DISubroutineType(types: !{})
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "v", scope: !5, file: !1, line: 2, type: !7)
!9 = !DILocation(line: 2, column: 3, scope: !5)
!11 = !DILabel(scope: !5, name: "lab", file: !1, line: 4)
!12 = !DILocation(line: 7, column: 3, scope: !5, inlinedAt: !9)
