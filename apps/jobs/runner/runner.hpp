#pragma once

#include <chrono>
#include <octad/cluster.hpp>
#include <string>
#include <utility>

#include "io/progress_bar.hpp"

namespace octad::apps {

/// What a command needs of its job's order.
struct Order {
  bool sorted = false;
  bool stable = false;
};

/// Runs an app's main job: the one that the options, the statistics and the progress bar are about.
class Runner {
 public:
  Runner(Cluster& cluster, const RunOptions& options, std::string label, bool shows_progress)
      : cluster_(cluster),
        options_(options),
        bar_(std::move(label)),
        shows_progress_(shows_progress && cluster.ranks() == 1 && bar_.enabled()) {}

  Cluster& cluster() { return cluster_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] const Stats& stats() const { return stats_; }
  [[nodiscard]] const Trace& trace() const { return trace_; }

  /// With a `consume`, which may print, it returns only the rest of the result; rank 0 consumes that of all ranks.
  template <class Job, class Input, class... Consume>
  auto run(const Job& job, Input input, Order order = {}, Consume... consume) {
    if (cluster_.ranks() != 1)
      return consumed(recorded(octad::run(cluster_, job, std::move(input), options_for(order))), consume...);
    auto handle =
        submit(cluster_.runtime(), job, std::move(input), options_for(order), [this, consume](auto piece) mutable {
          bar_.make_way_for_output();
          consume(std::move(piece));
        }...);
    if (shows_progress_)
      handle.on_progress(std::chrono::milliseconds(100), [this](double fraction) { bar_.show(fraction); });
    auto result = handle.get();
    bar_.wipe();
    return recorded(std::move(result));
  }

  /// For a job that reads the main one's result, which may keep half of the memory.
  template <class Job, class Input>
  auto run_next(const Job& job, Input input, RunOptions options, auto... consume) {
    options.memory = options_.memory / 2;
    if (cluster_.ranks() != 1) return consumed(octad::run(cluster_, job, std::move(input), options), consume...);
    return octad::run(cluster_.runtime(), job, std::move(input), options, consume...);
  }

  /// For a job that is run many times, of which the last is reported. The bar shows `done` until `end_steps`.
  template <class Job, class Input>
  auto run_step(const Job& job, Input input, double done, Order order = {}) {
    if (shows_progress_) bar_.show(done, "working");
    return recorded(octad::run(cluster_, job, std::move(input), options_for(order)));
  }
  void end_steps() { bar_.wipe(); }

  /// For a main job that was run elsewhere.
  void record(const Stats& stats, const Trace& trace) { stats_ = stats, trace_ = trace; }

 private:
  [[nodiscard]] RunOptions options_for(Order order) const {
    RunOptions options = options_;
    options.sorted = order.sorted;
    options.stable = order.stable;
    return options;
  }

  auto recorded(auto result) {
    stats_ = result.stats();
    trace_ = result.trace();
    return result;
  }

  static auto consumed(auto result) { return result; }
  auto consumed(auto result, auto consume) {
    gather(cluster_, result, consume);
    return decltype(result){};
  }

  Cluster& cluster_;
  RunOptions options_;
  ProgressBar bar_;
  bool shows_progress_;
  Stats stats_;
  Trace trace_;
};

}  // namespace octad::apps
