#include "hip.h"
#define FETCH(from, to) __builtin_amdgcn_global_load_lds((GLOBAL void *)(from), (LOCAL void *)(to), 4, 0, 0)

extern "C" __global__ void mirror(float *in, float *out, int count) {
#ifdef ADVICE
  __shared__ float even[64], odd[64];
#else
  __shared__ float tiles[2][64];
  float *even = tiles[0], *odd = tiles[1];
#endif
  int lane = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  FETCH(in + lane, even);
#pragma nounroll
  for (int i = 0; i < count; i += 128) {
    FETCH(in + i + 64 + lane, odd);
    sum += even[63 - lane];
    __builtin_amdgcn_sched_barrier(0);
    FETCH(in + i + 128 + lane, even);
    sum *= odd[63 - lane];
    __builtin_amdgcn_sched_barrier(0);
  }
  out[lane] = sum;
}
