#pragma once

#include "device/opencl/cost_model.hpp"
#include "workload/workload.hpp"

namespace octad::microbench {

/// What the workload asks of that device's kernels. It looks at the input to see how its keys repeat.
detail::KernelLoad kernel_load_of(const Workload& workload, const detail::DeviceProfile& device);

}  // namespace octad::microbench
