#include "scheduler/prerequisites.hpp"

#include <memory_resource>
#include <span>
#include <unordered_set>
#include <utility>

#include "scheduler/tuning.hpp"

namespace octad::detail {

std::shared_ptr<Call> Prerequisites::of(Dependency& dependency) {
  const SpinGuard guard(dependency.dependent->lock_);
  return dependency.prerequisite != nullptr ? dependency.prerequisite->self_ : nullptr;
}

// A depth-first search with its own stack, since a chain can be of any length.
Prerequisites::Prerequisites(Call& task) {
  if (task.dependencies().empty() || task.stopped()) return;
  struct Step {
    std::shared_ptr<Call> call;
    std::span<Dependency> unvisited;
  };
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_set<const Call*> seen(&arena);
  std::vector<Step> path{{nullptr, task.dependencies()}};
  while (!path.empty()) {
    Step& step = path.back();
    if (step.unvisited.empty()) {
      if (step.call) calls_.push_back(std::move(step.call));
      path.pop_back();
      continue;
    }
    std::shared_ptr<Call> found = of(step.unvisited.front());
    step.unvisited = step.unvisited.subspan(1);
    if (!found || !seen.insert(found.get()).second) continue;
    const std::span<Dependency> dependencies = found->dependencies();
    path.push_back({std::move(found), dependencies});
  }
  const auto differ = [](const auto& a, const auto& b) { return a->priority() != b->priority(); };
  mixed_priorities_ = std::ranges::adjacent_find(calls_, differ) != calls_.end();
}

bool Prerequisites::offer_to(FunctionRef<bool(Call&)> take) {
  if (Call* const urgent = mixed_priorities_ ? most_urgent_nearby() : nullptr; urgent != nullptr && take(*urgent))
    return true;
  for (const bool second_lap : {false, true}) {
    if (second_lap) {
      std::erase_if(calls_, [](const auto& call) { return call->done(); });
      next_ = 0;
    }
    for (; next_ < calls_.size(); ++next_) {
      if (Call& call = *calls_[next_]; !call.done() && take(call)) return true;
    }
  }
  return false;
}

Call* Prerequisites::most_urgent_nearby() {
  while (next_ < calls_.size() && calls_[next_]->done()) ++next_;
  Call* best = nullptr;
  for (std::size_t step = 0; step < std::min(calls_.size(), tuning::prerequisite_window); ++step) {
    Call& call = *calls_[(next_ + step) % calls_.size()];
    const bool listed = call.queue_.load(std::memory_order_relaxed) != nullptr;
    if (listed && (best == nullptr || call.priority() > best->priority())) best = &call;
  }
  return best;
}

}  // namespace octad::detail
