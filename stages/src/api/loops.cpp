#include <algorithm>
#include <cstring>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <octad/loops.hpp>
#include <octad/per_worker.hpp>
#include <octad/scan.hpp>
#include <string>

#include "memory/staging_area.hpp"
#include "runtime/engine.hpp"
#include "scheduler/grain.hpp"
#include "scheduler/pipeline_call.hpp"

namespace octad::detail {
namespace {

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

void run_loop(Runtime& runtime, std::size_t count, LoopBody body, const LoopOptions& options, unsigned max_workers) {
  if (count != 0) engine_of(runtime).scheduler()->run_loop(count, body, options, max_workers);
}

void run_pipeline(Runtime& runtime, const PipelineShape& shape, PipelineStage run_stage) {
  Scheduler& scheduler = *engine_of(runtime).scheduler();
  PipelineCall call = as_library([&] { return PipelineCall(scheduler, 0, shape, run_stage); });
  scheduler.run(call);
}

unsigned worker_number(Runtime& runtime) {
  const Worker* const worker = engine_of(runtime).scheduler()->current_worker();
  if (worker == nullptr) throw Error("PerWorker::get() is for code that its runtime is running");
  return worker->id;
}

void require_same_length(std::string_view call, std::size_t input, std::size_t output) {
  if (input == output) return;
  throw Error(std::string(call) + " needs ranges of one length, not " + std::to_string(input) + " and " +
              std::to_string(output));
}

void run_blocks(Runtime& runtime, const BlockTransform& transform,
                FunctionRef<void(const std::byte*, std::byte*, std::size_t)> kernel, const LoopOptions& options) {
  require_same_length("transform_blocks", transform.input_count, transform.output_count);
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
