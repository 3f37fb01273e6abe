#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <octad/options.hpp>
#include <vector>

#include "memory/budget.hpp"
#include "scheduler/call.hpp"
#include "scheduler/priority_queue.hpp"
#include "scheduler/slot_pool.hpp"
#include "scheduler/work_unit.hpp"
#include "trace/recorder.hpp"

namespace octad::detail {

/// A call whose units make each other ready, and wait their turn in a priority queue.
class Job : public Call {
 public:
  Job(std::shared_ptr<Scheduler> scheduler, std::shared_ptr<NodeAllocators> allocators, const RunOptions& options);

  bool run_unit(const Worker& worker) final;
  [[nodiscard]] std::size_t ready_units() const final { return queue_.size(); }
  [[nodiscard]] std::size_t most_visitors() const final { return narrowed_to_.load(std::memory_order_relaxed); }
  [[nodiscard]] Instant shared_from() const final { return shared_from_; }
  /// Lowers the number of workers that may serve the job, though not below one. Any others leave after their unit.
  void narrow(std::size_t workers);

  /// Runs a ready unit that is at least as urgent as `least`, from inside `outer`. This is the back-pressure:
  /// a producer that is ahead does its consumers' work instead of waiting for them, so it cannot deadlock.
  bool run_unit(const Unit& outer, Level least);

  /// Makes a unit ready. Idle workers learn of it at the next `announce`.
  void push(Stage& stage, std::uint32_t index, Level level, unsigned pool);
  void announce();
  /// Makes a unit ready once all the job's other units have ended. It is called from inside a unit, and only one unit
  /// at a time can wait like this.
  void when_idle(Stage& stage, std::uint32_t index);

  Recorder& recorder() { return recorder_; }
  [[nodiscard]] const std::shared_ptr<Budget>& budget() const { return budget_; }

 private:
  bool run_next(const Worker& worker, unsigned slot, Level least);

  std::shared_ptr<Scheduler> owner_;  // Threads that are no workers reach the scheduler through the job.
  std::shared_ptr<Budget> budget_;
  PriorityQueue queue_;
  Recorder recorder_;
  // Counts the ready and running units, and one more unless `when_idle` is waiting for them to end.
  std::atomic<std::size_t> unfinished_units_ = 1;
  WorkUnit idle_unit_;
  Instant shared_from_;
  std::atomic<std::size_t> narrowed_to_ = SIZE_MAX;
  SlotPool slots_;
};

/// A unit while it runs: it says where that is, and keeps the accounts of its time and data.
class Unit {
 public:
  /// Charges the time of its scope to another activity than the unit's.
  class Charge {
   public:
    Charge(Unit& unit, Activity activity) : meter_(unit.meter_), outer_(meter_.switch_to(activity, Clock::now())) {}
    Charge(const Charge&) = delete;
    Charge& operator=(const Charge&) = delete;
    ~Charge() { meter_.switch_to(outer_, Clock::now()); }

   private:
    Meter& meter_;
    Activity outer_;
  };

  struct Transfer : Charge {
    explicit Transfer(Unit& unit) : Charge(unit, Activity::transfer) {}
  };

  Unit(Job& job, const Worker& worker, unsigned slot, const WorkUnit& work);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  [[nodiscard]] Job& job() const { return job_; }
  [[nodiscard]] const Worker& worker() const { return worker_; }
  /// Says which set of tables and scratch memory this unit uses. See `SlotPool`.
  [[nodiscard]] unsigned slot() const { return slot_; }
  [[nodiscard]] Memory memory() const { return {job_.budget().get(), worker_.node, worker_.id}; }
  /// The point that the unit has reached, for those that use its output so far.
  [[nodiscard]] Milestone milestone() const { return {event_.id, lead_ + own_time(Clock::now())}; }

  /// Makes a unit ready for this worker's pool, where its data is in cache.
  void push(Stage& stage, std::uint32_t index, Level level) const {
    job_.push(stage, index, level, worker_.pool);
    job_.announce();
  }

  /// Makes the first unit of a partition ready. The pools take partitions in turn.
  void open(Stage& stage, std::uint32_t index, std::size_t partition) const {
    job_.push(stage, index, Level::next_partition, static_cast<unsigned>(partition));
    job_.announce();
  }

  /// Notes that this unit uses the output of `producer`.
  void follows(Milestone producer) {
    lead_ = std::max(lead_, producer.span);
    if (producer.id != 0 && producer.id != event_.id) event_.after.push_back(producer.id);
  }
  /// Notes that the rest of this unit had to wait for `earlier`. That counts in the span, but a trace, whose units
  /// follow each other only as wholes, does not show it.
  void goes_on_from(Milestone earlier) { lead_ = std::max(lead_, earlier.span - own_time(Clock::now())); }
  /// Notes for the trace that this unit reads or writes so much main memory.
  void moves(std::size_t bytes) { event_.bytes += bytes; }
  void set_partition(std::size_t partition) { event_.partition = partition; }
  void set_half(HalfId half) { event_.half = half; }
  /// Says that the unit found nothing to do, and should not be counted.
  void discard() { discarded_ = true; }
  [[nodiscard]] bool discarded() const { return discarded_; }

 private:
  friend class Job;

  void finish();
  [[nodiscard]] Duration own_time(Instant now) const {
    return now - event_.start - (meter_.unit_time - earlier_unit_time_);
  }

  Job& job_;
  const Worker& worker_;
  unsigned slot_;
  Meter& meter_;
  UnitEvent event_;
  Activity outer_;
  Duration earlier_unit_time_ = meter_.unit_time;
  Duration lead_{};  // The longest chain of work that comes before it.
  bool discarded_ = false;
};

}  // namespace octad::detail
