#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "support/clock.hpp"
#include "support/metered_lock.hpp"
#include "trace/unit_kind.hpp"

namespace octad::detail {

/// Names a unit, or a join of several, within its job's trace. 0 is none.
using UnitId = std::uint64_t;

/// A point in a job that later units follow: the present moment of a unit, or a join of several such.
struct Milestone {
  UnitId id = 0;    ///< 0 unless the job is traced.
  Duration span{};  ///< The longest chain of work that leads to it.
};

/// A half of one of the staging areas that a job reads into.
struct HalfId {
  unsigned area = 0;
  unsigned half = 0;
  bool operator==(const HalfId&) const = default;
};

struct UnitEvent {
  UnitId id = 0;
  UnitKind kind = UnitKind::map;
  Level level = Level::map;
  unsigned worker = 0;
  Instant ready{};
  Instant start{};
  Instant end{};
  std::optional<std::size_t> partition{};
  std::optional<HalfId> half{};
  std::vector<UnitId> after{};  ///< The units whose output it used.
  std::size_t bytes = 0;        ///< The size of its input and output in main memory.
};

struct ReadEvent {
  unsigned thread = 0;  ///< A worker, or the number of workers for the control thread.
  Instant start{};
  Instant end{};
  HalfId half{};
  std::size_t bytes = 0;
};

/// Stands for all of `after`, so that n units that each follow m others take n + m entries.
struct JoinEvent {
  UnitId id = 0;
  std::vector<UnitId> after{};
};

struct Timeline {
  Instant start{};
  Instant end{};
  unsigned workers = 0;
  unsigned streams = 0;            ///< In a trace, their threads are numbered after the control thread.
  std::vector<UnitEvent> units{};  ///< In order of starting.
  std::vector<ReadEvent> reads{};
  std::vector<JoinEvent> joins{};
  LockUses locks{};
};

}  // namespace octad::detail
