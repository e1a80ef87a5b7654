// C = scale * A * transpose(B) in tiles of 32 by 32, for gfx942. static/examples/gemm.s is compiled from this.
// The tiles of A, and those of B, lie one after another, with one to spare at the end.
#include "hip.h"
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
typedef _Float16 half8 __attribute__((ext_vector_type(8)));
typedef float float4 __attribute__((ext_vector_type(4)));
#define SYNC() \
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local"); \
  __builtin_amdgcn_s_barrier(); \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local")

extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(256, 256)))
void gemm(const half8 *a, const half8 *b, const float *scales, float4 *c, int steps, int columns) {
  __shared__ half8 tileA[2][256], tileB[2][256];
  unsigned thread = __builtin_amdgcn_workitem_id_x(), lane = thread % 64, wave = thread / 64;
  unsigned row = __builtin_amdgcn_workgroup_id_y(), column = __builtin_amdgcn_workgroup_id_x();
  a += row * steps * 256 + thread;
  b += column * steps * 256 + thread;
  tileA[0][thread] = *a;
  tileB[0][thread] = *b;
  SYNC();
  float scale = scales[row];
#ifdef USE_SCALE
  asm volatile("" :: "s"(scale));
#endif
  float4 sum = {};
#pragma nounroll
  for (int step = 1; step <= steps; step++) {
    half8 nextA = a[256 * step], nextB = b[256 * step];
#ifdef KEEP_LOADS_FIRST
    __builtin_amdgcn_sched_barrier(0);
#endif
    auto x = (const half4 *)tileA[~step & 1] + wave / 2 * 256 + lane;
    auto y = (const half4 *)tileB[~step & 1] + wave % 2 * 256 + lane;
#pragma unroll
    for (int k = 0; k < 256; k += 64)
      sum = __builtin_amdgcn_mfma_f32_16x16x16f16(x[k], y[k], sum, 0, 0, 0);
    tileA[step & 1][thread] = nextA;
    tileB[step & 1][thread] = nextB;
    SYNC();
  }
  c[(row * columns + column) * 256 + thread] = scale * sum;
}
