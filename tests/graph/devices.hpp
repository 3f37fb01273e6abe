#pragma once

#include <octad/runtime.hpp>
#include <vector>

#include "device/device_set.hpp"

#ifdef OCTAD_TESTS_HAVE_CUDA
#include <octad/cuda.cuh>
#endif
#ifdef OCTAD_TESTS_HAVE_OPENCL
#include <octad/opencl.hpp>
#endif

namespace octad::test {

/// The kinds of device that this build and this machine have.
inline std::vector<Backend> device_backends(const Runtime& runtime) {
  std::vector<Backend> found;
  for (const auto& status : runtime.info().backends) {
    if (status.available && status.backend != Backend::cpu) found.push_back(status.backend);
  }
  return found;
}

/// The condition on which `doctest::skip` skips a test that needs a device. doctest evaluates it before `main`, so it
/// asks the drivers directly and starts no workers.
inline bool has_no_device() {
  static const bool none = detail::DeviceSet(Backend::cuda, {}).devices().empty() &&
                           detail::DeviceSet(Backend::opencl, {}).devices().empty();
  return none;
}

}  // namespace octad::test
