#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <octad/detail/function_ref.hpp>
#include <vector>

#include "scheduler/call.hpp"

namespace octad::detail {

/// The unfinished calls that a task comes after, directly or not. Each is listed after its own prerequisites, so a
/// worker that goes round the list finds the next ready one in a step or two, however long it is.
class Prerequisites {
 public:
  /// A stopped task has none, so a handle's destructor, which stops it first, needs no memory here.
  explicit Prerequisites(Call& task);

  /// Passes unfinished calls to `take` until it returns true, starting with the most urgent of the next few.
  bool offer_to(FunctionRef<bool(Call&)> take);

  /// Returns the prerequisite of one of a task's dependencies, or null if that is over.
  static std::shared_ptr<Call> of(Dependency& dependency);

 private:
  Call* most_urgent_nearby();

  std::vector<std::shared_ptr<Call>> calls_;
  std::size_t next_ = 0;
  bool mixed_priorities_ = false;
};

}  // namespace octad::detail
