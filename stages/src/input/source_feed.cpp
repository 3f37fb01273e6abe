#include "input/source_feed.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "input/newlines.hpp"
#include "input/tuning.hpp"
#include "job/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

using Kind = ByteSource::Kind;

// The front of each half is kept for the end of the block before.
std::size_t headroom_of(std::size_t half_bytes) { return half_bytes / 8; }

Source open_as_user(const SourceSpec& spec, std::size_t index) {
  Source source = as_user([&] { return spec.open(index); });
  source.splitter = [split = std::move(source.splitter)](std::string_view bytes) {
    return as_user([&] { return split(bytes); });
  };
  return source;
}

/// Drops a lock for the length of a scope.
class Unlocked {
 public:
  explicit Unlocked(std::unique_lock<std::mutex>& lock) : lock_(lock) { lock_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() { lock_.lock(); }

 private:
  std::unique_lock<std::mutex>& lock_;
};

}  // namespace

SourceFeed::Half* SourceFeed::Mapper::find(Half::State state) {
  Half* earliest = nullptr;
  for (Half& half : halves) {
    if (half.state == state && (earliest == nullptr || half.turn < earliest->turn)) earliest = &half;
  }
  return earliest;
}

bool SourceFeed::Mapper::idle() const {
  return std::ranges::all_of(halves, [](const Half& half) { return half.state == Half::State::empty; });
}

SourceFeed::SourceFeed(SourceSpec spec, Stage& map, std::shared_ptr<ControlThread> control, const FeedPlace& place)
    : Feed(place), spec_(std::move(spec)), map_(map), control_(std::move(control)), mappers_(place.mappers) {}

// The workers' side.

Feed::Step SourceFeed::map_next(std::uint32_t mapper_index, MapSink& sink, Unit& unit) {
  Mapper& mapper = mappers_[mapper_index];
  Lock lock(mutex_);
  if (mapper.staging_area.size() == 0) prepare(mapper_index, unit);
  while (!job().stopped()) {
    stitch_in_order(unit);
    Half* const empty = mapper.find(Half::State::empty);
    if (Half* const half = mapper.find(Half::State::stitched)) {
      map_half(mapper, *half, sink, unit, lock);
      return Step::mapped;
    }
    if (!source_ && !opening_ && next_source_ < spec_.sources) {
      open_next(lock);
    } else if (!source_ && !opening_ && mapper.idle()) {
      wake_all();
      return Step::exhausted;
    } else if (empty != nullptr && readable() && bytes_of_source().kind() != Kind::polled) {
      const Unit::Transfer timed(unit);
      read(*empty, unit.worker().id, lock);
      if (readable() || !source_) wake_one();
    } else {
      break;
    }
  }
  ask_control_thread(mapper);
  mapper.parked = true;
  return Step::parked;
}

void SourceFeed::prepare(std::uint32_t mapper_index, const Unit& unit) {
  const std::size_t half_bytes = config().tuning.read_bytes;
  Mapper& mapper = mappers_[mapper_index];
  mapper.staging_area = Buffer(unit.memory(), 2 * half_bytes);
  for (unsigned half = 0; half < 2; ++half) {
    mapper.halves[half].id = {mapper_index, half};
    mapper.halves[half].space = {mapper.staging_area.as<char>() + half * half_bytes, half_bytes};
  }
  mapper.grain = Grain(tuning::min_read_bytes, half_bytes - headroom_of(half_bytes));
  mapper.pool = unit.worker().pool;
}

void SourceFeed::stitch_in_order(const Unit& unit) {
  for (; !unstitched_.empty() && unstitched_.front()->state == Half::State::read; unstitched_.pop_front()) {
    Half& half = *unstitched_.front();
    half.state = Half::State::reading;  // If this throws, no other worker tries again.
    half.stitched = std::exchange(half.source, nullptr)->stitcher.stitch(half.block, unit.memory());
    half.state = Half::State::stitched;
    // Each worker may copy a long record, though it emits nothing that long.
    if (const std::size_t bytes = half.stitched.chunk.bytes.size(); bytes > 2 * config().tuning.read_bytes)
      job().narrow(config().options.memory / tuning::long_record_copies / bytes);
    wake(mappers_[half.id.area]);
  }
}

void SourceFeed::map_half(Mapper& mapper, Half& half, MapSink& sink, Unit& unit, Lock& lock) {
  half.state = Half::State::mapping;
  ask_control_thread(mapper);
  const Chunk chunk = half.stitched.chunk;
  Duration took = tuning::source_unit_time / 2;  // In the middle of a record, the next read is twice as long.
  unit.set_half(half.id);
  unit.moves(chunk.bytes.size());
  if (chunk.bytes.empty()) {
    unit.discard();
  } else {
    const Unlocked unlocked(lock);
    const auto* const bytes = reinterpret_cast<const std::byte*>(chunk.bytes.data());
    const Instant start = Clock::now();
    sink.map(index(), half.turn, {bytes, chunk.bytes.size(), chunk.offset, 1, chunk.source, chunk.line}, unit);
    took = Clock::now() - start;
  }
  mapper.grain.observe(std::max(chunk.bytes.size(), half.block.bytes.size()), took, tuning::source_unit_time);
  half.stitched = {};
  half.state = Half::State::empty;
}

