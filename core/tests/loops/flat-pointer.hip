#include "hip.h"

extern "C" __global__ void horner(const float **rows, float *out, int count) {
  int lane = __builtin_amdgcn_workitem_id_x();
#ifdef ADVICE
  auto row = (const __attribute__((address_space(1))) float *)rows[lane];
#else
  auto row = rows[lane];
#endif
  float sum = 1;
#pragma nounroll
  for (int i = 0; i < count; i++) {
    float first = row[64 * i], second = row[64 * i + 32];
    sum = sum * first + 1;
    sum = sum * sum + 2;
    sum = sum * sum + second;
  }
  out[lane] = sum;
}
