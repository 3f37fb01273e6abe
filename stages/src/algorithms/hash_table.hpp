#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/kernels.hpp>

#include "memory/budget.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// A type of row, with the job that adds them.
struct RowType {
  const RowKernels* kernels = nullptr;
  const void* job = nullptr;
};

/// Owns a `Table` of one record for each key, and makes it grow.
class HashTable {
 public:
  enum class Keys { copied, borrowed };

  HashTable(const Kernels& kernels, Memory memory, std::uint64_t seed, Keys keys);

  /// Empties it. When next used, it will have slots for `expected` keys.
  void clear(std::size_t expected);
  /// Makes room for `keys` in all.
  void reserve(std::size_t keys);
  /// See `Kernels::absorb`.
  void absorb(Records records, const std::byte* upcoming = nullptr, std::uint32_t* groups = nullptr);
  /// See `Kernels::sift`.
  Records sift(std::byte* records, std::size_t count);

  /// The same two for rows.
  void absorb(const RowType& type, Records rows, const std::byte* upcoming = nullptr);
  Records sift(const RowType& type, std::byte* rows, std::size_t count);

  Table& view() { return table_; }
  /// The table's records, in the order in which their keys were first seen.
  [[nodiscard]] Records records() const {
    strings_.throw_if_failed();
    return {table_.records, table_.size};
  }
  [[nodiscard]] std::size_t size() const { return table_.size; }
  /// The size of the records, with their strings and their share of the slots.
  [[nodiscard]] std::size_t bytes() const;

 private:
  void rebuild_slots(std::size_t keys);

  const Kernels& kernels_;
  Memory memory_;
  std::size_t record_size_;
  std::size_t expected_ = 0;
  Table table_;
  Buffer slots_;
  Buffer records_;
  ChainWriter strings_;
};

}  // namespace octad::detail