void SourceFeed::open_next(Lock& lock) {
  const std::size_t source_index = next_source_++;
  opening_ = true;
  std::shared_ptr<OpenSource> opened;
  {
    const Unlocked unlocked(lock);
    Source source = open_as_user(spec_, source_index);
    Stitcher stitcher(source_of(source.reader), source_index, std::move(source.splitter), config());
    opened = std::make_shared<OpenSource>(OpenSource{std::move(source.reader), std::move(stitcher), source_index});
  }
  source_ = std::move(opened);
  opening_ = false;
  wake_all();
}

// Both workers and the control thread read. A block takes its turn when its read begins, so that no block waits for a
// read that has not begun.
void SourceFeed::read(Half& half, unsigned thread, Lock& lock) {
  const std::shared_ptr<OpenSource> source = source_;
  ByteSource& bytes = bytes_of_source();
  const std::size_t headroom = headroom_of(half.space.size());
  const std::span<char> space = half.space.subspan(headroom, mappers_[half.id.area].grain.items());
  unstitched_.push_back(&half);
  half.state = Half::State::reading;
  half.turn = next_turn_++;
  half.source = source;

  const bool in_order = bytes.kind() != Kind::file;
  ByteSource::Extent extent = in_order ? ByteSource::Extent{} : bytes.claim(space.size());
  source->being_read = in_order;
  if (extent.filled.ended) source_ = nullptr;
  report((static_cast<double>(source->index) + bytes.fraction_read()) / static_cast<double>(spec_.sources));
  Duration took{};
  {
    const Unlocked unlocked(lock);
    const Instant start = Clock::now();
    if (in_order) {
      extent.filled = bytes.fill(space);
    } else {
      bytes.read_at(extent.offset, space.first(extent.filled.bytes));
    }
    const std::span<char> filled = space.first(extent.filled.bytes);
    half.block = {filled, headroom, count_newlines({filled.data(), filled.size()}), extent.filled.ended};
    took = Clock::now() - start;
    job().recorder().keep({thread, start, start + took, half.id, filled.size()});
  }
  reads_wait_ = took > tuning::cached_byte_time * extent.filled.bytes;
  source->being_read = false;
  if (in_order && extent.filled.ended) source_ = nullptr;
  half.state = Half::State::read;
}

bool SourceFeed::wake(Mapper& mapper) {
  if (!std::exchange(mapper.parked, false)) return false;
  job().push(map_, static_cast<std::uint32_t>(&mapper - mappers_.data()), Level::map, mapper.pool);
  job().announce();
  return true;
}

void SourceFeed::wake_one() {
  for (Mapper& mapper : mappers_) {
    if (wake(mapper)) return;
  }
}

void SourceFeed::wake_all() {
  for (Mapper& mapper : mappers_) wake(mapper);
}

// The control thread's side.

// A read from the file cache is only a copy. If the workers have every CPU, the control thread would interrupt one of
// them to make it, and into the wrong cache.
bool SourceFeed::for_control_thread() const {
  if (!source_) return false;
  const bool gains = reads_wait_ || config().width < config().tuning.cpus || config().strict();
  return bytes_of_source().kind() == Kind::polled || (bytes_of_source().kind() == Kind::file && gains);
}

void SourceFeed::ask_control_thread(Mapper& mapper) {
  if (!for_control_thread()) return;
  if (!mapper.wants_read && mapper.find(Half::State::empty) != nullptr) {
    wanting_read_.push_back(&mapper);
    mapper.wants_read = true;
  }
  if (!pumping_ && !wanting_read_.empty()) start_pump();
}

void SourceFeed::start_pump() {
  control_->post([this] { pump(); });
  Scheduler::hold(job());  // This is early enough, since the pump starts by taking the mutex.
  pumping_ = true;
}

// The pump makes one read at a time, to be fair to the control thread's other handlers.
void SourceFeed::pump() {
  try {
    Lock lock(mutex_);
    if (!job().stopped() && pump_once(lock)) return;
    pumping_ = false;
  } catch (...) {
    job().scheduler().stop(job(), std::current_exception());
  }
  job().scheduler().release(job());
}

// Returns whether it has arranged to be called again.
bool SourceFeed::pump_once(Lock& lock) {
  if (wanting_read_.empty() || !for_control_thread()) return false;
  if (bytes_of_source().would_wait()) {
    watch()->when_readable(bytes_of_source().descriptor(), [this] { pump(); });
    return true;
  }
  Mapper& mapper = *wanting_read_.front();
  wanting_read_.pop_front();
  mapper.wants_read = false;
  if (Half* const half = mapper.find(Half::State::empty)) {
    read(*half, job().scheduler().workers(), lock);
    // Any worker can stitch, and later blocks may be waiting for this one.
    if (!wake(mapper) && (unstitched_.size() > 1 || !source_)) wake_one();
  }
  if (wanting_read_.empty()) return false;
  control_->post([this] { pump(); });
  return true;
}

std::shared_ptr<ControlThread::Watch> SourceFeed::watch() {
  const std::lock_guard lock(watch_mutex_);
  if (!watch_) watch_ = control_->make_watch();
  if (interrupted_) watch_->abandon();
  return watch_;
}

void SourceFeed::interrupt() {
  const std::lock_guard lock(watch_mutex_);
  interrupted_ = true;
  if (watch_) watch_->abandon();
}

}  // namespace octad::detail
