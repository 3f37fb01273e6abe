#pragma once

#include <array>
#include <atomic>
#include <boost/lockfree/queue.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "scheduler/work_unit.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

/// A job's ready units: for each worker pool, one lock-free FIFO a level and a mask of the levels that hold work.
class PriorityQueue {
 public:
  explicit PriorityQueue(unsigned pools) : pools_(pools) {}

  void push(const WorkUnit& unit, unsigned pool);

  /// Takes the most urgent unit of `pool`, or of another pool if that has none. It leaves units that are less urgent
  /// than `least`.
  std::optional<WorkUnit> pop(unsigned pool, Level least = Level::map);

  [[nodiscard]] std::size_t size() const;

 private:
  class alignas(cache_line) PoolQueue {
   public:
    PoolQueue() = default;
    PoolQueue(const PoolQueue&) = delete;
    PoolQueue& operator=(const PoolQueue&) = delete;
    ~PoolQueue();

    void push(const WorkUnit& unit);
    std::optional<WorkUnit> pop(unsigned wanted_levels);
    [[nodiscard]] std::size_t size() const { return size_.load(); }

   private:
    using Fifo = boost::lockfree::queue<WorkUnit>;

    Fifo& fifo(std::size_t level);

    std::array<std::atomic<Fifo*>, levels> fifos_{};  // Each is made on first use, since a small job needs few.
    std::atomic<unsigned> mask_ = 0;
    std::atomic<std::size_t> size_ = 0;
  };

  std::vector<PoolQueue> pools_;
};

}  // namespace octad::detail
