#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <octad/detail/function_ref.hpp>
#include <variant>
#include <vector>

#include "cluster/outbox.hpp"
#include "cluster/rank_buffers.hpp"
#include "cluster/rank_partitioner.hpp"
#include "cluster/transfers.hpp"
#include "job/block.hpp"
#include "job/block_sink.hpp"
#include "job/job_counters.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// The shuffle between ranks, which stands between map and this rank's own grouping. It sends each record to the rank
/// that owns it, and passes the records that this rank owns on to `local`. For sorted output the ranks own ranges of
/// keys, so the first blocks are held until every rank has sent a sample to choose those from.
class Exchange final : public Stage, public BlockSink {
 public:
  Exchange(Job& job, const JobConfig& config, JobCounters& counters, BlockSink& local, const Network& network);

  void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) override;
  void accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) override;
  void accept_run(Chain records, Unit& unit) override { accept(std::move(records), {}, 0, unit); }
  void close(Milestone after, Unit& unit) override;
  [[nodiscard]] bool backed_up() const override { return local_.backed_up(); }

  Outbox& outbox() { return outbox_; }
  /// The network loop calls this with each message that has arrived. It queues a unit to unpack the message.
  void deliver(Transfers::Incoming incoming);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  bool hold(UnpartitionedBlock& block, Unit& unit);
  void note_predecessor(Milestone earlier);
  void send_sample(Message::Kind kind, Unit& unit);
  void add_sample(unsigned from, RankPartitioner::Sample sample, Unit& unit);
  void send_block(const UnpartitionedBlock& block, Unit& unit);
  void send_buffers(RankBuffers& buffers, const Sequence& sequence, Unit& unit);
  void unpack(Transfers::Incoming incoming, Unit& unit);
  void accept_own(Chain records, const Sequence& sequence, Unit& unit);
  void broadcast(Message message);
  void help_until(FunctionRef<bool()> ready, Unit& unit);
  void finish_sending(Unit& unit);
  void finish_receiving(Unit& unit);

  Job& job_;
  const JobConfig& config_;
  JobCounters& counters_;
  BlockSink& local_;
  unsigned rank_;
  unsigned ranks_;
  Outbox outbox_;
  std::vector<std::unique_ptr<RankBuffers>> rank_buffers_;  // Each worker's slot has its own.
  Tickets<std::variant<UnpartitionedBlock, Transfers::Incoming>> tickets_;

  std::mutex mutex_;
  std::vector<UnpartitionedBlock> held_;
  std::size_t held_bytes_ = 0;
  bool sampled_ = false;
  std::vector<RankPartitioner::Sample> samples_;
  std::size_t samples_seen_ = 0;
  std::unique_ptr<const RankPartitioner> partitioner_;
  std::atomic<bool> has_partitioner_;
  Chain partial_block_;
  Milestones predecessors_;  // The units that the next stage depends on.

  std::atomic<std::size_t> partitioned_bytes_ = 0;
  std::atomic<std::size_t> bytes_to_follow_ = 0;
  // What must end before this rank can say that it has sent everything: map, the choice of ranges, and each held block.
  std::atomic<std::size_t> unsent_;
  // What must end before `local_` is closed: each rank's sending, and the unpacking of each message.
  std::atomic<std::size_t> unreceived_;
};

}  // namespace octad::detail
