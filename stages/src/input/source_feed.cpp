// The workers' side of a `SourceFeed`.
#include "input/source_feed.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <optional>
#include <utility>

#include "input/newlines.hpp"
#include "input/tuning.hpp"
#include "job/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

using Kind = ByteSource::Kind;
using State = StagedBlock::State;

// The front of each half is kept for the end of the block before.
std::size_t headroom_of(std::size_t half_bytes) { return half_bytes / 8; }

Source open_as_user(const SourceSpec& spec, std::size_t index) {
  Source source = as_user([&] { return spec.open(index); });
  source.splitter = [split = std::move(source.splitter)](std::string_view bytes) {
    return as_user([&] { return split(bytes); });
  };
  return source;
}

}  // namespace

StagedBlock* SourceFeed::Mapper::find(State state) {
  Half* earliest = nullptr;
  for (Half& half : halves) {
    if (half.state == state && (earliest == nullptr || half.turn < earliest->turn)) earliest = &half;
  }
  return earliest;
}

bool SourceFeed::Mapper::idle() const {
  return std::ranges::all_of(halves, [](const Half& half) { return half.state == State::empty; });
}

std::exception_ptr SourceFeed::Turn::unlocked(FunctionRef<void()> work) {
  end();
  std::exception_ptr error;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  lock_.lock();
  return error;
}

void SourceFeed::Turn::end() {
  lock_.unlock();
  finished = nullptr;
  for (const Mapper* mapper : woken) {
    feed_.job().push(feed_.map_, static_cast<std::uint32_t>(mapper - feed_.mappers_.data()), Level::map, mapper->pool);
    feed_.job().announce();
  }
  woken.clear();
  if (std::exchange(starts_pump, false)) feed_.start_pump();
}

SourceFeed::SourceFeed(SourceSpec spec, Stage& map, std::shared_ptr<ControlThread> control, const FeedPlace& place)
    : Feed(place),
      spec_(std::move(spec)),
      map_(map),
      control_(std::move(control)),
      common_queue_(spec_.overlap ? nullptr : std::make_shared<StitchQueue>()),
      mappers_(place.mappers),
      sources_(spec_, place.config) {}

