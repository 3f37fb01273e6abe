#include <memory>
#include <octad/run.hpp>
#include <utility>

#include "plan/map_reduce_job.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {

std::shared_ptr<const ResultData> run_job(Runtime& runtime, const Kernels& kernels, std::vector<FeedSpec>&& feeds,
                                          const RunOptions& options, PieceConsumer consumer) {
  Engine& engine = engine_of(runtime);
  MapReduceJob job(engine, MapReduceJob::borrowed(kernels), std::move(feeds), engine.bounded(options),
                   std::move(consumer));
  std::shared_ptr<const ResultData> result = job.result();
  engine.scheduler()->run(job);
  return result;
}

SubmittedJob submit_job(Runtime& runtime, std::shared_ptr<const Kernels> kernels, std::vector<FeedSpec>&& feeds,
                        const RunOptions& options, PieceConsumer consumer) {
  Engine& engine = engine_of(runtime);
  const auto job = std::make_shared<MapReduceJob>(engine, std::move(kernels), std::move(feeds), engine.bounded(options),
                                                  std::move(consumer));
  SubmittedJob submitted{job, job->result()};
  engine.scheduler()->submit(job);
  return submitted;
}

}  // namespace octad::detail
