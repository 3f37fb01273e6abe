#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "plan/plan.hpp"
#include "runtime/engine.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// A map/reduce job, as the scheduler sees it.
class MapReduceJob final : public Job {
 public:
  /// With a `network`, it is one rank's part of a job.
  MapReduceJob(Engine& engine, std::shared_ptr<const Kernels> kernels, std::vector<FeedSpec> feeds,
               const RunOptions& options, PieceConsumer consumer, const Network* network = nullptr)
      : Job(engine.scheduler(), engine.allocators(), options),
        kernels_(std::move(kernels)),
        plan_(std::make_unique<Plan>(*this, engine, *kernels_, std::move(feeds), options, std::move(consumer),
                                     counters_, network)) {}

  static std::shared_ptr<const Kernels> borrowed(const Kernels& kernels) { return {std::shared_ptr<void>(), &kernels}; }

  // These two exist only until the job concludes.
  [[nodiscard]] const std::shared_ptr<ResultData>& result() const { return result_; }
  [[nodiscard]] Plan& plan() const { return *plan_; }

  [[nodiscard]] double progress() const override { return counters_.progress.overall(); }
  void interrupt() noexcept override { plan_->interrupt(); }

  // An `Event` may keep the call for long, so everything is freed here.
  void conclude() override {
    const auto kernels = std::move(kernels_);
    const auto result = std::move(result_);
    if (const auto plan = std::move(plan_); !stopped()) plan->move_to(*result);
    budget()->shed_if_tight();
  }

 private:
  JobCounters counters_;
  std::shared_ptr<const Kernels> kernels_;
  std::shared_ptr<ResultData> result_ = std::make_shared<ResultData>();
  std::unique_ptr<Plan> plan_;
};

}  // namespace octad::detail
