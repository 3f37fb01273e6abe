#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <memory>
#include <octad/detail/loop_body.hpp>
#include <span>

#include "scheduler/call.hpp"
#include "scheduler/grain.hpp"

namespace octad::detail {

/// What a loop is to do: call `body(first, last)` for ranges that cover the indices below `count`.
struct LoopWork {
  std::size_t count;
  LoopBody body;
  std::size_t grain;  ///< The indices in a unit, or 0 to learn that.
};

/// A call whose units are ranges of indices. They depend on nothing, so counters stand in for the queue: each worker
/// starts on a share of its own, and takes from the others' shares when that runs out.
class Loop final : public Call {
 public:
  Loop(Scheduler& scheduler, const LoopWork& work, int priority, unsigned max_workers);
  /// Makes the call of a fork, which has no units until it is stolen.
  Loop(Scheduler& scheduler, const LoopWork& work, int priority);

  /// Makes the units of a stolen fork ready.
  void open_from(std::size_t first) noexcept;

  bool run_unit(const Worker& worker) override;
  [[nodiscard]] std::size_t ready_units() const override;

 private:
  struct alignas(cache_line) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
    // These two belong to the worker that starts on this share. With fewer shares than workers, several do.
    std::atomic<std::size_t> grain;
    std::atomic<unsigned> source;  // The share that it now takes from.
  };

  static constexpr std::size_t few_shares = 4;

  void open(std::size_t first, std::size_t most_shares) noexcept;
  void run_timed(IndexRange range, Share& own) const;

  std::atomic<std::size_t> open_shares_ = 0;
  alignas(cache_line) LoopWork work_;
  Grain limits_;
  std::span<Share> shares_;
  bool one_unit_each_ = false;
  std::unique_ptr<Share[]> many_shares_;  // NOLINT(modernize-avoid-c-arrays)
  std::array<Share, few_shares> few_shares_;
};

}  // namespace octad::detail
