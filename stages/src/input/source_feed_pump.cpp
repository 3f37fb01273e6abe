// The control thread's side of a `SourceFeed`.
#include <utility>

#include "input/source_feed.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

// A read from the file cache is only a copy. If the workers have every CPU, the control thread would interrupt one of
// them to make it, and into the wrong cache.
std::shared_ptr<OpenSource> SourceFeed::next_for_control_thread() const {
  const std::shared_ptr<OpenSource>& source = sources_.next();
  const bool gains = reads_wait_ || config().width < config().tuning.cpus || config().strict();
  const ByteSource::Kind kind = source ? source->bytes().kind() : ByteSource::Kind::function;
  return kind == ByteSource::Kind::polled || (kind == ByteSource::Kind::file && gains) ? source : nullptr;
}

void SourceFeed::ask_control_thread(Mapper& mapper, Turn& turn) {
  if (!mapper.wants_read && mapper.find(Half::State::empty) != nullptr) {
    wanting_read_.push_back(&mapper);
    mapper.wants_read = true;
  }
  if (!pumping_ && !wanting_read_.empty() && next_for_control_thread()) pumping_ = turn.starts_pump = true;
}

void SourceFeed::start_pump() {
  Scheduler::hold(job());
  try {
    control_->post([this] { pump(); });
  } catch (...) {
    job().scheduler().release(job());
    throw;
  }
}

// The pump makes one read at a time, to be fair to the control thread's other handlers.
void SourceFeed::pump() {
  try {
    const LockMetering metering(job().recorder().locks_of_control_thread());
    Turn turn(*this);
    const auto source = job().stopped() || wanting_read_.empty() ? nullptr : next_for_control_thread();
    const bool must_wait = source && source->bytes().kind() == ByteSource::Kind::polled && !is_ready(*source, turn);
    if (source && !must_wait) read_ahead(source, turn);
    const bool goes_on = pumping_ = source && !wanting_read_.empty();
    turn.end();
    if (must_wait) return watch()->when_readable(source->bytes().descriptor(), [this] { pump(); });
    if (goes_on) return control_->post([this] { pump(); });
  } catch (...) {
    job().scheduler().stop(job(), std::current_exception());
  }
  job().scheduler().release(job());
}

// No other thread reads a pipe, so it is still the next source afterwards, unless a worker has given it up.
bool SourceFeed::is_ready(OpenSource& pipe, Turn& turn) {
  bool would_wait = false;
  if (const auto error = turn.unlocked([&] { would_wait = pipe.bytes().would_wait(); })) std::rethrow_exception(error);
  return !would_wait;
}

void SourceFeed::read_ahead(const std::shared_ptr<OpenSource>& source, Turn& turn) {
  Mapper& mapper = *wanting_read_.front();
  wanting_read_.pop_front();
  mapper.wants_read = false;
  Half* const half = mapper.find(Half::State::empty);
  if (half == nullptr || sources_.is_given_up(*source)) return;
  claim(*half, source);
  read(*half, nullptr, turn);
  // The owner of any block in the queue can stitch, and the later ones may be waiting for this one.
  if (!wake(mapper, turn) && !source->unstitched->blocks.empty())
    wake(mappers_[source->unstitched->blocks.back()->id.area], turn);
  if (source->ended) offer_input(turn);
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
