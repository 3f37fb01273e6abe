#pragma once

#ifdef OCTAD_APPS_HAVE_CUDA
#include <octad/cuda.cuh>
#endif

namespace octad::apps {

/// The job, with the kernels for each kind of device that this build has.
template <class Job>
auto on_devices(const Job& job) {
#ifdef OCTAD_APPS_HAVE_CUDA
  return with_cuda(job);
#else
  return job;
#endif
}

}  // namespace octad::apps
