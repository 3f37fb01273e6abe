#include "job/workspace.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <utility>

#include "records/tuning.hpp"

namespace octad::detail {

Workspace::Workspace(const JobConfig& config, Memory memory)
    : table(config.kernels, memory, config.seed, HashTable::Keys::borrowed),
      sorter(config.kernels.order(), memory),
      config_(config),
      memory_(memory) {
  if (config.strict()) store_.emplace(memory, config.tuning.local_store);
}

std::span<std::byte> Workspace::grow(std::size_t kept, std::size_t needed) {
  const std::size_t ample = needed > tuning::max_page_bytes ? most_values_ : 2 * needed;
  if (needed > values_.size())
    as_library([&] { values_.reserve(memory_, std::max({needed, ample, tuning::min_page_bytes}), kept); });
  return values_.bytes();
}

Records Workspace::widen(std::span<const Slice> narrow) {
  const std::size_t count = count_in(narrow);
  const std::size_t record_size = config_.shape.record.size;
  std::byte* const records = widened_.scratch<std::byte>(memory_, count * record_size).data();
  for (std::byte* next = records; const Slice& slice : narrow)
    config_.kernels.widen(slice.records, std::exchange(next, next + slice.records.count * record_size));
  return {records, count};
}

Workspace& Workspaces::of(const Unit& unit) {
  auto& workspace = slots_[unit.slot()];
  if (!workspace) workspace = std::make_unique<Workspace>(config_, unit.memory());
  return *workspace;
}

void Workspaces::clear() {
  for (auto& workspace : slots_) workspace.reset();
}

}  // namespace octad::detail
