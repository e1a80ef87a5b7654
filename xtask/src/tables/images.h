// What LLVM knows of an image instruction. Its libraries export this, but no installed header declares it.
#pragma once

#include <cstdint>

namespace llvm::AMDGPU {
struct MIMGBaseOpcodeInfo {
  unsigned base;
  bool store, atomic, atomic_x2, sampler, gather4;
  uint8_t extra_arguments;
  bool gradients, g16, coordinates, lod, has_d16, msaa, bvh, a16, no_return, point_sample_accel;
};
const MIMGBaseOpcodeInfo *getMIMGBaseOpcode(unsigned);
} // namespace llvm::AMDGPU
