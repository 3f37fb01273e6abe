#include <octad/cuda.cuh>

#include "jobs/count.hpp"
#include "jobs/sort_integers.hpp"
#include "jobs/wordcount.hpp"

OCTAD_CUDA_KERNELS(octad::apps::Integers);
OCTAD_CUDA_KERNELS(octad::apps::LineCount);
OCTAD_CUDA_KERNELS(octad::apps::WordCount);
