#include "hip.h"

extern "C" __global__ void gather(const float *in, const int *masks, float *out, int count) {
  int lane = __builtin_amdgcn_workitem_id_x(), mask = masks[lane], i = 0;
#ifdef ADVICE
  asm volatile("" :: "v"(mask));
#endif
#pragma nounroll
  do {
    out[64 * i + lane] = in[i ^ mask];
  } while (++i < count);
}
