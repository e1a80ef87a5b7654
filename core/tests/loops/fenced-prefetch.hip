#include "hip.h"
#define FETCH(from, to) __builtin_amdgcn_global_load_lds((GLOBAL void *)(from), (LOCAL void *)(to), 4, 0, 0)
#ifdef ADVICE
#define SYNC() asm volatile("s_waitcnt vmcnt(1) lgkmcnt(0)\ns_barrier" ::: "memory")
#else
#define SYNC() \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local"); \
  __builtin_amdgcn_s_barrier(); \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local")
#endif

// Each step reads the tile that the step before has fetched, and fills one that no wave can still be reading.
#define STEP(read, filled) \
  FETCH(in += 256, filled + thread / 64 * 64); \
  SYNC(); \
  sum = sum * sum + read[255 - thread]

extern "C" __global__ void relay(float *in, float *out, int count) {
  __shared__ float first[256], second[256], third[256];
  int thread = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  FETCH(in += thread, first + thread / 64 * 64);
#pragma nounroll
  for (int i = 0; i < count; i++) {
    STEP(first, second);
    STEP(second, third);
    STEP(third, first);
  }
  out[thread] = sum;
}
