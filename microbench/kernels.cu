#include <octad/cuda.cuh>

#include "synthetic_job.hpp"

OCTAD_CUDA_KERNELS(octad::microbench::SyntheticJob);
