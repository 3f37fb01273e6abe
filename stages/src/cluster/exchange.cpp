#include "cluster/exchange.hpp"

#include <algorithm>
#include <utility>

#include "cluster/tuning.hpp"
#include "job/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

Exchange::Exchange(Job& job, const JobConfig& config, JobCounters& counters, BlockSink& local, const Network& network)
    : Stage(UnitKind::partition),
      job_(job),
      config_(config),
      counters_(counters),
      local_(local),
      rank_(network.rank()),
      ranks_(network.ranks()),
      outbox_(std::min(config.tuning.block_bytes * config.width * tuning::backlog_per_worker,
                       config.options.memory / tuning::outbox_fraction)),
      rank_buffers_(config.slots),
      samples_(ranks_),
      has_partitioner_(!RankPartitioner::needs_samples(config)),
      unsent_(has_partitioner_ ? 1 : 2),
      unreceived_(ranks_) {
  if (has_partitioner_) partitioner_ = std::make_unique<RankPartitioner>(config, ranks_);
}

// Sending.

void Exchange::accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) {
  bytes_to_follow_.store(bytes_to_follow, std::memory_order_relaxed);
  {
    // In the input's order, the ranks' shares of one source follow each other in the order of the ranks.
    const auto [feed, source, position, count] = sequence;
    UnpartitionedBlock block{std::move(records), {feed, source * ranks_ + rank_, position, count}, unit.milestone()};
    if (!has_partitioner_ && hold(block, unit)) return;
    send_block(block, unit);
  }
  help_until([this] { return outbox_.may_put(); }, unit);
}

// Each batch is partitioned while it is in cache. Partitioning a whole block later took three times as long.
void Exchange::accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) {
  if (!has_partitioner_ || config_.options.stable) return block.write(records);
  std::unique_ptr<RankBuffers>& buffers = rank_buffers_[unit.slot()];
  if (!buffers) buffers = std::make_unique<RankBuffers>(config_, *partitioner_, ranks_, unit.memory());
  buffers->append(records);
  if (buffers->bytes() < config_.tuning.block_bytes - config_.tuning.block_bytes / 16) return;
  bytes_to_follow_.store(bytes_to_follow, std::memory_order_relaxed);
  send_buffers(*buffers, {}, unit);
  help_until([this] { return outbox_.may_put(); }, unit);
  while (backed_up() && !job_.stopped() && job_.run_unit(unit, Level::partition)) {
  }
}

// Keeps `block` until the ranges are known. Returns false if they are known already. Once enough blocks are held, this
// rank sends its sample and maps no more until it has all the others.
bool Exchange::hold(UnpartitionedBlock& block, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (has_partitioner_) return false;
  held_bytes_ += block.records.bytes;
  held_.push_back(std::move(block));
  if (held_bytes_ < config_.tuning.fold_bytes / 2) return true;
  lock.unlock();
  send_sample(Message::Kind::urgent_sample, unit);
  help_until([this] { return has_partitioner_.load(); }, unit);
  return true;
}

void Exchange::close(Milestone after, Unit& unit) {
  if (!has_partitioner_) send_sample(Message::Kind::sample, unit);
  for (std::unique_ptr<RankBuffers>& buffers : rank_buffers_) {
    if (buffers) send_buffers(*std::exchange(buffers, nullptr), {}, unit);
  }
  note_predecessor(after);
  finish_sending(unit);
}

void Exchange::note_predecessor(Milestone earlier) {
  const std::lock_guard lock(mutex_);
  predecessors_.add(earlier);
}

void Exchange::send_sample(Message::Kind kind, Unit& unit) {
  std::unique_lock lock(mutex_);
  if (std::exchange(sampled_, true)) return;
  Slices seen;
  for (const UnpartitionedBlock& block : held_) block.records.add_slices_to(seen);
  Chain sample = RankPartitioner::draw_sample(config_, seen, held_bytes_, ranks_, unit.memory());
  const double fraction_seen = std::max(counters_.progress.mapped(), 1.0 / tuning::max_buckets);
  const Message::Trailer trailer{.kind = kind, .weight = static_cast<double>(count_in(seen)) / fraction_seen};
  lock.unlock();
  broadcast({unit.memory(), trailer, sample, config_.shape.record});
  add_sample(rank_, {std::move(sample), trailer.weight}, unit);
}

void Exchange::add_sample(unsigned from, RankPartitioner::Sample sample, Unit& unit) {
  std::unique_lock lock(mutex_);
  samples_[from] = std::move(sample);
  if (++samples_seen_ != ranks_) return;
  partitioner_ = std::make_unique<RankPartitioner>(config_, std::exchange(samples_, {}), unit.memory());
  unsent_ += held_.size();
  for (UnpartitionedBlock& block : std::exchange(held_, {}))
    unit.push(*this, tickets_.issue(std::move(block)), Level::partition);
  has_partitioner_ = true;
  lock.unlock();
  outbox_.wake_workers();
  finish_sending(unit);
}

