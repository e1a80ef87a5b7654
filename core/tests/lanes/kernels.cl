// Divergent kernels. Each mark becomes an s_sleep, and mod.rs says which marks each work-item passes.

#define ID __builtin_amdgcn_workitem_id_x()
#define MARK __builtin_amdgcn_s_sleep
#define LOOP _Pragma("nounroll") for

kernel void arms() {
  unsigned i = ID;
  if (i < 20) {
    MARK(1);
    if (i & 1) MARK(2);
  } else {
    MARK(3);
    if (i % 3 == 0) MARK(4);
  }
  MARK(5);
}

kernel void trips() {
  unsigned i = ID;
  LOOP (unsigned n = 0; n < (i & 3); n++) MARK(1);
  MARK(2);
}

kernel void collatz() {
  unsigned x = (ID & 3) + 1;
  while (x != 1) {
    MARK(1);
    x = x & 1 ? 3 * x + 1 : x / 2;
  }
  MARK(2);
}

kernel void lane() {
  int l = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  if (l - 9 < 0 || l / 5 == 4) MARK(1);
  else if (l % 7 == 2) MARK(2);
  MARK(3);
}

kernel void breaks() {
  unsigned i = ID, n;
  LOOP (n = 0; n < 4; n++) {
    if (i * n > 70) {
      MARK(1);
      break;
    }
    if ((i ^ n) & 2) continue;
    MARK(2);
  }
  if (n == 2) MARK(3);
}

kernel void tree() {
  unsigned i = ID;
  LOOP (unsigned s = 64; s > 4; s >>= 1) {
    if (i < s) MARK(1);
    if (i % (2 * s) == 0) MARK(2);
  }
}

kernel void cases() {
  switch (ID % 5) {
  case 0: MARK(1); break;
  case 1: MARK(2);
  case 3: MARK(3); break;
  default: MARK(4);
  }
  MARK(5);
}

kernel void wide() {
  LOOP (unsigned long i = ID; i < 150; i += 50) MARK(1);
  MARK(2);
}

kernel void merged() {
  unsigned i = ID, x, y;
  if (i & 4) {
    MARK(1);
    x = i * 3, y = 7;
  } else {
    MARK(2);
    x = i + 40, y = i >> 1;
  }
  if (x > 60 && y != 13) MARK(3);
}
