.macro PAD
  s_sleep 1
  s_sleep 2
.endm
.macro FETCH to
  PAD
  ds_read_b32 \to, v0
  v_not_b32_e32 v9, \to
.endm
