#include "script/runtime_machine.hpp"

#include <atomic>
#include <chrono>
#include <octad/jobs.hpp>
#include <octad/loops.hpp>
#include <octad/run.hpp>

#include "device/device_module.hpp"
#include "jit/host_compiler.hpp"
#include "os/cgroup.hpp"
#include "runtime/engine.hpp"
#include "script/compile/host_code.hpp"
#include "script/compile/limits.hpp"
#include "script/device_work.hpp"
#include "script/interpret/matrix.hpp"
#include "script/limits.hpp"
#include "script/parse/error.hpp"
#include "support/arithmetic.hpp"

namespace octad::script {
namespace {

using HostFunction = void(long, long, const double*, double*, const double* const*);

double seconds_since(detail::Instant start) {
  return std::chrono::duration<double>(detail::Clock::now() - start).count();
}

detail::DeviceMemory& first_device(Runtime& runtime, Backend backend) {
  return *engine_of(runtime).devices(backend).devices().front();
}

/// Runs a kernel on the workers. The loop alone decides how it is cut into units, and their totals are folded in order,
/// so the rounding is the same for any number of workers.
class HostLoop {
 public:
  HostLoop(const Kernel& kernel, HostFunction* function, std::span<const KernelArray> arrays)
      : kernel_(kernel),
        function_(function),
        length_(unit_length(kernel)),
        totals_(detail::divide_up(kernel.iterations, length_)) {
    for (const KernelArray& array : arrays) arrays_.push_back(array.data);
  }

  [[nodiscard]] std::size_t units() const { return totals_.size(); }

  void run_unit(std::size_t unit) {
    if (unit > failed_unit_) return;
    std::vector<double> accumulators(limits::host_lanes * kernel_.folds.size());
    kernel_.clear(accumulators);
    function_(static_cast<long>(unit * length_), static_cast<long>(std::min((unit + 1) * length_, kernel_.iterations)),
              kernel_.parameters.data(), accumulators.data(), arrays_.data());
    kernel_.fold(totals_[unit] = kernel_.empty_totals(), accumulators);
    if (Kernel::has_failed(totals_[unit])) failed_unit_ = unit;
  }

  /// A call for one iteration uses the first lane.
  [[nodiscard]] std::vector<double> run_in_order(std::span<const double> start) const {
    std::vector<double> accumulators(limits::host_lanes * start.size());
    std::vector<double> totals(start.size());
    for (std::size_t i = 0; i < start.size(); ++i) accumulators[i * limits::host_lanes] = start[i];
    for (long k = 0; k < static_cast<long>(kernel_.iterations); ++k)
      function_(k, k + 1, kernel_.parameters.data(), accumulators.data(), arrays_.data());
    for (std::size_t i = 0; i < start.size(); ++i) totals[i] = accumulators[i * limits::host_lanes];
    return totals;
  }

  [[nodiscard]] std::vector<double> totals() const {
    std::vector<double> all = kernel_.empty_totals();
    for (const std::vector<double>& part : totals_) kernel_.fold(all, part);
    return all;
  }

 private:
  static std::size_t unit_length(const Kernel& kernel) {
    const auto worthwhile = static_cast<std::size_t>(limits::work_in_unit / std::max(kernel.work, 1.0));
    const std::size_t length = std::max(worthwhile, detail::divide_up(kernel.iterations, limits::units_in_loop));
    return length < limits::host_lanes ? length : length - length % limits::host_lanes;
  }

  const Kernel& kernel_;
  HostFunction* function_;
  std::vector<const double*> arrays_;
  std::size_t length_;
  std::vector<std::vector<double>> totals_;
  std::atomic<std::size_t> failed_unit_ = SIZE_MAX;  // The units after one that failed need not run.
};

}  // namespace

struct RuntimeMachine::Host {
  detail::HostCompiler compiler;
  detail::Jit jit{compiler};
  HostCode code;
  bool works = compiler.available();
};

RuntimeMachine::RuntimeMachine(Runtime& runtime, const RunOptions& options, LoopObserver observer)
    : runtime_(runtime),
      options_(options),
      observer_(std::move(observer)),
      cublas_(std::make_unique<CublasProducts>()) {
  engine_of(runtime).require(options.backend);
  if (!detail::is_device(options.backend)) options_.backend = Backend::cpu;
  if (is_device()) {
    const detail::Device& device = first_device(runtime, options.backend).device();
    if (!device.block_limits().has_doubles) refuse("{} has no doubles, which scripts compute with", device.name());
  }
  limit_matrix_memory(std::min(options.memory != 0 ? options.memory : SIZE_MAX, detail::available_memory()));
  measurements_.stats = {.workers = runtime.workers(), .backend = options_.backend};
}

RuntimeMachine::~RuntimeMachine() = default;

CompiledKernel RuntimeMachine::compile(const Kernel& kernel) {
  const std::lock_guard lock(compiling_);
  const detail::Instant start = detail::Clock::now();
  CompiledKernel compiled = is_device() ? compile_for_device(kernel) : compile_for_host(kernel);
  measurements_.compile_seconds += seconds_since(start);
  return compiled;
}

CompiledKernel RuntimeMachine::compile_for_host(const Kernel& kernel) {
  if (!host_) host_ = std::make_unique<Host>();
  if (!std::exchange(host_->works, false)) return {};
  const auto module = host_->jit.build(host_->code.preamble + kernel.source, host_->code.options_for(kernel));
  auto* const function = static_cast<detail::HostModule&>(*module).find<HostFunction>("parfor");
  host_->works = true;
  return [this, &kernel, function](std::span<const KernelArray> arrays, std::span<const double> start) {
    HostLoop loop(kernel, function, arrays);
    if (!start.empty()) return loop.run_in_order(start);
    const auto job = map_only<int, int>([&](std::size_t unit, auto&) { loop.run_unit(unit); });
    const auto result = run(runtime_, job, indices(loop.units()), options_);
    save_measurements(result.stats(), result.trace());
    return loop.totals();
  };
}

CompiledKernel RuntimeMachine::compile_for_device(const Kernel& kernel) {
  detail::DeviceMemory& memory = first_device(runtime_, options_.backend);
  return [this, &kernel, &memory, code = build_for_device(memory.device(), kernel)](
             std::span<const KernelArray> arrays, std::span<const double> in_order_from) {
    if (!in_order_from.empty()) return std::vector<double>();  // One thread of a device is slower than the interpreter.
    const detail::Instant start = detail::Clock::now();
    std::vector<double> totals = run_on_device(memory, code, kernel, arrays);
    save_measurements({.seconds = seconds_since(start),
                       .workers = 1,
                       .backend = options_.backend,
                       .units = {.map = 1},
                       .breakdown = {.map = 1, .idle = 0}},
                      {});
    return totals;
  };
}

void RuntimeMachine::save_measurements(const Stats& stats, const Trace& trace) {
  const std::lock_guard lock(measuring_);
  measurements_.stats = stats;
  if (observer_) observer_(stats, trace);
}

void RuntimeMachine::side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) {
  count == 1 ? body(0) : parallel_for(runtime_, count, body, {.grain = 1});
}

bool RuntimeMachine::multiply_on_device(const Matrix& left, const Matrix& right, Matrix& product) {
  const double multiplications = static_cast<double>(product.size()) * static_cast<double>(left.columns());
  return options_.backend == Backend::cuda && multiplications >= limits::device_product &&
         cublas_->multiply(first_device(runtime_, Backend::cuda), left, right, product);
}

}  // namespace octad::script
