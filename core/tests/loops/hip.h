// What these kernels need of HIP's headers, so that clang alone compiles them.
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))
