#include "hip.h"
#ifdef ADVICE
#define FENCE(order) __builtin_amdgcn_fence(order, "workgroup", "local")
#else
#define FENCE(order) __builtin_amdgcn_fence(order, SCOPE)
#endif

extern "C" __global__ void exchange(float *out, int count) {
  __shared__ float tile[2][256];
  int lane = __builtin_amdgcn_workitem_id_x();
  float sum = lane;
#pragma nounroll
  for (int i = 0; i < count; i++) {
    out[256 * i + lane] = sum;
    tile[i & 1][lane] = sum;
    FENCE(__ATOMIC_RELEASE);
    __builtin_amdgcn_s_barrier();
    FENCE(__ATOMIC_ACQUIRE);
    sum += tile[i & 1][255 - lane];
  }
}
