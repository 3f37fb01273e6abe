// A portable job's kernels on one OpenCL device.
#include <algorithm>
#include <mutex>
#include <octad/detail/device/opencl_program.hpp>
#include <octad/error.hpp>

#include "device/opencl/arguments.hpp"
#include "device/opencl/cost_model.hpp"
#include "device/opencl/grid.hpp"
#include "device/opencl/source.hpp"
#include "device/opencl/tuning.hpp"
#include "opencl/opencl_device.hpp"

namespace octad::detail {
namespace {

constexpr unsigned most_unroll = 16;

void require_valid(const OpenClOptions& options) {
  if (options.unroll > most_unroll)
    throw Error("an unroll factor is at most 16, not " + std::to_string(options.unroll));
}

class OpenClKernels final : public DeviceKernels {
 public:
  OpenClKernels(OpenClDevice& device, PortableJob job, const OpenClOptions& options)
      : device_(device),
        limits_(device.limits()),
        job_(std::move(job)),
        source_(job_, limits_.has_long_atomics && options.binary.empty()),
        load_(source_.assumed_load()),
        precompiled_(!options.binary.empty()) {
    require_valid(options);
    if (source_.uses_doubles() && !limits_.has_doubles)
      throw Error(limits_.name + " has no doubles, which this job uses");
    if (source_.uses_floats() && !limits_.has_subnormal_floats && !options.may_flush_subnormals)
      throw Error(limits_.name +
                  " turns subnormal floats into zero; if this job can bear that, set may_flush_subnormals");
    if (options.compute_units > limits_.compute_units && !precompiled_)
      throw Error(limits_.name + " has only " + std::to_string(limits_.compute_units) + " compute units");
    precompiled_ ? load(options) : build(options);
  }

  [[nodiscard]] DeviceShape shape() const override {
    const PortableLeaf::Kind key = job_.key.leaves.front().kind;
    return {.map_blocks = target_.configuration.compute_units * groups_per_unit(limits_),
            .other_blocks = INT32_MAX / target_.group_threads / merge_share,
            .map_block_threads = target_.map_group_threads,
            .warp_threads = 1,
            .node_bytes = source_.node_bytes(),
            .reserved_nodes = 0,
            .folds = job_.folds,
            .hashing = source_.locks_values() ? DeviceHashing::never : DeviceHashing::before_drain,
            .sorts = !precompiled_,
            .single_digit = source_.single_digit(),
            .signed_key = key == PortableLeaf::Kind::signed_integer};
  }

  [[nodiscard]] unsigned threads_of(DeviceKernel kernel) const override {
    return kernel == DeviceKernel::map ? target_.map_group_threads : program_with(kernel).threads;
  }

  [[nodiscard]] std::vector<std::span<const std::byte>> side_data() const override {
    auto all = job_.arrays;
    all.push_back(source_.parameters());
    return all;
  }

  [[nodiscard]] int launch(const DeviceLaunch& launch, const DeviceArguments& arguments) const override {
    if (launch.blocks == 0) return CL_SUCCESS;
    const LaunchFlags flags{job_.feeds_of_lines[launch.feed],
                            arguments.emit_mode == EmitMode::fold && reduces_early(*launch.status)};
    std::vector<KernelArgument> all;
    for_each_argument(arguments, flags,
                      [&](const char* /*type*/, const char* /*name*/, auto value) { all.emplace_back(value); });
    all.insert(all.end(), launch.side_data.begin(), launch.side_data.end());
    return program_with(launch.kernel)
        .module->launch(launch.queue, name_of(launch.kernel), launch.blocks, threads_of(launch.kernel), all);
  }

 private:
  // The local table is compiled in unless the options rule it out, since only the data can show whether it pays.
  void build(const OpenClOptions& options) {
    const DeviceProfile profile = profile_of(device_);
    OpenClOptions given = options;
    given.local_memory = options.local_memory.value_or(true);
    target_ = {pick_from(rank_configurations(profile, load_, given)), map_group_threads_of(limits_),
               group_threads_of(limits_), table_bytes_in(profile.local_bytes)};
    if (!options.local_memory) profile_ = profile;
    program_ = build_to_fit(target_.group_threads, [&](unsigned threads) {
      require_threads(threads);
      target_.group_threads = threads;
      target_.map_group_threads = std::min(target_.map_group_threads, threads);
      return device_.build(source_.text(target_));
    });
  }

