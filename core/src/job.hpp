#pragma once

#include <cstdint>
#include <memory>
#include <octad/options.hpp>

#include "budget.hpp"
#include "call.hpp"
#include "priority_queue.hpp"
#include "recorder.hpp"
#include "work_unit.hpp"

namespace octad::detail {

/// A call whose units make each other ready, and wait their turn in a priority queue.
class Job : public Call {
 public:
  Job(std::shared_ptr<Scheduler> scheduler, std::shared_ptr<BufferPools> pools, const RunOptions& options);

  bool run_unit(const Worker& worker) final { return run_unit(worker, Level::map); }
  [[nodiscard]] std::size_t ready_units() const final { return queue_.size(); }

  /// Runs a ready unit that is at least as urgent as `least`, also from inside another. This is the back-pressure:
  /// a producer that is ahead does its consumers' work instead of waiting for them, so it cannot deadlock.
  bool run_unit(const Worker& worker, Level least);

  /// Makes a unit ready. Idle workers learn of it at the next `announce`.
  void push(Stage& stage, std::uint32_t index, Level level, unsigned pool);
  void announce();

  Recorder& recorder() { return recorder_; }
  [[nodiscard]] const std::shared_ptr<Budget>& budget() const { return budget_; }

 private:
  std::shared_ptr<Budget> budget_;
  PriorityQueue queue_;
  Recorder recorder_;
};

/// A unit while it runs: where, and the means to account for it.
class Unit {
 public:
  /// Charges the time of its scope to transfer.
  class Transfer {
   public:
    explicit Transfer(Unit& unit) : meter_(unit.meter_), outer_(meter_.switch_to(Activity::transfer, Clock::now())) {}
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;
    ~Transfer() { meter_.switch_to(outer_, Clock::now()); }

   private:
    Meter& meter_;
    Activity outer_;
  };

  Unit(Job& job, const Worker& worker, const WorkUnit& work);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  [[nodiscard]] Job& job() const { return job_; }
  [[nodiscard]] const Worker& worker() const { return worker_; }
  [[nodiscard]] Memory memory() const { return {job_.budget().get(), worker_.node}; }
  [[nodiscard]] UnitId id() const { return event_.id; }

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

  void follows(UnitId producer) {
    if (producer != 0 && producer != id()) event_.after.push_back(producer);
  }
  void moves(std::size_t bytes) { event_.bytes += bytes; }
  void set_partition(std::size_t partition) { event_.partition = partition; }
  void set_half(HalfId half) { event_.half = half; }
  /// It found nothing to do, and is not counted.
  void discard() { discarded_ = true; }
  [[nodiscard]] bool discarded() const { return discarded_; }

 private:
  friend class Job;

  void finish();

  Job& job_;
  const Worker& worker_;
  Meter& meter_;
  UnitEvent event_;
  Activity outer_;
  bool discarded_ = false;
};

}  // namespace octad::detail
