#include "device.hpp"

#include "cuda/calls.hpp"
#include "cuda/queue.hpp"

namespace octad::detail {
namespace {

/// The kernels need threads of a warp that make progress by themselves, and the toolkit starts here.
constexpr int oldest_architecture = 75;

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int number) : number_(number) {
    check_cuda(cudaGetDeviceProperties(&properties_, number), "describe a device");
  }

  [[nodiscard]] bool supported() const { return 10 * properties_.major + properties_.minor >= oldest_architecture; }
  [[nodiscard]] std::string name() const override { return properties_.name; }
  [[nodiscard]] unsigned multiprocessors() const override {
    return static_cast<unsigned>(properties_.multiProcessorCount);
  }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check_cuda(on_device(number_, [&] { return cudaMemGetInfo(&free, &total); }), "start a device");
    return free;
  }

  std::byte* allocate(Space space, std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t result = on_device(
        number_, [&] { return space == Space::device ? cudaMalloc(&memory, bytes) : cudaMallocHost(&memory, bytes); });
    if (result == cudaSuccess) return static_cast<std::byte*>(memory);
    if (memory != nullptr) free(space, static_cast<std::byte*>(memory));
    result == cudaErrorMemoryAllocation ? ignore_cuda(result) : check_cuda(result, "allocate memory");
    return nullptr;
  }

  void free(Space space, std::byte* memory) noexcept override {
    release_on_device(number_, [&] { return space == Space::device ? cudaFree(memory) : cudaFreeHost(memory); });
  }

  std::unique_ptr<DeviceQueue> make_queue() override { return make_cuda_queue(number_); }

 private:
  int number_;
  cudaDeviceProp properties_{};
};

std::vector<std::unique_ptr<Device>> find_devices() {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaErrorInsufficientDriver) {
    ignore_cuda(result);
    throw Error("there is no NVIDIA driver, or it is too old for CUDA " + std::to_string(CUDART_VERSION / 1000));
  }
  check_cuda(result, "find a device");
  std::vector<std::unique_ptr<Device>> devices;
  for (int number = 0; number < count; ++number) {
    if (auto device = std::make_unique<CudaDevice>(number); device->supported()) devices.push_back(std::move(device));
  }
  if (devices.empty()) throw Error("there is no GPU of compute capability 7.5 or later");
  return devices;
}

}  // namespace

bool link_cuda() {  // Declared in <octad/cuda.cuh>.
  find_cuda_devices = find_devices;
  return true;
}

}  // namespace octad::detail
