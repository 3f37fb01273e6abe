#pragma once

/// Marks a function that kernels call too.
#ifdef __CUDACC__
#define OCTAD_FN __host__ __device__
#else
#define OCTAD_FN
#endif
