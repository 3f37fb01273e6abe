#include <octad/cuda.cuh>

#include "jobs/count.hpp"
#include "jobs/ep.hpp"
#include "jobs/histogram.hpp"
#include "jobs/kmeans.hpp"
#include "jobs/linreg.hpp"
#include "jobs/match.hpp"
#include "jobs/nbody.hpp"
#include "jobs/pageviews.hpp"
#include "jobs/product.hpp"
#include "jobs/sort_integers.hpp"
#include "jobs/wordcount.hpp"

OCTAD_CUDA_KERNELS(octad::apps::GaussianPairs);
OCTAD_CUDA_KERNELS(octad::apps::Gravity);
OCTAD_CUDA_KERNELS(octad::apps::Histogram);
OCTAD_CUDA_KERNELS(octad::apps::Integers);
OCTAD_CUDA_KERNELS(octad::apps::LineCount);
OCTAD_CUDA_KERNELS(octad::apps::Match);
OCTAD_CUDA_KERNELS(octad::apps::Moments);
OCTAD_CUDA_KERNELS(octad::apps::PageViews);
OCTAD_CUDA_KERNELS(octad::apps::Moves);
OCTAD_CUDA_KERNELS(octad::apps::Product);
OCTAD_CUDA_KERNELS(octad::apps::Visits);
OCTAD_CUDA_KERNELS(octad::apps::WordCount);
