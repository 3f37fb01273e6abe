// Generated kernels are written once for both CUDA and OpenCL. Their dialect is C, with the types `uchar` to `ulong`,
// the overloaded functions of <math.h>, and these macros:
//
//   KERNEL(name, threads, (parameters)) {...}    defines a kernel that has that many threads in each block
//   FUNCTION                                     starts any other function
//   SHARED float items[64];                      declares a block's shared memory, in a kernel's outermost scope
//   IN_GLOBAL float*, IN_SHARED float*           are pointers into global and shared memory
//   thread_in_block(), block_in_grid()           give a thread's position, and grid_blocks() the number of blocks
//   wait_for_block()                             is a barrier for the threads of a block
//
// Neither back end fuses a multiplication with an addition, so arithmetic rounds as it does on the CPU.
#pragma once

#include <string>
#include <string_view>

namespace octad::detail {

inline std::string as_cuda(std::string_view source) {
  return std::string(R"(typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#ifndef KERNEL
#define KERNEL(name, threads, parameters) extern "C" __global__ void __launch_bounds__(threads) name parameters
#endif
#define FUNCTION static __device__ inline
#define SHARED __shared__
#define IN_GLOBAL
#define IN_SHARED
#define thread_in_block() threadIdx.x
#define block_in_grid() blockIdx.x
#define grid_blocks() gridDim.x
#define wait_for_block() __syncthreads()
#line 1
)")
      .append(source);
}

inline std::string as_opencl(std::string_view source) {
  return std::string(R"(#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define KERNEL(name, threads, parameters) \
  kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void name parameters
#define FUNCTION static inline
#define SHARED local
#define IN_GLOBAL global
#define IN_SHARED local
#define thread_in_block() ((uint)get_local_id(0))
#define block_in_grid() ((uint)get_group_id(0))
#define grid_blocks() ((uint)get_num_groups(0))
#define wait_for_block() barrier(CLK_LOCAL_MEM_FENCE)
#line 1
)")
      .append(source);
}

}  // namespace octad::detail
