#include "scheduler/loop.hpp"

#include <algorithm>
#include <new>

#include "scheduler/tuning.hpp"

namespace octad::detail {

Loop::Loop(Scheduler& scheduler, const LoopWork& work, int priority, unsigned max_workers)
    : Call(scheduler, priority, max_workers), work_(work) {
  open(0, width());
}

Loop::Loop(Scheduler& scheduler, const LoopWork& work, int priority)
    : Call(Detached{}, scheduler, priority, Kind::plain), work_(work) {}

void Loop::open_from(std::size_t first) noexcept {
  const bool is_short = (work_.count - first) / std::max<std::size_t>(work_.grain, 1) <= tuning::short_fork;
  open(first, is_short ? std::min<std::size_t>(few_shares, width()) : width());
}

void Loop::open(std::size_t first, std::size_t most_shares) noexcept {
  const std::size_t step = std::max<std::size_t>(work_.grain, 1);
  const std::size_t steps = divide_up(work_.count - first, step);
  const std::size_t wanted = std::min(most_shares, steps);
  if (wanted > few_shares) many_shares_.reset(new (std::nothrow) Share[wanted]);
  shares_ = many_shares_ ? std::span(many_shares_.get(), wanted)
                         : std::span<Share>(few_shares_).first(std::min(wanted, few_shares));
  const std::size_t shares = shares_.size();
  one_unit_each_ = shares == steps;
  limits_ = Grain::for_input(work_.count, width(), 1, tuning::max_unit_items);
  for (std::size_t i = 0; i < shares; ++i) {
    shares_[i].next.store(first + share_start(steps, shares, i) * step, std::memory_order_relaxed);
    shares_[i].end = i + 1 < shares ? first + share_start(steps, shares, i + 1) * step : work_.count;
    shares_[i].grain.store(step, std::memory_order_relaxed);
    shares_[i].source.store(static_cast<unsigned>(i), std::memory_order_relaxed);
  }
  open_shares_.store(shares, std::memory_order_release);
}

bool Loop::run_unit(const Worker& worker) {
  const auto shares = static_cast<unsigned>(shares_.size());
  Share& own = shares_[worker.id < shares ? worker.id : worker.id % shares];
  unsigned source = own.source.load(std::memory_order_relaxed);
  for (unsigned tried = 0; tried < shares; ++tried) {
    Share& share = shares_[source];
    const IndexRange range = claim(share.next, share.end, own.grain.load(std::memory_order_relaxed));
    if (range.first != range.last) {
      if (range.last == share.end) --open_shares_;
      work_.grain == 0 ? run_timed(range, own) : work_.body(range.first, range.last);
      return true;
    }
    if (open_shares_.load(std::memory_order_relaxed) == 0) break;
    source = source + 1 < shares ? source + 1 : 0;
    own.source.store(source, std::memory_order_relaxed);
  }
  return false;
}

std::size_t Loop::ready_units() const {
  const std::size_t open = open_shares_.load();
  return open == 0 || one_unit_each_ ? open : open + 1;
}

void Loop::run_timed(IndexRange range, Share& own) const {
  const Instant start = Clock::now();
  work_.body(range.first, range.last);
  Grain grain = limits_;
  grain.observe(range.last - range.first, Clock::now() - start);
  own.grain.store(grain.items(), std::memory_order_relaxed);
}

}  // namespace octad::detail
