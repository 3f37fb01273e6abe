// Checks that the simulator is as unforgiving as the other tests assume.
#include <cuda_runtime.h>
#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <octad/detail/device/simt.cuh>
#include <simulator.hpp>
#include <vector>

#include "support/pipe.hpp"

namespace octad::test {
namespace {

namespace simt = detail::simt;

constexpr unsigned threads = 64;
using Numbers = std::array<unsigned, threads>;

/// A stream, with one array on the device and one in pinned memory.
class Fixture {
 public:
  explicit Fixture(std::uint64_t seed = 1) {
    simulator::restart({.seed = seed});
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(reinterpret_cast<void**>(&device), sizeof(Numbers));
    cudaMallocHost(reinterpret_cast<void**>(&host), sizeof(Numbers));
  }
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;
  ~Fixture() {
    cudaStreamDestroy(stream);
    cudaFree(device);
    cudaFreeHost(host);
  }

  void launch(void (*kernel)(Numbers*)) {
    const cudaLaunchConfig_t config{1, threads, sizeof(Numbers), stream};
    cudaLaunchKernelEx(&config, kernel, device);
  }

  [[nodiscard]] cudaError_t fetch() const {
    cudaMemcpyAsync(host, device, sizeof(Numbers), cudaMemcpyDeviceToHost, stream);
    return cudaStreamSynchronize(stream);
  }

  cudaStream_t stream = nullptr;
  Numbers* device = nullptr;
  Numbers* host = nullptr;
};

template <bool with_barrier>
__global__ void reverse(Numbers* out) {
  simt::shared<Numbers>()[threadIdx.x] = threadIdx.x;
  if (with_barrier) __syncthreads();
  (*out)[threadIdx.x] = simt::shared<Numbers>()[threads - 1 - threadIdx.x];
}

__global__ void half_wait(Numbers* /*out*/) {
  if (threadIdx.x % 2 == 0) __syncthreads();
}

Numbers result_of(void (*kernel)(Numbers*), std::uint64_t seed) {
  Fixture fixture(seed);
  fixture.launch(kernel);
  REQUIRE(fixture.fetch() == cudaSuccess);
  return *fixture.host;
}

TEST_CASE("without its barrier, a kernel reads poison, in places that the seed settles") {
  CHECK(std::ranges::is_sorted(result_of(reverse<true>, 1), std::greater{}));
  CHECK(std::ranges::count(result_of(reverse<false>, 1), 0xA5A5A5A5) == threads / 2);
  CHECK(result_of(reverse<false>, 1) == result_of(reverse<false>, 1));
  CHECK(result_of(reverse<false>, 1) != result_of(reverse<false>, 2));
}

TEST_CASE("a barrier that only some threads reach fails that call and all later ones") {
  Fixture fixture;
  fixture.launch(half_wait);
  CHECK(fixture.fetch() == cudaErrorLaunchFailure);
  CHECK(cudaMemsetAsync(fixture.device, 0, 1, fixture.stream) == cudaErrorLaunchFailure);
}

TEST_CASE("a copy reads its pinned buffer only when something waits for it") {
  const Fixture fixture;
  fixture.host->fill(1);
  cudaMemcpyAsync(fixture.device, fixture.host, sizeof(Numbers), cudaMemcpyHostToDevice, fixture.stream);
  fixture.host->fill(2);
  CHECK(fixture.fetch() == cudaSuccess);
  CHECK(fixture.host->front() == 2);
}

TEST_CASE("device memory starts as poison, and the host cannot read it") {
  const Fixture fixture;
  CHECK(fixture.fetch() == cudaSuccess);
  CHECK(fixture.host->front() == 0xCDCDCDCD);
  CHECK(cudaMemsetAsync(fixture.device, 0, sizeof(Numbers) + 1, fixture.stream) == cudaErrorInvalidValue);
  Pipe pipe;
  // The operating system cannot read the address.
  CHECK_THROWS(pipe.write({reinterpret_cast<const char*>(fixture.device), 1}));
}

}  // namespace
}  // namespace octad::test
