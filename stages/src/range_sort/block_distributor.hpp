#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <octad/sort.hpp>
#include <span>
#include <vector>

#include "memory/budget.hpp"
#include "range_sort/tuning.hpp"

namespace octad::detail {

/// Moves a range's elements into their buckets in place, a block at a time, after IPS⁴o (Axtmann et al., 2017). A
/// second copy of the range would cost more in page faults than the extra pass does. The steps, in order:
///   scatter   workers collect elements in an open block for each bucket, and write full ones back to the range;
///   plan      gives each full block a slot that lies wholly inside its bucket;
///   permute   moves the blocks there, along the chains and cycles of that permutation;
///   complete  fills a bucket's gaps from the open blocks.
/// Only `prepare` can fail, so the range can always be made whole again: by `put_back` or, once all
/// blocks are permuted, by completing the buckets.
class BlockDistributor {
 public:
  /// The most elements in a block. A block always has a power of two.
  static constexpr std::size_t max_block = 256;

  BlockDistributor(std::byte* elements, std::size_t count, const Movable& movable, std::size_t buckets,
                   unsigned workers, Memory memory);

  [[nodiscard]] std::size_t slots() const { return slots_.size(); }

  /// Must come before a worker's first `scatter`.
  void prepare(unsigned worker, Memory memory);
  /// Takes the elements from `first` on. A worker finishes one block of the range before it starts on another.
  void scatter(unsigned worker, std::size_t first, std::span<const std::uint32_t> buckets) noexcept;
  void plan() noexcept;
  /// Any number of workers may permute at once, each from its own slots. It returns early if the unit's call has
  /// stopped.
  void permute(unsigned worker, std::size_t first_slot, std::size_t last_slot) noexcept;
  void complete(std::size_t bucket) noexcept;
  /// Abandons the sort while no bucket is complete yet, and fills the gaps from the open blocks, in no order.
  void put_back() noexcept;

  [[nodiscard]] std::size_t start_of(std::size_t bucket) const { return buckets_[bucket].start; }

 private:
  static constexpr std::size_t none = ~std::size_t{0};

  /// Elements are `at_rest` before they are scattered, and once their block has arrived.
  enum class State : std::uint8_t { at_rest, empty, full, being_emptied };

  struct Slot {
    /// A full slot's bucket, and later its destination. An empty slot's successor in its worker's list.
    std::size_t link;
    std::atomic<State> state;
  };

  struct Bucket {
    std::size_t start = 0;
    std::size_t blocks = 0;
    std::size_t next_slot = 0;
    bool has_overflow = false;  // Whether one block waits aside, because the bucket's ends leave too few whole slots.
  };

  /// Carries blocks along one chain. It still holds one if the call was stopped.
  struct Carrier {
    std::byte* block = nullptr;
    std::size_t destination = none;
  };

  struct alignas(cache_line) OpenBlocks {
    Buffer blocks;  // A block for each bucket, then one for each carrier, and the spare.
    std::vector<Room> rooms;
    std::size_t first_empty_slot = none;
    std::array<Carrier, tuning::permuted_chains> carriers;
    std::byte* spare = nullptr;
  };

  [[nodiscard]] std::byte* element(std::size_t index) const { return elements_ + index * movable_.size; }
  [[nodiscard]] std::size_t block_bytes() const { return block_ * movable_.size; }
  [[nodiscard]] std::size_t bucket_count() const { return buckets_.size() - 1; }
  [[nodiscard]] std::size_t held_in(const Room& room) const { return block_ - room.size() / movable_.size; }
  void empty_open_blocks(std::size_t bucket, FunctionRef<void(std::byte*, std::size_t)> take_over);
  std::size_t take(std::size_t slot, std::byte* to) noexcept;
  void exchange_at_destination(Carrier& carrier, std::byte*& spare) noexcept;

  std::byte* elements_;
  const Movable& movable_;
  std::size_t block_;
  Buffer slot_buffer_;
  std::span<Slot> slots_;
  std::vector<Bucket> buckets_;  // With one more past the last.
  Buffer overflow_;
  std::vector<OpenBlocks> workers_;
};

}  // namespace octad::detail
