#pragma once

#include "device/opencl/cost_model.hpp"
#include "workload/workload.hpp"

namespace octad::microbench {

/// Describes the workload to the cost model of `device`'s kernels. It samples the input to see how often the keys
/// repeat.
detail::KernelLoad kernel_load_of(const Workload& workload, const detail::DeviceProfile& device);

}  // namespace octad::microbench
