// Portable jobs on OpenCL devices. Link the CMake target octad::opencl.
//
//     OCTAD_PORTABLE_JOB(LastDigits,
//       typedef ulong Item;
//       typedef ulong Key;
//       typedef uint Value;
//       OCTAD_MAP(Item index) { emit(index % 10, 1); }
//       OCTAD_COMBINE(Value a, Value b) { return a + b; }
//     );
//
//     octad::Runtime runtime;
//     const auto job = octad::with_opencl(LastDigits{});
//     const auto counts = octad::run(runtime, job, octad::indices(1000), {.backend = octad::Backend::opencl});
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
