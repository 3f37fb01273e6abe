#include <memory>
#include <octad/run.hpp>
#include <utility>

#include "engine.hpp"
#include "job.hpp"
#include "plan.hpp"
#include "submission.hpp"

namespace octad::detail {
namespace {

class MapReduceJob final : public Job {
 public:
  MapReduceJob(Engine& engine, std::shared_ptr<const Kernels> kernels, std::vector<FeedSpec> feeds,
               const RunOptions& options, PieceConsumer consumer)
      : Job(engine.scheduler(), engine.buffer_pools(), options),
        kernels_(std::move(kernels)),
        plan_(std::make_unique<Plan>(*this, engine, *kernels_, std::move(feeds), options, std::move(consumer),
                                     progress_)) {}

  [[nodiscard]] const std::shared_ptr<ResultData>& result() const { return result_; }

  [[nodiscard]] double progress() const override { return progress_.overall(); }
  void interrupt() noexcept override { plan_->interrupt(); }
  [[nodiscard]] bool has_conclusion() const override { return true; }

  // An `Event` may keep the call for long, so it lets go of everything here.
  void conclude() override {
    const auto kernels = std::move(kernels_);
    const auto result = std::move(result_);
    if (const auto plan = std::move(plan_); !stopped()) plan->move_to(*result);
    budget()->shed_if_tight();
  }

 private:
  Progress progress_;
  std::shared_ptr<const Kernels> kernels_;
  std::shared_ptr<ResultData> result_ = std::make_shared<ResultData>();
  std::unique_ptr<Plan> plan_;
};

}  // namespace

std::shared_ptr<const ResultData> run_job(Runtime& runtime, const Kernels& kernels, std::vector<FeedSpec>&& feeds,
                                          const RunOptions& options, PieceConsumer consumer) {
  Engine& engine = engine_of(runtime);
  const std::shared_ptr<const Kernels> borrowed(std::shared_ptr<void>(), &kernels);
  MapReduceJob job(engine, borrowed, std::move(feeds), engine.bounded(options), std::move(consumer));
  std::shared_ptr<const ResultData> result = job.result();
  engine.scheduler()->run(job);
  return result;
}

SubmittedJob submit_job(Runtime& runtime, std::unique_ptr<const Kernels> kernels, std::vector<FeedSpec>&& feeds,
                        const RunOptions& options, PieceConsumer consumer) {
  Engine& engine = engine_of(runtime);
  const auto job = std::make_shared<MapReduceJob>(engine, std::move(kernels), std::move(feeds), engine.bounded(options),
                                                  std::move(consumer));
  SubmittedJob submitted{std::make_shared<Submission>(job, engine.control()), job->result()};
  engine.scheduler()->submit(job);
  return submitted;
}

}  // namespace octad::detail
