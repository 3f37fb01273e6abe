#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <memory>
#include <octad/detail/function_ref.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "mpi/network.hpp"

namespace octad::detail {

/// The body of a `Cluster`: this rank's runtime and network, and the protocol that keeps the ranks in step. Whenever
/// the ranks synchronise, each says how many calls of `together` it is inside. So a rank that an exception has taken
/// out of some calls still pairs up with the ranks that are inside them, and makes those throw too.
class Communicator {
 public:
  /// If `network` is null, this process is the only rank.
  Communicator(std::unique_ptr<Network> network, const RuntimeOptions& options);

  [[nodiscard]] unsigned rank() const { return network_ ? network_->rank() : 0; }
  [[nodiscard]] unsigned ranks() const { return network_ ? network_->ranks() : 1; }
  [[nodiscard]] unsigned ranks_on_node() const { return ranks_on_node_; }
  [[nodiscard]] Network& network() const { return *network_; }
  [[nodiscard]] Runtime& runtime() const { return *runtime_; }

  void together(FunctionRef<void()> work);

  /// Runs the user's code while the other ranks are not ready to synchronise. Any use of the cluster in `work` throws.
  void run_alone(FunctionRef<void()> work);

  /// Returns each rank's `own` vector. Their lengths may differ. It must be called inside `together`.
  template <class Plain>
  std::vector<std::vector<Plain>> all_gather(const std::vector<Plain>& own) {
    std::vector<std::vector<Plain>> all;
    for (const std::string& bytes : synchronise(depth_ + 1, std::as_bytes(std::span(own)), nullptr)) {
      std::vector<Plain>& values = all.emplace_back(bytes.size() / sizeof(Plain));
      bytes.copy(reinterpret_cast<char*>(values.data()), bytes.size());
    }
    return all;
  }

 private:
  struct RankStatus {
    std::uint32_t depth = 0;
    std::uint32_t has_failed = 0;
    std::uint64_t bytes = 0;
  };

  RuntimeOptions with_share_of_node(const RuntimeOptions& options);
  std::vector<std::string> synchronise(unsigned depth, std::span<const std::byte> bytes,
                                       const std::exception_ptr& failure);
  std::vector<std::string> exchange_statuses(const RankStatus& own, std::span<const std::byte> bytes) noexcept;
  void all_gather_bytes(std::span<const std::byte> own, std::span<std::byte> all);

  std::unique_ptr<Network> network_;
  std::thread::id thread_ = std::this_thread::get_id();
  unsigned depth_ = 0;
  bool is_alone_ = false;
  std::vector<RankStatus> statuses_;
  unsigned ranks_on_node_ = 1;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace octad::detail
