#include "device/device.hpp"

#include "cuda/calls.hpp"
#include "cuda/compiler.hpp"
#include "cuda/module.hpp"
#include "cuda/queue.hpp"
#include "jit/dialect.hpp"

namespace octad::detail {
namespace {

/// The kernels need the threads of a warp to make progress independently, and CUDA 13 supports no older GPU.
constexpr int oldest_architecture = 75;

class CudaDevice final : public Device, Compiler {
 public:
  explicit CudaDevice(int number) : number_(number) {
    check_cuda(cudaGetDeviceProperties(&properties_, number), "describe a device");
    compiler_ = make_cuda_compiler(architecture());
  }

  [[nodiscard]] int architecture() const { return 10 * properties_.major + properties_.minor; }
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

  [[nodiscard]] std::optional<Space> space_of(const void* memory) const override {
    cudaPointerAttributes found{};
    check_cuda(on_device(number_, [&] { return cudaPointerGetAttributes(&found, memory); }), "look at the input");
    if (found.type == cudaMemoryTypeHost) return Space::pinned;
    if (found.type == cudaMemoryTypeManaged || (found.type == cudaMemoryTypeDevice && found.device == number_))
      return Space::device;
    return std::nullopt;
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

  [[nodiscard]] BlockLimits block_limits() const override {
    return {static_cast<unsigned>(properties_.maxThreadsPerBlock), properties_.sharedMemPerBlock, true};
  }

  std::shared_ptr<DeviceModule> build_generated(const std::string& source) override {
    return std::static_pointer_cast<DeviceModule>(jit_.build(as_cuda(source), ""));
  }

 private:
  [[nodiscard]] std::string identity() const override { return compiler_->identity(); }
  std::shared_ptr<Module> compile(const std::string& source, const std::string& options) override {
    return load(compiler_->compile(source, options)->binary());
  }
  std::shared_ptr<Module> load(std::string_view binary) override { return load_cuda_module(number_, binary); }

  int number_;
  cudaDeviceProp properties_{};
  std::unique_ptr<Compiler> compiler_;
  Jit jit_{*this};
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
    auto device = std::make_unique<CudaDevice>(number);
    if (device->architecture() >= oldest_architecture) devices.push_back(std::move(device));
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
