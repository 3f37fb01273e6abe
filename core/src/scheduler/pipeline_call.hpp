#pragma once

#include <atomic>
#include <cstddef>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/pipeline_shape.hpp>
#include <optional>
#include <vector>

#include "scheduler/call.hpp"
#include "support/spin_lock.hpp"

namespace octad::detail {

/// A call that takes every pass through the same stages, each pass in an area of its own. Every second stage is serial:
/// it takes the passes one at a time and in order, while the others may run many at once. A pass that reaches a serial
/// stage early waits in its area, and its worker goes on with another pass.
class PipelineCall final : public Call {
 public:
  PipelineCall(Scheduler& scheduler, int priority, const PipelineShape& shape, PipelineStage run_stage);

  bool run_unit(const Worker& worker) override;
  [[nodiscard]] std::size_t ready_units() const override { return ready_; }

 private:
  [[nodiscard]] bool is_serial(std::size_t stage) const { return (stage % 2 == 0) == shape_.starts_serial; }
  std::optional<PipelineStep> claim();
  bool advance(PipelineStep& step, bool exists);
  [[nodiscard]] std::size_t startable() const OCTAD_REQUIRES(lock_);
  void count_ready() OCTAD_REQUIRES(lock_);

  const PipelineShape shape_;
  PipelineStage run_stage_;
  SpinLock lock_;
  std::size_t started_ OCTAD_GUARDED_BY(lock_) = 0;
  std::size_t passes_ OCTAD_GUARDED_BY(lock_);
  std::atomic<std::size_t> ready_ = 0;
  std::vector<std::size_t> turns_ OCTAD_GUARDED_BY(lock_);       // How many passes have finished each serial stage.
  std::vector<std::size_t> free_areas_ OCTAD_GUARDED_BY(lock_);  // The last is likely to be in its taker's cache.
  // Passes that are early, by their number modulo that of the areas. All from the earliest on hold an area.
  std::vector<std::optional<PipelineStep>> waiting_ OCTAD_GUARDED_BY(lock_);
  std::vector<PipelineStep> resumable_ OCTAD_GUARDED_BY(lock_);  // At most one for each serial stage.
};

}  // namespace octad::detail
