#pragma once

#include <octad/octad.hpp>
#include <octad/opencl_options.hpp>

#ifdef OCTAD_APPS_HAVE_CUDA
#include <octad/cuda.cuh>
#endif
#ifdef OCTAD_APPS_HAVE_OPENCL
#include <octad/opencl.hpp>
#endif

namespace octad::apps {

/// Returns the job with its kernels for each kind of device that this build has. Only a portable job runs on OpenCL.
template <class Job>
auto on_devices(const Job& job, [[maybe_unused]] const OpenClOptions& options = {}) {
#ifdef OCTAD_APPS_HAVE_CUDA
  const auto on_cuda = with_cuda(job);
#else
  const Job& on_cuda = job;
#endif
#ifdef OCTAD_APPS_HAVE_OPENCL
  if constexpr (requires { Job::text; }) {
    return with_opencl(on_cuda, options);
  } else
#endif
  {
    return on_cuda;
  }
}

}  // namespace octad::apps
