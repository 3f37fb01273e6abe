#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace octad::detail {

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

}  // namespace octad::detail
