// Portable jobs on OpenCL devices. Link octad::opencl.
#pragma once

#include <octad/detail/device/opencl_program.hpp>
#include <octad/octad.hpp>
#include <octad/opencl_options.hpp>
#include <string>
#include <utility>

namespace octad {

namespace detail {
inline const bool opencl_is_linked = link_opencl();
}

/// Returns a copy of a portable job that `Backend::opencl`, `all` and `automatic` can also run on OpenCL devices.
template <class Job>
detail::WithOpenCl<Job> with_opencl(const Job& job, OpenClOptions options = {}) {
  detail::check_portable<Job>();
  return {job, std::move(options)};
}

/// Returns the job's kernels in OpenCL C, for an ahead-of-time compiler. Give that compiler's output as
/// `OpenClOptions::binary`.
template <class Job>
std::string opencl_source(const Job& job, const OpenClOptions& options = {}) {
  detail::check_portable<Job>();
  return detail::source_to_precompile(detail::describe_portable(job), options);
}

}  // namespace octad
