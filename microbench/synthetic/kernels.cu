#include <octad/cuda.cuh>

#include "synthetic/synthetic_job.hpp"

OCTAD_CUDA_KERNELS(octad::microbench::SyntheticJob);
