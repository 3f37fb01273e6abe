#include "script/device_work.hpp"

#include <algorithm>
#include <deque>

#include "device/device_memory.hpp"
#include "script/compile/limits.hpp"
#include "script/interpret/algebra.hpp"
#include "script/interpret/shared_library.hpp"
#include "script/limits.hpp"
#include "support/arithmetic.hpp"

namespace octad::script {
namespace {

/// A device stream, with the arrays that it works on. They are staged through pinned memory in both directions.
class StagedStream {
 public:
  explicit StagedStream(detail::DeviceMemory& memory) : memory_(memory), queue_(memory.device().make_queue()) {}

  detail::DeviceQueue& queue() { return *queue_; }

  /// Queues a copy of the array to the device, and returns its address there.
  double* upload(const KernelArray& array) {
    Copy& copy = copies_.emplace_back(Copy{array, {memory_, detail::Space::pinned}, {memory_, detail::Space::device}});
    const std::size_t room = std::max<std::size_t>(array.size, 1);
    std::copy_n(array.data, array.size, copy.pinned.reserve<double>(room));
    auto* const there = copy.on_device.reserve<double>(room);
    queue_->copy_in(copy.on_device.data(), copy.pinned.data(), room * sizeof(double));
    return there;
  }

  /// Waits for the stream, and brings back the writable arrays.
  void finish() {
    const auto comes_back = [](const Copy& copy) { return copy.array.writable != nullptr && copy.array.size != 0; };
    for (const Copy& copy : copies_) {
      if (comes_back(copy))
        queue_->copy_out(copy.pinned.data(), copy.on_device.data(), copy.array.size * sizeof(double));
    }
    queue_->finish();
    for (Copy& copy : copies_) {
      if (comes_back(copy)) std::copy_n(copy.pinned.reserve<double>(0), copy.array.size, copy.array.writable);
    }
  }

 private:
  struct Copy {
    KernelArray array;
    detail::DeviceBuffer pinned;
    detail::DeviceBuffer on_device;
  };

  detail::DeviceMemory& memory_;
  std::deque<Copy> copies_;
  std::unique_ptr<detail::DeviceQueue> queue_;  // It comes last, so that it stops before the buffers are freed.
};

/// The part of cuBLAS that scripts use. It is declared here, so that building needs no CUDA toolkit. Each function
/// returns 0 for success.
struct Cublas {
  using Handle = CublasHandle;

  [[nodiscard]] bool is_complete() const {
    return create != nullptr && destroy != nullptr && set_stream != nullptr && multiply != nullptr;
  }

  SharedLibrary library{"libcublas.so.13", "libcublas.so.12", "libcublas.so"};
  using Multiply = int(Handle*, int, int, int, int, int, const double*, const double*, int, const double*, int,
                       const double*, double*, int);
  int (*create)(Handle**) = library.find<int(Handle**)>("cublasCreate_v2");
  int (*destroy)(Handle*) = library.find<int(Handle*)>("cublasDestroy_v2");
  int (*set_stream)(Handle*, void*) = library.find<int(Handle*, void*)>("cublasSetStream_v2");
  Multiply* multiply = library.find<Multiply>("cublasDgemm_v2");
};

const Cublas& loaded_cublas() {
  static const Cublas cublas;
  return cublas;
}

}  // namespace

std::string source_for_block(const std::string& source, unsigned threads) {
  return "#define BLOCK_THREADS " + std::to_string(threads) + '\n' + source;
}

DeviceCode build_for_device(detail::Device& device, const Kernel& kernel) {
  return detail::build_to_fit(std::min(limits::block_threads, device.block_limits().threads), [&](unsigned threads) {
    return device.build_generated(source_for_block(kernel.source, threads));
  });
}

std::vector<double> run_on_device(detail::DeviceMemory& memory, const DeviceCode& code, const Kernel& kernel,
                                  std::span<const KernelArray> arrays) {
  const detail::Device& device = memory.device();
  const std::size_t blocks = std::min(detail::divide_up(kernel.iterations, code.threads),
                                      device.multiprocessors() * limits::blocks_per_multiprocessor);
  const std::size_t lanes = blocks * code.threads;
  std::vector<double> accumulators(lanes * kernel.folds.size());
  kernel.clear(accumulators);

  // A GPU wants neighbouring threads on neighbouring elements, but a CPU wants a contiguous range for each thread.
  const std::uint64_t lane_step = device.is_host_cpu() ? detail::divide_up(kernel.iterations, lanes) : 1;
  const std::uint64_t step = device.is_host_cpu() ? 1 : lanes;
  StagedStream staged(memory);
  std::vector<detail::KernelArgument> arguments{
      lane_step, step, std::uint64_t{kernel.iterations},
      staged.upload({kernel.parameters.data(), nullptr, kernel.parameters.size()}),
      staged.upload({accumulators.data(), accumulators.data(), accumulators.size()})};
  for (const KernelArray& array : arrays) arguments.emplace_back(staged.upload(array));
  code.module->run(staged.queue(), "parfor", blocks, code.threads, arguments);
  staged.finish();

  std::vector<double> totals = kernel.empty_totals();
  kernel.fold(totals, accumulators);
  return totals;
}

CublasProducts::~CublasProducts() {
  if (handle_ != nullptr) loaded_cublas().destroy(handle_);
}

bool CublasProducts::multiply(detail::DeviceMemory& memory, const Matrix& left, const Matrix& right, Matrix& product) {
  const Cublas& cublas = loaded_cublas();
  if (!cublas.is_complete()) return false;
  const int rows = blas_length(left.rows());
  const int depth = blas_length(left.columns());
  const int columns = blas_length(right.columns());

  StagedStream staged(memory);
  bool has_handle = false;
  staged.queue().launch([&](void*) {
    const std::lock_guard lock(mutex_);
    if (handle_ == nullptr && cublas.create(&handle_) != 0) handle_ = nullptr;
    has_handle = handle_ != nullptr;
    return 0;
  });
  if (!has_handle) return false;

  const double* const first = staged.upload({left.data(), nullptr, left.size()});
  const double* const second = staged.upload({right.data(), nullptr, right.size()});
  double* const result = staged.upload({product.data(), product.mutable_elements().data(), product.size()});
  int status = 0;
  staged.queue().launch([&](void* stream) {
    constexpr int untransposed = 0;
    const double one = 1;
    const double zero = 0;
    const std::lock_guard lock(mutex_);
    status = cublas.set_stream(handle_, stream);
    if (status != 0) return 0;
    status = cublas.multiply(handle_, untransposed, untransposed, rows, columns, depth, &one, first, rows, second,
                             depth, &zero, result, rows);
    return 0;
  });
  if (status != 0) refuse("cuBLAS cannot multiply: its status is {}", status);
  staged.finish();
  return true;
}

}  // namespace octad::script
