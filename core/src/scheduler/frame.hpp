#pragma once

#include <atomic>
#include <boost/intrusive/list.hpp>
#include <cstddef>

namespace octad::detail {

class Call;
class Cap;
struct Seat;

/// What a worker is inside of: a `Visit` or a `LazyFrame`. Frames live on the thread's stack, and nest.
struct Frame {
  Frame* outer = nullptr;
  /// The parent of the calls that start in this frame. A lazy frame has none until it needs one.
  std::atomic<Call*> call = nullptr;
  std::size_t first_fork = 0;  ///< The slots of the seat's `ForkDeque` from this one on are nested in the frame.
  int priority = 0;
  bool capped = false;  ///< Whether `max_workers` applies here.
};

/// A worker's stay in a call, in which it runs unit after unit.
struct Visit : Frame, boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>> {
  explicit Visit(Seat& visitor) : seat(visitor) {}

  Seat& seat;
  const Cap* held = nullptr;  ///< The innermost of the call's caps that counted this worker already.
};

}  // namespace octad::detail
