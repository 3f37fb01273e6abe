#include <algorithm>
#include <octad/cluster.hpp>
#include <utility>

#include "cluster/communicator.hpp"
#include "cluster/network_loop.hpp"
#include "cluster/shares.hpp"
#include "cluster/totals.hpp"
#include "plan/map_reduce_job.hpp"
#include "runtime/tuning.hpp"
#include "scheduler/tuning.hpp"

namespace octad {

Cluster::Cluster(const RuntimeOptions& options) : Cluster(nullptr, options) {}
Cluster::Cluster(std::unique_ptr<detail::Network> network, const RuntimeOptions& options)
    : communicator_(
          detail::as_library([&] { return std::make_unique<detail::Communicator>(std::move(network), options); })) {}
Cluster::~Cluster() = default;

unsigned Cluster::rank() const { return communicator_->rank(); }
unsigned Cluster::ranks() const { return communicator_->ranks(); }
Runtime& Cluster::runtime() { return communicator_->runtime(); }
void Cluster::run_together(detail::FunctionRef<void()> work) { communicator_->together(work); }

namespace detail {
namespace {

// Ranks that disagreed on any of these traits would misread each other's messages, or wait for ever.
void require_same_job(Communicator& communicator, const JobShape& shape, const std::vector<FeedSpec>& feeds,
                      const RunOptions& options) {
  std::vector<std::uint64_t> traits{shape.record.size, shape.value_size, shape.record.copy != nullptr ? 1U : 0U,
                                    options.partitions};
  for (const bool trait : {shape.combines, shape.reduces, shape.partitions, options.sorted, options.stable})
    traits.push_back(trait ? 1 : 0);
  for (const FeedSpec& feed : feeds) traits.push_back(shared_size_of(feed));
  const auto all = communicator.all_gather(traits);
  const auto other = std::ranges::find_if(all, [&](const auto& some) { return some != all.front(); });
  if (other == all.end()) return;
  throw Error("rank " + std::to_string(other - all.begin()) +
              " differs from rank 0 in its job, in `sorted`, `stable` or `partitions`, or in a shared input's size");
}

RunOptions options_on_rank(Communicator& communicator, const JobShape& shape, RunOptions options) {
  Engine& engine = engine_of(communicator.runtime());
  if (options.memory == 0)
    options.memory = std::max(engine.bounded({}).memory / communicator.ranks_on_node(), tuning::min_default_memory);
  if (shape.partitions && options.partitions == 0) options.partitions = communicator.ranks() * tuning::units_per_worker;
  return engine.bounded(options);
}

/// Runs this rank's part of `job`, with the network loop on this thread. Returns the number of bytes that it sent.
std::uint64_t run_on_rank(Communicator& communicator, const std::shared_ptr<MapReduceJob>& job) {
  Scheduler& scheduler = job->scheduler();
  NetworkLoop network_loop(communicator.network(), *job, job->plan().exchange());
  Scheduler::hold(*job);
  try {
    scheduler.submit(job);
  } catch (...) {
    communicator.network().abort();  // The other ranks have begun to send, and would wait for ever.
  }
  network_loop.run();
  scheduler.release(*job);
  Scheduler::wait(*job);
  if (job->error() && !network_loop.stopped_by_peer()) std::rethrow_exception(job->error());
  return network_loop.sent_bytes();
}

}  // namespace

Cluster cluster_on(std::unique_ptr<Network> network, const RuntimeOptions& options) {
  return {std::move(network), options};
}

std::shared_ptr<const ResultData> run_job(Cluster& cluster, const Kernels& kernels, std::vector<FeedSpec>&& feeds,
                                          const RunOptions& options, const PieceConsumer& /*none*/) {
  Communicator& communicator = communicator_of(cluster);
  std::shared_ptr<const ResultData> finished;
  communicator.together([&] {
    if (communicator.ranks() == 1)
      return void(finished = run_job(communicator.runtime(), kernels, std::move(feeds), options, {}));
    const Instant start = Clock::now();
    require_same_job(communicator, kernels.shape(), feeds, options);
    const RunOptions own = options_on_rank(communicator, kernels.shape(), options);
    for (FeedSpec& feed : feeds) take_share(communicator, feed, own.memory);
    std::shared_ptr<MapReduceJob> job;
    communicator.together([&] {
      job = std::make_shared<MapReduceJob>(engine_of(communicator.runtime()), MapReduceJob::borrowed(kernels),
                                           std::move(feeds), own, nullptr, &communicator.network());
    });
    const std::shared_ptr<ResultData> result = job->result();
    result->stats.sent_bytes = run_on_rank(communicator, job);
    combine_stats(communicator, *result, Clock::now() - start);
    finished = result;
  });
  return finished;
}

}  // namespace detail
}  // namespace octad
