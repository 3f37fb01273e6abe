#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "cuda/cub_calls.hpp"

namespace octad::detail {
namespace {

// CUB checks its launches by the thread's last error, which other code on this thread may have left behind.
void forget_earlier_error() { cudaGetLastError(); }

}  // namespace

cudaError_t cub_radix_sort(void* scratch, std::size_t& bytes, SortArrays from, SortArrays to, std::uint32_t count,
                           cudaStream_t stream) {
  forget_earlier_error();
  return cub::DeviceRadixSort::SortPairs(scratch, bytes, from.digits, to.digits, from.entries, to.entries, count, 0, 64,
                                         stream);
}

cudaError_t cub_running_sum(void* scratch, std::size_t& bytes, std::uint32_t* numbers, std::uint32_t count,
                            cudaStream_t stream) {
  forget_earlier_error();
  return cub::DeviceScan::InclusiveSum(scratch, bytes, numbers, numbers, count, stream);
}

}  // namespace octad::detail
