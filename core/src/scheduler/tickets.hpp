#pragma once

#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

#include "support/metered_lock.hpp"

namespace octad::detail {

/// Holds what a stage's ready units will work on. A ticket is the unit's index.
template <class Work>
class Tickets {
 public:
  std::uint32_t issue(Work work) {
    const std::lock_guard lock(lock_);
    if (free_.empty()) {
      work_.push_back(std::move(work));
      return static_cast<std::uint32_t>(work_.size() - 1);
    }
    const std::uint32_t ticket = free_.back();
    free_.pop_back();
    work_[ticket] = std::move(work);
    return ticket;
  }

  Work redeem(std::uint32_t ticket) {
    const std::lock_guard lock(lock_);
    free_.push_back(ticket);
    return std::move(work_[ticket]);
  }

 private:
  MeteredLock lock_{SharedLock::tickets};
  std::vector<Work> work_;
  std::vector<std::uint32_t> free_;
};

}  // namespace octad::detail
