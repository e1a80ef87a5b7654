; gfx942
; x = id < 20 ? id & 3 : id >> 4;
; do sum += x; while (x-- > 0);
; if (data[id] > 0) data[id] = sum;
lanes:
  s_load_dwordx2 s[0:1], s[0:1], 0x0
  v_cmp_gt_u32 vcc, 20, v0
  s_and_saveexec_b64 s[2:3], vcc     ; if
  s_xor_b64 s[2:3], exec, s[2:3]
  s_cbranch_execz else
  v_and_b32 v1, 3, v0
else:
  s_andn2_saveexec_b64 s[2:3], s[2:3]
  v_lshrrev_b32 v1, 4, v0
  s_or_b64 exec, exec, s[2:3]        ; the join
  v_mov_b32 v2, 0
  s_mov_b64 s[2:3], 0                ; the lanes that have left
loop:
  v_add_u32 v2, v2, v1
  v_cmp_eq_u32 vcc, 0, v1
  v_add_u32 v1, -1, v1
  s_or_b64 s[2:3], vcc, s[2:3]
  s_andn2_b64 exec, exec, s[2:3]
  s_cbranch_execnz loop
  s_or_b64 exec, exec, s[2:3]
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[0:1]
  s_waitcnt vmcnt(0)
  v_cmp_lt_i32 vcc, 0, v1            ; depends on memory
  s_and_saveexec_b64 s[2:3], vcc
  s_cbranch_execz done
  global_store_dword v0, v2, s[0:1]
done:
  s_endpgm
