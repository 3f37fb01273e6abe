#include <algorithm>
#include <array>
#include <cstring>
#include <octad/error.hpp>

#include "device/device_module.hpp"
#include "device/tuning.hpp"
#include "graph/executor.hpp"
#include "graph/kernel.hpp"
#include "runtime/engine.hpp"
#include "scheduler/checkpoint.hpp"

namespace octad::detail::graph {
namespace {

/// One half of the double buffer that batches pass through. The host fills and drains one half while the device works
/// on the other.
struct Half {
  explicit Half(DeviceMemory& memory)
      : pinned_input(memory, Space::pinned),
        input(memory, Space::device),
        output(memory, Space::device),
        pinned_output(memory, Space::pinned),
        queue(memory.device().make_queue()) {}

  void drain() {
    if (destination.empty()) return;
    queue->finish();
    std::memcpy(destination.data(), pinned_output.data(), destination.size());
    destination = {};
  }

  DeviceBuffer pinned_input;
  DeviceBuffer input;
  DeviceBuffer output;
  DeviceBuffer pinned_output;
  // The queue follows the buffers so that it is destroyed first: its destructor waits for the work that uses them.
  std::unique_ptr<DeviceQueue> queue;
  std::span<std::byte> destination;
};

class DeviceExecutor final : public Executor {
 public:
  DeviceExecutor(std::shared_ptr<DeviceMemory> memory, const FlatGraph& graph, const stream::Mapping& wanted,
                 std::size_t batch_bytes)
      : memory_(std::move(memory)), graph_(graph), constants_(*memory_, Space::device) {
    BlockLimits limits = device().block_limits();
    std::vector<std::byte> constants;
    module_ = build_to_fit(limits.threads, [&](unsigned threads) {
                limits.threads = threads;
                block_ = std::make_unique<Block>(graph, limits, wanted);
                const Kernel kernel(*block_);
                if (kernel.uses_doubles && !limits.has_doubles) throw Error("it has no doubles");
                constants = kernel.constants;
                return device().build_generated(kernel.source);
              }).module;
    const std::size_t round_bytes =
        block_->round_steady_states() * std::max(graph.pop() * graph.in_bytes, graph.push() * graph.out_bytes);
    batch_steady_states_ = divide_up(batch_bytes, round_bytes) * block_->round_steady_states();

    const std::unique_ptr<DeviceQueue> queue = device().make_queue();
    queue->copy_in(constants_.reserve(constants.size()), constants.data(), constants.size());
    queue->finish();
  }

  void run(const std::byte* input, std::size_t items, std::byte* output) override {
    while (halves_.size() < 2) halves_.emplace_back(*memory_);
    for (std::size_t batch = 0;; ++batch) {
      checkpoint();
      const std::size_t taken = std::min(items, graph_.window(batch_steady_states_));
      const bool is_last = graph_.steady_states_in(items) < batch_steady_states_;
      const std::size_t given = is_last ? outputs_of(taken) : batch_steady_states_ * graph_.push();
      Half& half = halves_[batch % 2];
      half.drain();
      if (given != 0) start(half, {input, taken * graph_.in_bytes}, {output, given * graph_.out_bytes});
      if (is_last) break;
      input += batch_steady_states_ * graph_.pop() * graph_.in_bytes;
      items -= batch_steady_states_ * graph_.pop();
      output += given * graph_.out_bytes;
    }
    for (Half& half : halves_) half.drain();
  }

  // A run that failed may have left work in the queues.
  void restart() override {
    if (std::ranges::any_of(halves_, [](const Half& half) { return !half.destination.empty(); })) halves_.clear();
  }

  [[nodiscard]] stream::Mapping mapping() const override { return block_->mapping; }

 private:
  [[nodiscard]] Device& device() const { return memory_->device(); }
  [[nodiscard]] std::size_t outputs_of(std::size_t items) const { return block_->layout.outputs_of(graph_, items); }

  void start(Half& half, std::span<const std::byte> input, std::span<std::byte> output) {
    half.destination = output;
    std::memcpy(half.pinned_input.reserve(input.size()), input.data(), input.size());
    const auto output_items = static_cast<std::uint32_t>(output.size() / graph_.out_bytes);
    const std::array<KernelArgument, 5> arguments{half.input.reserve(input.size()),
                                                  static_cast<std::uint32_t>(input.size() / graph_.in_bytes),
                                                  half.output.reserve(output.size()), output_items, constants_.data()};
    const std::size_t rounds = divide_up(output_items, block_->round_steady_states() * graph_.push());
    const std::size_t blocks =
        std::min<std::size_t>(rounds, device().multiprocessors() * tuning::blocks_per_multiprocessor);

    half.queue->copy_in(half.input.data(), half.pinned_input.data(), input.size());
    module_->run(*half.queue, Kernel::name, blocks, block_->threads(), arguments);
    half.queue->copy_out(half.pinned_output.reserve(output.size()), half.output.data(), output.size());
    half.queue->mark();  // Without a mark, OpenCL need not start the queued work.
  }

  std::shared_ptr<DeviceMemory> memory_;
  const FlatGraph& graph_;
  std::unique_ptr<Block> block_;
  std::size_t batch_steady_states_ = 0;
  std::shared_ptr<DeviceModule> module_;
  DeviceBuffer constants_;
  std::vector<Half> halves_;
};

}  // namespace

std::unique_ptr<Executor> make_device_executor(Runtime& runtime, const FlatGraph& graph,
                                               const stream::Options& options) {
  if (options.checked) throw Error("every firing can be checked only on the CPU");
  Engine& engine = engine_of(runtime);
  engine.require(options.backend);
  const std::shared_ptr<DeviceMemory>& memory = engine.devices(options.backend).devices().front();
  try {
    return std::make_unique<DeviceExecutor>(memory, graph, options.mapping, engine.tuning().device_batch_bytes);
  } catch (const Error& error) {
    throw Error("cannot run on " + memory->device().name() + ": " + error.what());
  }
}

}  // namespace octad::detail::graph
