// Jobs that run across several processes. This header needs no MPI; <octad/mpi.hpp> makes a cluster of several ranks.
//
//     octad::Cluster cluster;  // This process alone.
//     const auto job = octad::map_reduce<std::size_t, int>(
//         [](std::size_t index, auto& emit) { emit(index % 10, 1); }, std::plus<>{});
//     const auto counts = octad::run(cluster, job, octad::share_of(octad::indices(1000)));
//     octad::gather(cluster, counts, [](const auto& piece) {  // This is called on rank 0 only.
//       for (const auto& [digit, count] : piece) std::cout << digit << ' ' << count << '\n';
//     });
#pragma once

#include <limits>
#include <memory>
#include <octad/detail/function_ref.hpp>
#include <octad/octad.hpp>
#include <utility>
#include <variant>

namespace octad {

class Cluster;

namespace detail {

class Network;
class Communicator;

Cluster cluster_on(std::unique_ptr<Network> network, const RuntimeOptions& options);
std::shared_ptr<const ResultData> run_job(Cluster& cluster, const Kernels& kernels, std::vector<FeedSpec>&& feeds,
                                          const RunOptions& options, const PieceConsumer& none);
void gather_result(Cluster& cluster, const std::shared_ptr<const ResultData>& result, const RecordType& pair,
                   const PieceConsumer& consumer, unsigned to);

}  // namespace detail

/// A group of processes, called ranks, that run jobs together. All ranks must make the same calls, each on the thread
/// that made its cluster.
class Cluster {
 public:
  static constexpr unsigned everyone = std::numeric_limits<unsigned>::max();

  /// Makes a cluster whose only rank is this process.
  explicit Cluster(const RuntimeOptions& options = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  [[nodiscard]] unsigned rank() const;
  [[nodiscard]] unsigned ranks() const;
  /// The runtime that has this rank's workers.
  Runtime& runtime();

  /// Calls `work`, which may run jobs, and waits for the other ranks. If `work` throws on any rank, this throws on all.
  template <class Work>
  void together(Work work) {
    run_together([&] { work(); });
  }

 private:
  friend Cluster detail::cluster_on(std::unique_ptr<detail::Network> network, const RuntimeOptions& options);
  friend detail::Communicator& communicator_of(Cluster& cluster) { return *cluster.communicator_; }

  Cluster(std::unique_ptr<detail::Network> network, const RuntimeOptions& options);
  void run_together(detail::FunctionRef<void()> work);

  std::unique_ptr<detail::Communicator> communicator_;
};

/// Marks an input as being the same on every rank, so that each rank maps only its share of it.
template <class Input>
auto share_of(Input&& input) {
  auto shared = detail::checked_input(std::forward<Input>(input));
  for (detail::FeedSpec& feed : shared.feeds) std::visit([](auto& spec) { spec.is_shared = true; }, feed);
  return shared;
}

/// Runs `job` over the inputs of all ranks, and returns this rank's part of the `Result`.
template <class Job, class Input>
auto run(Cluster& cluster, const Job& job, Input&& input, const RunOptions& options = {}) {
  return detail::run_input(cluster, job, detail::checked_input(std::forward<Input>(input)), options,
                           detail::NoConsumer{});
}

/// Passes all ranks' parts of a result to `consume(Result piece)` on rank `to`, or on every rank if `to` is
/// `Cluster::everyone`. The pieces come one at a time, in the order of the ranks.
template <class Key, class Value, class Consume>
void gather(Cluster& cluster, const Result<Key, Value>& result, Consume consume, unsigned to = 0) {
  static_assert(detail::is_value<Value>, "octad: to be gathered, what reduce gives must be a type that a Value can be");
  detail::gather_result(
      cluster, shared_data_of(result), detail::record_type<Key, Value>(),
      [&](std::shared_ptr<const detail::ResultData> piece) { consume(Result<Key, Value>(std::move(piece))); }, to);
}

}  // namespace octad
