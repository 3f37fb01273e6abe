#include "algorithms/hash_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <octad/error.hpp>

#include "algorithms/tuning.hpp"
#include "scheduler/checkpoint.hpp"

namespace octad::detail {
namespace {

constexpr std::size_t max_keys = (std::size_t{1} << 32) / tuning::slots_per_key;

}  // namespace

HashTable::HashTable(const Kernels& kernels, Memory memory, std::uint64_t seed, Keys keys)
    : kernels_(kernels),
      memory_(memory),
      record_size_(kernels.shape().record.size),
      table_{.seed = seed, .copies_keys = keys == Keys::copied},
      strings_(memory, {.size = 1}) {
  table_.strings = &strings_;
}

void HashTable::clear(std::size_t expected) {
  strings_.take();
  expected_ = std::min(expected, max_keys);
  table_.size = table_.capacity = table_.mask = 0;
  table_.settled = false;
}

void HashTable::reserve(std::size_t keys) {
  if (keys <= table_.capacity) return;
  if (keys > max_keys) throw Error("too many keys for one hash table; use more partitions, or sort grouping");
  if (keys * record_size_ > records_.size()) {
    records_.reserve(memory_, std::max(std::max(keys, expected_) * record_size_, 2 * records_.size()),
                     size() * record_size_);
    table_.records = records_.data();
  }
  if (keys * tuning::slots_per_key > table_.mask + std::size_t{1}) rebuild_slots(std::max(keys, expected_));
  const std::size_t by_slots = (table_.mask + std::size_t{1}) / tuning::slots_per_key;
  table_.capacity = static_cast<std::uint32_t>(std::min(by_slots, records_.size() / record_size_));
}

void HashTable::rebuild_slots(std::size_t keys) {
  const std::size_t least = table_.copies_keys ? tuning::min_early_slots : Table::group;
  const std::size_t count = std::max(std::bit_ceil(keys * tuning::slots_per_key), least);
  const std::span<std::uint32_t> slots = slots_.scratch<std::uint32_t>(memory_, count);
  with_checkpoints(slots, [](std::span<std::uint32_t> some) { std::ranges::fill(some, 0); });
  table_.slots = slots.data();
  table_.mask = static_cast<std::uint32_t>(count - 1);

  std::array<std::uint64_t, Kernels::max_batch> hashes;
  for (std::size_t first = 0; first < size(); first += hashes.size()) {
    checkpoint();
    const std::size_t batch = std::min(size() - first, hashes.size());
    kernels_.hash({table_.records + first * record_size_, batch}, table_.seed, hashes.data());
    for (std::size_t i = 0; i < batch; ++i) prefetch(&slots[table_.probe(hashes[i]).slot]);
    for (std::size_t i = 0; i < batch; ++i) table_.link(table_.probe(hashes[i]), static_cast<std::uint32_t>(first + i));
  }
}

void HashTable::absorb(Records records, const std::byte* upcoming, std::uint32_t* groups) {
  for (std::size_t first = 0; first < records.count; first += Kernels::max_batch) {
    const Records batch{records.data + first * record_size_, std::min(records.count - first, Kernels::max_batch)};
    reserve(size() + batch.count);
    const std::size_t before = size();
    kernels_.absorb(table_, batch, upcoming != nullptr ? upcoming + first * record_size_ : batch.data,
                    groups != nullptr ? groups + first : nullptr);
    table_.settled = (size() - before) * tuning::settled_records_per_new_key <= batch.count;
  }
}

void HashTable::absorb(const RowType& type, Records rows, const std::byte* upcoming) {
  const std::size_t row_size = type.kernels->type.size;
  for (std::size_t first = 0; first < rows.count; first += Kernels::max_batch) {
    const Records batch{rows.data + first * row_size, std::min(rows.count - first, Kernels::max_batch)};
    reserve(size() + batch.count);
    type.kernels->absorb(type.job, table_, batch, upcoming != nullptr ? upcoming + first * row_size : batch.data);
  }
}

Records HashTable::sift(std::byte* records, std::size_t count) {
  std::size_t left = 0;
  for (std::size_t first = 0; first < count; first += Kernels::max_batch) {
    std::byte* const batch = records + first * record_size_;
    const std::size_t more = kernels_.sift(table_, batch, std::min(count - first, Kernels::max_batch));
    if (first != left) std::memmove(records + left * record_size_, batch, more * record_size_);
    left += more;
  }
  return {records, left};
}

Records HashTable::sift(const RowType& type, std::byte* rows, std::size_t count) {
  return {rows, type.kernels->sift(type.job, table_, rows, count)};
}

std::size_t HashTable::bytes() const {
  return size() * (record_size_ + tuning::slots_per_key * sizeof(std::uint32_t)) + strings_.bytes();
}

}  // namespace octad::detail