  void load(const OpenClOptions& options) {
    program_.module = device_.load_precompiled(options.binary);
    target_.configuration = {
        .local_memory = options.local_memory.value_or(true),
        .compute_units = options.compute_units != 0 ? options.compute_units : limits_.compute_units};
    target_.map_group_threads = program_.module->group_threads(source_.map_kernel());
    target_.group_threads = program_.threads = program_.module->group_threads(name_of(DeviceKernel::pack));
    if (target_.map_group_threads == 0 || target_.group_threads == 0)
      throw Error(options.binary.string() + ": it was compiled for another job, or by another version of octad");
  }

  /// Whether the cost model expects the local table to pay, given the share of pairs that it has folded since the arena
  /// was last drained.
  [[nodiscard]] bool reduces_early(const DeviceStatus& status) const {
    Configuration chosen = target_.configuration;
    const std::size_t slots = target_.table_bytes / source_.slot_bytes() * shape().map_blocks;
    if (!profile_ || status.offered_pairs <= slots * tuning::local_trial_pairs_per_slot) return chosen.local_memory;
    KernelLoad seen = load_;
    seen.folded_share = static_cast<double>(status.folded_pairs) / static_cast<double>(status.offered_pairs);
    const double with_table = estimate(*profile_, seen, chosen).seconds;
    chosen.local_memory = false;
    return with_table < estimate(*profile_, seen, chosen).seconds;
  }

  // The kernels that sort are built on first use, since most jobs never sort and need not wait for them.
  const Fitted<OpenClProgram>& program_with(DeviceKernel kernel) const {
    if (kernel == DeviceKernel::map || kernel == DeviceKernel::fold_in_table || kernel == DeviceKernel::pack)
      return program_;
    const std::lock_guard lock(mutex_);
    if (!sorting_.module) {
      sorting_ = build_to_fit(target_.group_threads, [&](unsigned threads) {
        require_threads(threads);
        return device_.build(source_.text({.group_threads = threads, .sorts = true}));
      });
    }
    return sorting_;
  }

  void require_threads(unsigned threads) const {
    if (threads < merge_share) throw Error(limits_.name + " has too few threads in a work-group for this job");
  }

  [[nodiscard]] std::string name_of(DeviceKernel kernel) const {
    switch (kernel) {
      case DeviceKernel::map: return source_.map_kernel();
      case DeviceKernel::fold_in_table: return "fold_in_table";
      case DeviceKernel::take_digits: return "take_digits_kernel";
      case DeviceKernel::sort_tiles: return "sort_tiles_kernel";
      case DeviceKernel::merge_runs: return "merge_runs_kernel";
      case DeviceKernel::mark_groups: return "mark_groups_kernel";
      case DeviceKernel::find_groups: return "find_groups_kernel";
      case DeviceKernel::fold_groups: return "fold_groups_kernel";
      default: return "pack";
    }
  }

  OpenClDevice& device_;
  const OpenClLimits& limits_;
  PortableJob job_;
  KernelSource source_;
  KernelLoad load_;
  bool precompiled_;
  KernelTarget target_;
  std::optional<DeviceProfile> profile_;  // This is set if the cost model may turn the local table off.
  Fitted<OpenClProgram> program_;
  mutable std::mutex mutex_;
  mutable Fitted<OpenClProgram> sorting_;
};

}  // namespace

std::unique_ptr<const DeviceKernels> load_on_opencl(Device& device, PortableJob job, const OpenClOptions& options) {
  return std::make_unique<OpenClKernels>(static_cast<OpenClDevice&>(device), std::move(job), options);
}

// There is no device to ask here, so the source relies on no extension. It leaves sorting to the host, since each
// kernel takes up area on an FPGA.
std::string source_to_precompile(const PortableJob& job, const OpenClOptions& options) {
  require_valid(options);
  const Configuration chosen{options.local_memory.value_or(true), std::max(options.unroll, 1U),
                             std::max(options.compute_units, 1U)};
  return KernelSource(job, false).text({.configuration = chosen, .table_bytes = tuning::local_table_bytes});
}

}  // namespace octad::detail
