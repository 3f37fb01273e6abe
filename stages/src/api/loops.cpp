#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <octad/loops.hpp>
#include <string>
#include <vector>

#include "memory/staging_area.hpp"
#include "runtime/engine.hpp"
#include "scheduler/grain.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

/// A call whose units are ranges of indices. They depend on nothing, so counters stand in for the queue: each worker
/// starts on a share of its own, and takes from the others' shares when that runs out.
class Loop final : public Call {
 public:
  using Body = FunctionRef<void(std::size_t, std::size_t)>;

  Loop(std::shared_ptr<Scheduler> scheduler, std::size_t count, Body body, const LoopOptions& options,
       unsigned max_workers)
      : Call(std::move(scheduler), options.priority, max_workers), body_(body), adaptive_(options.grain == 0) {
    const std::size_t step = std::max<std::size_t>(options.grain, 1);
    const std::size_t steps = divide_up(count, step);
    const std::size_t shares = std::min<std::size_t>(width(), steps);
    if (shares > few_shares_.size()) many_shares_ = std::vector<Share>(shares);
    shares_ = {many_shares_.empty() ? few_shares_.data() : many_shares_.data(), shares};
    limits_ = Grain::for_input(count, width(), 1, tuning::max_unit_items);
    for (std::size_t i = 0; i < shares; ++i) {
      shares_[i].next.store(share_start(steps, shares, i) * step, std::memory_order_relaxed);
      shares_[i].end = i + 1 < shares ? share_start(steps, shares, i + 1) * step : count;
      shares_[i].grain.store(step, std::memory_order_relaxed);
      shares_[i].source.store(static_cast<unsigned>(i), std::memory_order_relaxed);
    }
  }

  bool run_unit(const Worker& worker) override {
    const auto shares = static_cast<unsigned>(shares_.size());
    Share& own = shares_[worker.id < shares ? worker.id : worker.id % shares];
    unsigned source = own.source.load(std::memory_order_relaxed);
    for (unsigned tried = 0; tried < shares; ++tried) {
      Share& share = shares_[source];
      const IndexRange range = claim(share.next, share.end, own.grain.load(std::memory_order_relaxed));
      if (range.first != range.last) {
        adaptive_ ? run_timed(range, own) : body_(range.first, range.last);
        return true;
      }
      source = source + 1 < shares ? source + 1 : 0;
      own.source.store(source, std::memory_order_relaxed);
    }
    exhausted_.store(true, std::memory_order_relaxed);
    return false;
  }

  [[nodiscard]] std::size_t ready_units() const override {
    if (exhausted_.load(std::memory_order_relaxed)) return 0;
    const auto has_more = [](const Share& share) { return share.next.load(std::memory_order_relaxed) != share.end; };
    return static_cast<std::size_t>(std::ranges::count_if(shares_, has_more));
  }

 private:
  struct alignas(cache_line) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
    // These two belong to the worker that starts on this share. With fewer shares than workers, several do.
    std::atomic<std::size_t> grain;
    std::atomic<unsigned> source;  // The share that it now takes from.
  };

  void run_timed(IndexRange range, Share& own) const {
    const Instant start = Clock::now();
    body_(range.first, range.last);
    Grain grain = limits_;
    grain.observe(range.last - range.first, Clock::now() - start);
    own.grain.store(grain.items(), std::memory_order_relaxed);
  }

  Body body_;
  bool adaptive_;
  Grain limits_;
  std::span<Share> shares_;
  std::vector<Share> many_shares_;
  std::atomic<bool> exhausted_ = false;
  std::array<Share, 4> few_shares_;  // Spares a short loop an allocation.
};

// The output is copied in too: a kernel may add to it, or leave some of it alone.
void run_staged(const BlockTransform& transform, FunctionRef<void(const std::byte*, std::byte*, std::size_t)> kernel,
                IndexRange range, std::size_t block, const StagingArea& store) {
  DoubleBuffer input = store.input();
  DoubleBuffer output = store.output();
  for (std::size_t first = range.first; first < range.last; first += block) {
    const std::size_t count = std::min(block, range.last - first);
    std::byte* const in = input.flip().data();
    std::byte* const out = output.flip().data();
    std::byte* const destination = transform.output + first * transform.output_size;
    std::memcpy(in, transform.input + first * transform.input_size, count * transform.input_size);
    std::memcpy(out, destination, count * transform.output_size);
    kernel(in, out, count);
    std::memcpy(destination, out, count * transform.output_size);
  }
}

}  // namespace

void run_loop(Runtime& runtime, std::size_t count, FunctionRef<void(std::size_t, std::size_t)> body,
              const LoopOptions& options, unsigned max_workers) {
  if (count == 0) return;
  const std::shared_ptr<Scheduler>& scheduler = engine_of(runtime).scheduler();
  Loop loop = as_library([&] { return Loop(scheduler, count, body, options, max_workers); });
  scheduler->run(loop);
}

void run_blocks(Runtime& runtime, const BlockTransform& transform,
                FunctionRef<void(const std::byte*, std::byte*, std::size_t)> kernel, const LoopOptions& options) {
  if (transform.input_count != transform.output_count) {
    throw Error("transform_blocks needs ranges of one length, not " + std::to_string(transform.input_count) + " and " +
                std::to_string(transform.output_count));
  }
  Engine& engine = engine_of(runtime);
  const std::size_t local_store = engine.tuning().local_store;
  if (local_store == 0 || !transform.stageable) {
    const auto in_place = [&](std::size_t first, std::size_t last) {
      kernel(transform.input + first * transform.input_size, transform.output + first * transform.output_size,
             last - first);
    };
    return run_loop(runtime, transform.input_count, in_place, options);
  }
  const std::size_t element_size = std::max(transform.input_size, transform.output_size);
  const std::size_t half_bytes = StoreLayout(local_store).io_half;
  require_fit("an element", element_size, half_bytes);  // NOLINT(*-suspicious-call-argument)
  Budget budget(engine.allocators());
  const auto staged = [&](std::size_t first, std::size_t last) {
    const Memory memory{&budget, engine.scheduler()->current_worker()->node};
    const StagingArea store = as_library([&] { return StagingArea(memory, local_store); });
    run_staged(transform, kernel, {first, last}, half_bytes / element_size, store);
  };
  run_loop(runtime, transform.input_count, staged, options);
}

}  // namespace octad::detail
