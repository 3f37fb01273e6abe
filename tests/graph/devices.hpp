#pragma once

#include <octad/runtime.hpp>
#include <vector>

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

}  // namespace octad::test
