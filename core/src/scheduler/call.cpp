#include "scheduler/call.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "scheduler/scheduler.hpp"

namespace octad::detail {

Call::Call(std::shared_ptr<Scheduler> scheduler, int priority, unsigned max_workers)
    : scheduler_(std::move(scheduler)), priority_(priority) {
  scheduler_->fork_guard().require_parent();
  if (const Call* parent = scheduler_->current_call()) {
    priority_ = std::max(priority_, parent->priority_);
    cap_ = parent->cap_;
  }
  if (max_workers != 0 && max_workers < width()) cap_ = std::make_shared<Cap>(Cap{.limit = max_workers, .outer = cap_});
}

unsigned Call::width() const { return cap_ ? cap_->limit : scheduler_->workers(); }

void Call::narrow(std::size_t workers) {
  const std::size_t wanted = std::max<std::size_t>(workers, 1);
  std::size_t now = narrowed_to_.load(std::memory_order_relaxed);
  while (wanted < now && wanted < width() && !narrowed_to_.compare_exchange_weak(now, wanted)) {
  }
}

WaitScope::WaitScope(const Call& awaited) : awaited_(awaited) {
  // A stopped call waits for no prerequisite, so a handle's destructor, which stops it first, needs no memory here.
  if (awaited.prerequisites_.empty() || awaited.stopped() || awaited.concluding_) return;
  std::set<std::shared_ptr<const Call>> found;
  std::vector<const Call*> unvisited{&awaited};
  while (!unvisited.empty()) {
    const Call* call = unvisited.back();
    unvisited.pop_back();
    for (const auto& prerequisite : call->prerequisites_) {
      if (found.insert(prerequisite).second) unvisited.push_back(prerequisite.get());
    }
  }
  prerequisites_.assign(found.begin(), found.end());
}

bool WaitScope::covers(const Call& call) const {
  const auto address = [](const auto& prerequisite) { return prerequisite.get(); };
  for (const Call* ancestor = &call; ancestor != nullptr; ancestor = ancestor->parent_) {
    if (ancestor == &awaited_ || std::ranges::binary_search(prerequisites_, ancestor, {}, address)) return true;
  }
  return false;
}

}  // namespace octad::detail
