#include <octad/loops.hpp>

#include "graph/executor.hpp"
#include "graph/filter_state.hpp"
#include "graph/segment.hpp"
#include "graph/tuning.hpp"
#include "memory/staging_area.hpp"
#include "runtime/engine.hpp"
#include "scheduler/pipeline_call.hpp"

namespace octad::detail::graph {
namespace {

/// Runs a graph on the workers. It cuts the input into passes, and a worker takes each pass through a staging area.
class CpuExecutor final : public Executor {
 public:
  CpuExecutor(Runtime& runtime, const FlatGraph& graph, const stream::Options& options)
      : runtime_(runtime),
        graph_(graph),
        options_(options),
        lanes_(choose_lanes()),
        layout_(choose_layout()),
        budget_(engine_of(runtime).allocators()) {
    if (strict()) require_fit("an execution", layout_.bytes, most_bytes());
    for (const Level& level : layout_.levels) {
      for (const Gather& gather : level.gathers) segments_.back().add(gather);
      for (const Step& step : level.steps) add(step);
    }
    // If a filter has state, each worker gets a second area to work in while the pass in its first waits for its turn.
    areas_.resize(runtime.workers() * (filter_states_.empty() ? 1U : 2U));
  }

  void run(const std::byte* input, std::size_t items, std::byte* output) override {
    const std::size_t left = items - graph_.steady_states_in(items) * graph_.pop();
    const Work work{input, output,
                    Passes(graph_, items, lanes_, layout_.steady_states, layout_.output_needs.met_by(left) != 0)};
    filter_states_.empty() ? run_side_by_side(work) : run_pipelined(work);
  }

  void restart() override {
    for (FilterState& state : filter_states_) state.restart();
  }

  [[nodiscard]] stream::Mapping mapping() const override {
    return {.executions = static_cast<unsigned>(lanes_), .steady_states = static_cast<unsigned>(layout_.steady_states)};
  }

 private:
  struct Work {
    const std::byte* input;
    std::byte* output;
    Passes passes;
  };

  [[nodiscard]] const Tuning& tuning() const { return engine_of(runtime_).tuning(); }
  [[nodiscard]] bool strict() const { return tuning().local_store != 0; }
  [[nodiscard]] std::size_t most_bytes() const { return strict() ? tuning().local_store / 2 : tuning().bucket_bytes; }

  [[nodiscard]] std::size_t choose_lanes() const {
    if (options_.checked) return 1;
    const std::size_t bytes = Layout(graph_, std::max(options_.mapping.steady_states, 1U)).bytes * vector_lanes;
    return bytes <= (strict() ? most_bytes() : tuning::max_interleaved_bytes) ? vector_lanes : 1;
  }

  [[nodiscard]] Layout choose_layout() const {
    if (options_.mapping.steady_states != 0) return {graph_, options_.mapping.steady_states};
    const auto enough = [&](const Layout& layout) {
      if (graph_.filter_with_state() != nullptr) return layout.bytes * lanes_ >= tuning::stateful_pass_bytes;
      std::size_t calls = 1;
      for (const Level& level : layout.levels) calls += level.steps.size();
      return graph_.work(layout.steady_states) >= double(calls * tuning::items_per_filter_call) ||
             layout.bytes * lanes_ >= tuning::graph_pass_bytes;
    };
    return Layout::chosen(graph_, enough, [&](const Layout& layout) { return layout.bytes * lanes_ <= most_bytes(); });
  }

  void add(const Step& step) {
    if (!step.node->filter->has_state()) return segments_.back().add(step);
    filter_states_.emplace_back(step);
    segments_.emplace_back();
  }

  /// Runs a stateless graph, whose passes are independent, as a parallel loop.
  void run_side_by_side(const Work& work) {
    const auto run_unit = [&](std::size_t first, std::size_t last) {
      const Worker& worker = *engine_of(runtime_).scheduler()->current_worker();
      for (std::size_t pass = first; pass < last; ++pass) run_stage(work, area_data(worker.id, worker), pass, 0);
    };
    run_loop(runtime_, work.passes.size(), run_unit, {.priority = options_.priority});
  }

  void run_pipelined(const Work& work) {
    Scheduler& scheduler = *engine_of(runtime_).scheduler();
    const auto run_step = [&](const PipelineStep& step) {
      run_stage(work, area_data(step.area, *scheduler.current_worker()), step.pass, step.stage);
      return true;
    };
    PipelineCall call(scheduler, options_.priority,
                      {work.passes.size(), segments_.size() + filter_states_.size(), areas_.size()}, run_step);
    scheduler.run(call);
  }

  std::byte* area_data(std::size_t area, const Worker& worker) {
    if (areas_[area].data() == nullptr) areas_[area] = Buffer({&budget_, worker.node}, layout_.bytes * lanes_);
    return areas_[area].data();
  }

  /// Runs one stage of pass `index`. Even stages are segments, and odd ones are the stateful filters between them.
  void run_stage(const Work& work, std::byte* data, std::size_t index, std::size_t stage) {
    const Pass pass = work.passes[index];
    const Area area{data, pass.lanes};
    if (stage % 2 == 1) return filter_states_[stage / 2].fire(pass, area, options_.checked);
    if (stage == 0) load_input(input_of(work, pass), area);
    const bool is_last = stage / 2 == filter_states_.size();
    PrefetchRanges upcoming{};
    if (is_last) upcoming[0] = bytes_of(output_of(work, pass), pass);
    // The next pass's input is prefetched only in a stateless graph. In a pipeline, another worker takes that pass.
    if (filter_states_.empty() && index + 1 < work.passes.size()) {
      const Pass next = work.passes[index + 1];
      upcoming[1] = bytes_of(input_of(work, next), next);
    }
    segments_[stage / 2].run(pass, area, options_.checked, upcoming);
    if (is_last) store_output(area, layout_.output.data(), output_of(work, pass));
  }

  [[nodiscard]] StridedItems<const std::byte> input_of(const Work& work, const Pass& pass) const {
    return {work.input + pass.first * graph_.pop() * graph_.in_bytes, graph_.in_bytes, pass.items,
            pass.steady_states * graph_.pop()};
  }

  [[nodiscard]] StridedItems<std::byte> output_of(const Work& work, const Pass& pass) const {
    const std::size_t count =
        pass.steady_states != 0 ? pass.steady_states * graph_.push() : layout_.output_needs.met_by(pass.items);
    return {work.output + pass.first * graph_.push() * graph_.out_bytes, graph_.out_bytes, count, count};
  }

  static std::span<const std::byte> bytes_of(const auto& items, const Pass& pass) {
    return {items.first, ((pass.lanes - 1) * items.stride + items.count) * items.item_bytes};
  }

  Runtime& runtime_;
  const FlatGraph& graph_;
  stream::Options options_;
  std::size_t lanes_;
  Layout layout_;
  std::vector<Segment> segments_{1};  // A stateful filter stands between each segment and the next.
  std::vector<FilterState> filter_states_;
  Budget budget_;
  std::vector<Buffer> areas_;
};

}  // namespace

std::unique_ptr<Executor> make_cpu_executor(Runtime& runtime, const FlatGraph& graph, const stream::Options& options) {
  return std::make_unique<CpuExecutor>(runtime, graph, options);
}

}  // namespace octad::detail::graph
