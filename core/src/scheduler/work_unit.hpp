#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "support/clock.hpp"

namespace octad::detail {

class Stage;
class Unit;

enum class UnitKind : std::uint8_t { map, partition, quick_sort, merge_sort, reduce };
inline constexpr std::size_t unit_kinds = 5;

constexpr std::string_view name_of(UnitKind kind) {
  constexpr std::array<std::string_view, unit_kinds> names{"map", "partition", "quick_sort", "merge_sort", "reduce"};
  return names[static_cast<std::size_t>(kind)];
}

/// Urgency within a job, the most urgent first. Later stages come first, so that data is used while it is in cache.
/// Partitions are opened in order at a level below all the work that they lead to, which gives the paper's
/// partition order: one is finished before the next is begun.
enum class Level : std::uint8_t { reduce, merge_sort, open_partition, next_partition, partition, map };
inline constexpr std::size_t levels = 6;

/// A unit is a few bytes, so it fits a lock-free queue. Its stage knows what the index means.
struct WorkUnit {
  Stage* stage = nullptr;
  std::uint32_t index = 0;
  Level level = Level::map;
  Instant ready{};  // Only for a trace.
};

class Stage {
 public:
  explicit Stage(UnitKind kind) : kind_(kind) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  /// Runs on a worker, and may make further units ready. One virtual call a unit, none a record.
  virtual void execute(std::uint32_t index, Unit& unit) = 0;

  [[nodiscard]] UnitKind kind() const { return kind_; }

 private:
  UnitKind kind_;
};

}  // namespace octad::detail
