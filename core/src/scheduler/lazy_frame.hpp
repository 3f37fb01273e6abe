#pragma once

#include <cstddef>

#include "scheduler/call.hpp"
#include "scheduler/frame.hpp"
#include "scheduler/seat.hpp"

namespace octad::detail {

/// A frame whose worker runs it alone, outside the tree of calls, while its spare work waits in the seat's `ForkDeque`.
/// It is given a call only if that work is stolen, or a call starts inside it, or something else needs the tree.
class LazyFrame : public Frame {
 public:
  LazyFrame(const LazyFrame&) = delete;
  LazyFrame& operator=(const LazyFrame&) = delete;

  /// Returns the call of `frame`, after giving one to it and to each frame around it that had none.
  static Call& call_of(Frame& frame, Seat& owner);
  /// Makes what a thief has taken the units of a call, and has the thief join that. Returns whether it has joined.
  static bool share(ForkDeque::Loot loot, Seat& owner, Visit& thief) OCTAD_REQUIRES(owner.linking);

  /// Follows each unit. A group that the unit has left behind must have a call before its parent's frame can end.
  static void after_unit(Seat& owner) {
    if (owner.forks.size() != owner.frame->first_fork) [[unlikely]]
      link_leftovers(owner);
  }

 protected:
  LazyFrame(Frame* around, int own_priority) : Frame{.outer = around, .priority = own_priority} {}
  ~LazyFrame() = default;

 private:
  /// Constructs the call, which is held open if the owner is running a unit of it.
  virtual Call& make_call() = 0;
  /// Makes the units from `first` on ready.
  virtual void open(std::size_t /*first*/) {}

  static void link(Frame& frame, Seat& owner, FunctionRef<void(Call&)> before_publishing) OCTAD_REQUIRES(owner.linking);
  static void link_leftovers(Seat& owner);

  Call* unpublished_;  // NOLINT(*-member-init): only `link` uses it.
};

}  // namespace octad::detail
