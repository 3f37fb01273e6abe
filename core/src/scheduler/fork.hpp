#pragma once

#include <cstddef>
#include <exception>

#include "scheduler/lazy_frame.hpp"
#include "scheduler/loop.hpp"
#include "scheduler/seat.hpp"

namespace octad::detail {

/// A loop that a worker starts inside a unit. While nobody steals from it, it takes no lock and allocates nothing.
class Fork final : public LazyFrame {
 public:
  Fork(Seat& owner, const LoopWork& work, int least_priority);
  ~Fork() {}  // NOLINT(modernize-use-equals-default): `join` destroys the member of the union.

  /// Returns when every index is done, or rethrows the first exception.
  void run();

 private:
  Call& make_call() override;
  void open(std::size_t first) override { loop_.open_from(first); }

  void run_alone(auto next_grain);
  void join(std::exception_ptr error);

  Seat& owner_;
  const LoopWork work_;
  std::size_t unclaimed_ = 0;  // What the owner last left in the deque, or 0 if the fork is not there.
  union {
    Loop loop_;
  };
};

}  // namespace octad::detail
