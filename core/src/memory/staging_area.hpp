#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "memory/budget.hpp"

namespace octad::detail {

/// Two halves: one is computed on while the other is filled or drained.
class DoubleBuffer {
 public:
  DoubleBuffer() = default;
  DoubleBuffer(std::byte* data, std::size_t half_bytes) : data_(data), half_bytes_(half_bytes) {}

  [[nodiscard]] std::size_t half_bytes() const { return half_bytes_; }
  [[nodiscard]] std::span<std::byte> half(unsigned index) const { return {data_ + index * half_bytes_, half_bytes_}; }

  /// Returns the half that the last call did not return.
  std::span<std::byte> flip() { return half(current_ ^= 1U); }

 private:
  std::byte* data_ = nullptr;
  std::size_t half_bytes_ = 0;
  unsigned current_ = 1;
};

/// The Cell paper's buffer sizes (Figure 4), scaled from its 256 KiB store. They fill half of the store; there,
/// code and stack had the rest.
struct StoreLayout {
  static constexpr std::size_t min_store = 64 * KiB;

  explicit constexpr StoreLayout(std::size_t store)
      : merge_half(store / 16 / cache_line * cache_line), io_half(2 * merge_half), sort_half(4 * merge_half) {}

  std::size_t merge_half;  ///< 16K: each input of a merge.
  std::size_t io_half;     ///< 32K: every other input and output.
  std::size_t sort_half;   ///< 64K: a quick-sort's records.
};

/// A worker's local store in strict emulation. Each kind of unit lays the same bytes out in its own way.
class StagingArea {
 public:
  StagingArea(Memory memory, std::size_t store) : layout_(store), buffer_(memory, 2 * layout_.sort_half) {}

  /// Map, partition and reduce: 2 × (32K in + 32K out).
  [[nodiscard]] DoubleBuffer input() const { return at(0, layout_.io_half); }
  [[nodiscard]] DoubleBuffer output() const { return at(2 * layout_.io_half, layout_.io_half); }
  /// Quick-sort: 2 × 64K.
  [[nodiscard]] DoubleBuffer sorting() const { return at(0, layout_.sort_half); }
  /// Merge-sort: 2 × (16K + 16K) in, beside `output()`.
  [[nodiscard]] DoubleBuffer merge_input(unsigned side) const {
    return at(2 * layout_.merge_half * side, layout_.merge_half);
  }

 private:
  [[nodiscard]] DoubleBuffer at(std::size_t offset, std::size_t half) const { return {buffer_.data() + offset, half}; }

  StoreLayout layout_;
  Buffer buffer_;
};

/// Throws if `what`, of `bytes`, is too large for a `buffer` of the local store.
void require_fit(std::string_view what, std::size_t bytes, std::size_t buffer);

}  // namespace octad::detail
