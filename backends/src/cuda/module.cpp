#include "cuda/module.hpp"

#include <algorithm>
#include <climits>

#include "cuda/calls.hpp"

namespace octad::detail {

#if CUDART_VERSION >= 12080

namespace {

class CudaModule final : public DeviceModule {
 public:
  CudaModule(int device, std::string_view cubin) : device_(device), cubin_(cubin) {}
  CudaModule(const CudaModule&) = delete;
  CudaModule& operator=(const CudaModule&) = delete;
  ~CudaModule() override {
    if (library_ != nullptr) release_on_device(device_, [&] { return cudaLibraryUnload(library_); });
  }

  void open() {
    const auto load = [&] {
      return cudaLibraryLoadData(&library_, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0);
    };
    check_cuda(on_device(device_, load), "load the kernels");
  }

  [[nodiscard]] std::string binary() const override { return cubin_; }
  /// The compiler keeps a kernel's registers within its `__launch_bounds__`.
  [[nodiscard]] bool fits_device(unsigned /*threads*/) override { return true; }

  int launch(void* queue, const std::string& kernel, std::size_t blocks, std::size_t threads,
             std::span<const KernelArgument> arguments) override {
    if (std::max(blocks, threads) > INT_MAX) return cudaErrorInvalidValue;
    cudaKernel_t found = nullptr;
    if (const cudaError_t result = cudaLibraryGetKernel(&found, library_, kernel.c_str()); result != cudaSuccess)
      return result;
    std::vector<void*> addresses;
    for (const KernelArgument& argument : arguments) addresses.push_back(const_cast<std::uint64_t*>(&argument.bits));
    return cudaLaunchKernel(static_cast<const void*>(found), static_cast<unsigned>(blocks),
                            static_cast<unsigned>(threads), addresses.data(), 0, static_cast<cudaStream_t>(queue));
  }

 private:
  int device_;
  std::string cubin_;  // The driver may read it when a kernel is first launched.
  cudaLibrary_t library_ = nullptr;
};

}  // namespace

std::shared_ptr<DeviceModule> load_cuda_module(int device, std::string_view cubin) {
  auto module = std::make_shared<CudaModule>(device, cubin);
  module->open();
  return module;
}

#else

std::shared_ptr<DeviceModule> load_cuda_module(int /*device*/, std::string_view /*cubin*/) {
  throw Error("generated kernels need a build with CUDA 12.8 or later");
}

#endif

}  // namespace octad::detail