void Exchange::send_block(const UnpartitionedBlock& block, Unit& unit) {
  RankBuffers buffers(config_, *partitioner_, ranks_, unit.memory());
  for (const Page& page : block.records.pages) buffers.append(page.records());
  unit.moves(2 * block.records.bytes);
  send_buffers(buffers, block.sequence, unit);
}

// Each rank starts with its successor, so that they do not all send to the same rank at once, and it ends with itself.
void Exchange::send_buffers(RankBuffers& buffers, const Sequence& sequence, Unit& unit) {
  partitioned_bytes_ += buffers.bytes();
  for (unsigned step = 1; step < ranks_; ++step) {
    const unsigned owner = (rank_ + step) % ranks_;
    const Chain records = buffers.take(owner);
    if (records.count == 0) continue;
    const Unit::Transfer timed(unit);
    const Message::Trailer trailer{.sequence = sequence, .longest_record = counters_.longest_record};
    outbox_.put(owner, std::make_shared<Message>(unit.memory(), trailer, records, config_.shape.record));
  }
  if (Chain own = buffers.take(rank_); own.count != 0) accept_own(std::move(own), sequence, unit);
}

void Exchange::broadcast(Message message) {
  const auto shared = std::make_shared<const Message>(std::move(message));
  for (unsigned other = 0; other < ranks_; ++other) {
    if (other != rank_) outbox_.put(other, shared);
  }
}

// Only another rank can end this wait, and that rank may be waiting for this one too. So the wait is spent on unpacking
// the messages that have arrived, which prevents a deadlock.
void Exchange::help_until(FunctionRef<bool()> ready, Unit& unit) {
  if (ready()) return;
  const Unit::Transfer timed(unit);
  while (!ready() && !job_.stopped()) {
    if (!job_.run_unit(unit, Level::partition)) outbox_.await_network(tuning::max_network_pause);
  }
}

void Exchange::finish_sending(Unit& unit) {
  if (--unsent_ != 0) return;
  broadcast({unit.memory(), {Message::Kind::map_ended}});
  finish_receiving(unit);
}

// Receiving.

void Exchange::deliver(Transfers::Incoming incoming) {
  if (incoming.message.trailer().kind != Message::Kind::map_ended) ++unreceived_;
  const unsigned pool = incoming.from;
  incoming.pending = nullptr;  // Only this thread may use the network, so the request is destroyed here.
  job_.push(*this, tickets_.issue(std::move(incoming)), Level::partition, pool);
  job_.announce();
}

void Exchange::execute(std::uint32_t ticket, Unit& unit) {
  auto work = tickets_.redeem(ticket);
  if (auto* const incoming = std::get_if<Transfers::Incoming>(&work)) return unpack(std::move(*incoming), unit);
  unit.follows(std::get<UnpartitionedBlock>(work).producer);
  send_block(std::exchange(std::get<UnpartitionedBlock>(work), {}), unit);
  finish_sending(unit);
}

void Exchange::unpack(Transfers::Incoming incoming, Unit& unit) {
  const std::size_t footprint = incoming.message.footprint();
  const Message::Trailer trailer = incoming.message.trailer();
  Chain records = std::move(incoming.message).into_records(config_.shape.record);
  // The sender is waiting, and this rank's early tables may hold its pairs back until map ends. So it answers with
  // whatever sample it has.
  if (trailer.kind == Message::Kind::urgent_sample) send_sample(Message::Kind::sample, unit);
  if (trailer.kind == Message::Kind::sample || trailer.kind == Message::Kind::urgent_sample) {
    add_sample(incoming.from, {std::move(records), trailer.weight}, unit);
  } else if (records.count != 0) {
    counters_.expect_record(trailer.longest_record, config_, job_);
    accept_own(std::move(records), trailer.sequence, unit);
  }
  outbox_.release_incoming(footprint);
  note_predecessor(unit.milestone());
  finish_receiving(unit);
}

// Passes on records that this rank owns. A message holds only part of a block, so several are joined first, unless a
// stable job needs each to keep its sequence.
void Exchange::accept_own(Chain records, const Sequence& sequence, Unit& unit) {
  counters_.owned_records += records.count;
  if (!config_.options.stable) {
    const std::lock_guard lock(mutex_);
    if (partial_block_.gather(records, config_.tuning.block_bytes)) return;
  }
  // The sink estimates the job's size from `to_follow`. A rank receives about as many bytes as it sends, so its own
  // output estimates the size of its share.
  const std::size_t expected = partitioned_bytes_ / config_.width + bytes_to_follow_.load(std::memory_order_relaxed);
  const std::size_t to_follow = expected - std::min(expected, records.bytes);
  local_.accept(std::move(records), sequence, to_follow, unit);
}

void Exchange::finish_receiving(Unit& unit) {
  if (--unreceived_ != 0) return;
  if (partial_block_.count != 0) local_.accept(std::exchange(partial_block_, {}), {}, 0, unit);
  local_.close(job_.recorder().join(predecessors_.all()), unit);
}

}  // namespace octad::detail
