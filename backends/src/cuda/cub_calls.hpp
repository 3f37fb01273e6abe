// The two device-wide algorithms that come from CUB. With no `scratch`, each only says how many `bytes` it needs.
#pragma once

#include <cuda_runtime.h>

#include "device/device.hpp"

namespace octad::detail {

cudaError_t cub_radix_sort(void* scratch, std::size_t& bytes, SortArrays from, SortArrays to, std::uint32_t count,
                           cudaStream_t stream);
cudaError_t cub_running_sum(void* scratch, std::size_t& bytes, std::uint32_t* numbers, std::uint32_t count,
                            cudaStream_t stream);

}  // namespace octad::detail