Feed::Step SourceFeed::map_next(std::uint32_t mapper_index, MapSink& sink, Unit& unit) {
  Mapper& mapper = mappers_[mapper_index];
  if (mapper.staging_area.size() == 0) prepare(mapper_index, unit);
  Turn turn(*this);
  if (Half* const mapped = mapper.find(State::mapping)) mapped->state = State::empty;
  while (!job().stopped() && take_step(mapper, unit, turn)) {
  }
  Half* const half = job().stopped() ? nullptr : mapper.find(State::stitched);
  const bool exhausted = sources_.all_ended() && mapper.idle();
  if (exhausted && unstitched_ == 0 && sources_.error()) std::rethrow_exception(sources_.error());
  exhausted ? wake_hungry(tuning::mappers_woken_together, turn) : offer_input(turn);
  if (half != nullptr) {
    half->state = State::mapping;
  } else if (!exhausted) {
    park(mapper);
  }
  ask_control_thread(mapper, turn);
  turn.end();
  if (exhausted) mapper.staging_area = {};
  if (half == nullptr) return exhausted ? Step::exhausted : Step::parked;
  map_half(mapper, *half, sink, unit);
  return Step::mapped;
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

// Brings the mapper nearer to having a block to map. Returns false if it has one, or can do nothing.
bool SourceFeed::take_step(Mapper& mapper, Unit& unit, Turn& turn) {
  if (stitch_for(mapper, unit, turn)) return true;
  Half* const empty = mapper.find(State::empty);
  if (empty == nullptr || mapper.find(State::stitched) != nullptr) return false;
  if (overtake(mapper, unit, turn)) return true;
  if (sources_.can_open()) {
    open_next(turn);
    return true;
  }
  const std::shared_ptr<OpenSource>& source = sources_.next();
  if (!source || source->bytes().kind() == Kind::polled) return false;
  claim(*empty, source);
  offer_input(turn);
  read(*empty, &unit, turn);
  return true;
}

// Whoever finds that the first block of its queue has been read stitches it, and all that are ready behind it.
bool SourceFeed::stitch_for(Mapper& mapper, const Unit& unit, Turn& turn) {
  for (const Half& own : mapper.halves) {
    if (own.state != State::read) continue;
    const std::shared_ptr<StitchQueue> queue = own.source->unstitched;
    const auto is_ready = [&] { return !queue->blocks.empty() && queue->blocks.front()->state == State::read; };
    if (queue->is_taken || !is_ready()) continue;
    for (queue->is_taken = true; is_ready() && !job().stopped(); queue->blocks.pop_front())
      stitch(*queue->blocks.front(), unit, turn);
    queue->is_taken = false;
    return true;
  }
  return false;
}

void SourceFeed::stitch(Half& half, const Unit& unit, Turn& turn) {
  OpenSource& source = *half.source;
  const auto work = [&] { half.stitched = source.stitcher.stitch(half.block, unit.memory()); };
  if (!sources_.is_given_up(source)) {
    if (const std::exception_ptr error = turn.unlocked(work)) fail(source, error);
  }
  sources_.count_carry(source, source.stitcher.carried());
  // Each worker may copy a long record, though it emits nothing that long.
  if (const std::size_t bytes = half.stitched.chunk.bytes.size(); bytes > 2 * config().tuning.read_bytes)
    job().narrow(config().options.memory / tuning::long_record_copies / bytes);
  turn.finished = std::exchange(half.source, nullptr);
  half.state = State::stitched;
  --unstitched_;
  wake(mappers_[half.id.area], turn);
}

// A read is taken to be held up once another, which began well after it, has ended.
bool SourceFeed::overtake(Mapper& mapper, Unit& unit, Turn& turn) {
  const Half* const own = mapper.find(State::read);
  if (own == nullptr) return false;
  Half*& first = own->source->unstitched->blocks.front();
  if (first->state != State::reading || first->source->bytes().kind() != Kind::file ||
      own->read_from < first->read_from + tuning::overdue_read_time)
    return false;
  Half& half = *mapper.find(State::empty);
  half.turn = first->turn;
  half.extent = first->extent;
  half.source = first->source;
  std::exchange(first, &half)->state = State::overtaken;
  read(half, &unit, turn);
  return true;
}

void SourceFeed::map_half(Mapper& mapper, Half& half, MapSink& sink, Unit& unit) {
  const Stitcher::Stitched stitched = std::exchange(half.stitched, {});
  const Chunk& chunk = stitched.chunk;
  Duration took = tuning::source_unit_time / 2;  // In the middle of a record, the next read is twice as long.
  unit.set_half(half.id);
  unit.moves(chunk.bytes.size());
  if (chunk.bytes.empty()) {
    unit.discard();
  } else {
    const auto* const bytes = reinterpret_cast<const std::byte*>(chunk.bytes.data());
    const Instant start = Clock::now();
    sink.map(index(), half.turn, {bytes, chunk.bytes.size(), chunk.offset, 1, chunk.source, chunk.line}, unit);
    took = Clock::now() - start;
  }
  mapper.grain.observe(std::max(chunk.bytes.size(), half.block.bytes.size()), took, tuning::source_unit_time);
  mapper.read_bytes.store(mapper.grain.items(), std::memory_order_relaxed);
}

void SourceFeed::open_next(Turn& turn) {
  const std::size_t source_index = sources_.begin_to_open();
  offer_input(turn);
  std::shared_ptr<OpenSource> opened;
  const std::exception_ptr error = turn.unlocked([&] {
    Source source = open_as_user(spec_, source_index);
    Stitcher stitcher(source, source_index, config());
    opened = std::make_shared<OpenSource>(OpenSource{std::move(source.reader), std::move(stitcher), source_index,
                                                     source.memory,
                                                     common_queue_ ? common_queue_ : std::make_shared<StitchQueue>()});
  });
  error ? sources_.fail(source_index, nullptr, error) : sources_.add(std::move(opened));
}

// A block takes its turn when its read begins, so that no block waits for a read that has not begun.
void SourceFeed::claim(Half& half, std::shared_ptr<OpenSource> from) {
  const std::size_t bytes = mappers_[half.id.area].read_bytes.load(std::memory_order_relaxed);
  OpenSource& source = *from;
  source.unstitched->blocks.push_back(&half);
  ++unstitched_;
  half.turn = next_turn_++;
  half.source = std::move(from);
  if (source.bytes().kind() == Kind::file) {
    half.extent = source.bytes().claim(bytes);
    if (half.extent.filled.ended) sources_.end(source);
  } else {
    half.extent = {0, {bytes}};
    sources_.take_out(source);
  }
}

// `unit` is null on the control thread.
void SourceFeed::read(Half& half, Unit* unit, Turn& turn) {
  OpenSource& source = *half.source;
  const bool in_order = source.bytes().kind() != Kind::file;
  const std::size_t headroom = headroom_of(half.space.size());
  const std::span<char> space = half.space.subspan(headroom, half.extent.filled.bytes);
  ByteSource::Filled filled = half.extent.filled;
  const double fraction = sources_.fraction_read(source);
  Instant end = half.read_from = Clock::now();
  half.state = State::reading;
  const std::exception_ptr error = turn.unlocked([&] {
    report(fraction);
    std::optional<Unit::Transfer> timed;
    if (unit != nullptr) timed.emplace(*unit);
    if (in_order) {
      if (unit != nullptr) unit->goes_on_from(source.last_read);
      filled = source.bytes().fill(space);
      if (unit != nullptr) source.last_read = unit->milestone();
    } else {
      source.bytes().read_at(half.extent.offset, space);
      if (filled.ended) source.bytes().leave_consumed();
    }
    end = Clock::now();
    const std::span<char> bytes = space.first(filled.bytes);
    half.block = {bytes, headroom, count_newlines({bytes.data(), bytes.size()}), filled.ended};
    source.stitcher.guess_ends(half.block);
  });
  if (half.state == State::overtaken) {
    half.state = State::empty;
    turn.finished = std::exchange(half.source, nullptr);
    return;
  }
  half.state = State::read;
  if (error) return fail(source, error);
  const unsigned thread = unit != nullptr ? unit->worker().id : job().scheduler().workers();
  job().recorder().keep({thread, half.read_from, end, half.id, filled.bytes});
  reads_wait_ = end - half.read_from > tuning::cached_byte_time * filled.bytes;
  if (in_order) filled.ended ? sources_.end(source) : sources_.put_back(half.source);
}

void SourceFeed::fail(OpenSource& source, std::exception_ptr error) {
  sources_.fail(source.index, &source, std::move(error));
}

void SourceFeed::park(Mapper& mapper) {
  if (mapper.find(State::empty) != nullptr && !std::exchange(mapper.is_listed, true)) hungry_.push_back(&mapper);
  mapper.parked = true;
}

bool SourceFeed::wake(Mapper& mapper, Turn& turn) {
  if (!mapper.parked) return false;
  turn.woken.push_back(&mapper);
  mapper.parked = false;
  return true;
}

void SourceFeed::offer_input(Turn& turn) {
  if (hungry_.empty()) return;
  const std::shared_ptr<OpenSource>& source = sources_.next();
  const Kind kind = source ? source->bytes().kind() : Kind::polled;
  if (kind == Kind::polled && !sources_.can_open()) return;
  const bool is_ample = source ? kind == Kind::file : spec_.overlap;
  wake_hungry(is_ample ? tuning::mappers_woken_together : 1, turn);
}

// Each mapper that is woken wakes more in turn, so many wake in logarithmic time.
void SourceFeed::wake_hungry(std::size_t wanted, Turn& turn) {
  for (; wanted != 0 && !hungry_.empty(); hungry_.pop_back()) {
    if (wake(*hungry_.back(), turn)) --wanted;
    hungry_.back()->is_listed = false;
  }
}

}  // namespace octad::detail
