#pragma once

#include <cstddef>
#include <exception>
#include <octad/detail/records.hpp>
#include <span>
#include <utility>
#include <vector>

#include "memory/budget.hpp"

namespace octad::detail {

/// A buffer of records, with the strings that they point at.
class Page {
 public:
  Page(Buffer buffer, std::size_t count, void (*destroy)(Records) = nullptr)
      : buffer_(std::move(buffer)), count_(count), destroy_(destroy) {}
  Page(Page&& other) noexcept
      : buffer_(std::move(other.buffer_)), count_(std::exchange(other.count_, 0)), destroy_(other.destroy_) {}
  Page& operator=(Page&& other) noexcept {
    std::swap(buffer_, other.buffer_);
    std::swap(count_, other.count_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Page() {
    if (destroy_ != nullptr) destroy_(records());
  }

  [[nodiscard]] std::byte* data() const { return buffer_.data(); }
  [[nodiscard]] Records records() const { return {buffer_.data(), count_}; }
  /// Gives up the buffer. The records must be stageable, since they will not be destroyed.
  Buffer release() && { return std::move(buffer_); }

 private:
  friend class ChainWriter;

  Buffer buffer_;
  std::size_t count_;
  void (*destroy_)(Records);
};

/// Records that lie side by side. `string_bytes` is known where their strings follow them, to be prefetched.
struct Slice {
  Records records;
  std::size_t string_bytes = 0;
};
using Slices = std::vector<Slice>;

std::size_t count_in(std::span<const Slice> slices);

enum class KeyOrder { unknown, ascending, descending };

/// Records one after the other, on any number of pages.
struct Chain {
  void append(Chain later);
  /// Takes `more` if the two together are a little short of a block, so that they still fit one once their buckets are
  /// aligned. Otherwise it keeps the smaller of the two, leaves the larger in `more`, and returns false.
  bool gather(Chain& more, std::size_t block_bytes);
  void add_slices_to(Slices& slices) const;
  [[nodiscard]] Slices slices() const;

  std::vector<Page> pages;
  std::size_t count = 0;
  std::size_t bytes = 0;  ///< The size of the records and their strings.
  KeyOrder order = KeyOrder::unknown;
};

/// Bump-allocates records on the pages of a chain, as MapCG does.
class ChainWriter final : public Outlet {
 public:
  /// `expected_bytes` is a hint for the sizes of the pages.
  ChainWriter(Memory memory, const RecordType& type, std::size_t expected_bytes = 0)
      : memory_(memory), type_(type), expected_bytes_(expected_bytes) {}
  ChainWriter(const ChainWriter&) = delete;
  ChainWriter& operator=(const ChainWriter&) = delete;
  ~ChainWriter() { count_written(); }

  bool flush_and_reserve(std::size_t bytes) override;
  /// Rethrows an earlier failure of `flush_and_reserve`, which may have passed through the user's code and been
  /// swallowed there.
  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }
  /// Appends copies of stageable records.
  void write(Records records);
  void write(const Slices& slices);

  [[nodiscard]] const RecordType& type() const { return type_; }
  [[nodiscard]] std::size_t bytes() const { return chain_.bytes + (counted_.size() - room.size()); }
  /// Returns the chain and starts a new one, which it expects to grow as large.
  Chain take();

 private:
  void add_page(std::size_t bytes);
  void count_written() noexcept;
  [[nodiscard]] std::size_t next_page_bytes() const;

  Memory memory_;
  RecordType type_;
  std::size_t expected_bytes_;
  Chain chain_;
  Room counted_;  // The room as `chain_` last accounted for it.
  std::exception_ptr failure_;
};

}  // namespace octad::detail
