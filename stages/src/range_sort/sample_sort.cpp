// Sorting a range is a sample sort: its elements are moved into buckets in place, and each is sorted in cache.
#include <algorithm>
#include <array>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/loops.hpp>
#include <octad/sort.hpp>
#include <vector>

#include "algorithms/record_sorter.hpp"
#include "algorithms/sampling.hpp"
#include "algorithms/splitters.hpp"
#include "algorithms/tuning.hpp"
#include "job/tuning.hpp"
#include "range_sort/block_distributor.hpp"
#include "range_sort/integer_quick_sort.hpp"
#include "range_sort/integer_sort.hpp"
#include "range_sort/presorted.hpp"
#include "range_sort/tuning.hpp"
#include "runtime/engine.hpp"
#include "scheduler/slot_pool.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {
namespace {

class RangeSort {
 public:
  RangeSort(Runtime& runtime, std::byte* elements, std::size_t count, const Movable& movable, const RecordOrder& order,
            std::optional<PlainIntegers> plain, const SortOptions& options)
      : runtime_(runtime),
        engine_(engine_of(runtime)),
        elements_(elements),
        count_(count),
        movable_(movable),
        order_(order),
        plain_(plain),
        options_(options),
        budget_(engine_.allocators()),
        width_(options.max_workers != 0 ? std::min(options.max_workers, runtime.workers()) : runtime.workers()),
        slots_(width_, runtime.workers()),
        sorters_(runtime.workers()) {}

  void run() {
    const std::size_t bytes = count_ * (movable_.size + sizeof(SortEntry));
    const std::size_t shares = std::min(bytes / tuning::min_shared_bytes, width_ * tuning::units_per_worker);
    const auto sort_stragglers = [this](std::byte* stragglers, std::size_t count) {
      sort_range(runtime_, stragglers, count, movable_, order_, plain_, options_);
    };
    if (shares > 1 && sort_presorted({runtime_, elements_, count_, movable_, order_, options_}, sort_stragglers))
      return;
    if (plain_ && movable_.size > 2 && shares > 1) {
      return integer_quick_sort(runtime_, {elements_, movable_.size, *plain_}, count_, shares, options_);
    }
    // Vector code splits a range in two for less than a splitter costs, so it is left all that one unit may do.
    const std::size_t for_cache =
        plain_ ? count_ / tuning::max_vector_sort_items : bytes / engine_.tuning().bucket_bytes;
    const std::size_t ranges =
        std::min({std::max(for_cache, shares), tuning::max_buckets, count_ / tuning::oversampling});
    if (ranges <= 1) return in_parallel(1, [&](std::size_t, unsigned slot) { sort_in_place(0, count_, slot); });

    in_parallel(1, [&](std::size_t, unsigned slot) { choose_splitters(ranges, shares, slot); });
    try {
      for_each_stripe([&](std::size_t stripe, unsigned slot) { scatter(stripes_[stripe], slot); });
      in_parallel(1, [&](std::size_t, unsigned) { plan(); });
      for_each_stripe([&](std::size_t stripe, unsigned slot) { permute(stripe, slot); });
      permuted_ = true;
      in_parallel(completed_.size(), [&](std::size_t bucket, unsigned slot) { sort_bucket(bucket, slot); });
    } catch (...) {
      restore();
      throw;
    }
  }

 private:
  /// Elements that are still to be scattered.
  struct Stripe {
    std::size_t first = 0;
    std::size_t last = 0;
  };

  static constexpr std::size_t batch = BlockDistributor::max_block;

  void in_parallel(std::size_t units, auto body) { in_parallel(units, width_, slots_, body); }
  void for_each_stripe(auto body) { in_parallel(stripes_.size(), movers_, *mover_slots_, body); }

  void in_parallel(std::size_t units, unsigned width, SlotPool& slots, auto body) {
    const auto in_slot = [&](std::size_t index, std::size_t) {
      body(index, SlotPool::Slot(slots, worker().id).number());
    };
    run_loop(runtime_, units, in_slot, {1, options_.priority}, width < runtime_.workers() ? width : 0);
  }

  [[nodiscard]] const Worker& worker() const { return *engine_.scheduler()->current_worker(); }
  Memory memory() { return {&budget_, worker().node, worker().id}; }
  [[nodiscard]] std::byte* element(std::size_t index) const { return elements_ + index * movable_.size; }

  [[nodiscard]] std::size_t blocks() const { return count_ / divide_up(tuning::sort_block_bytes, movable_.size); }

  RecordSorter& sorter_in(unsigned slot) {
    auto& sorter = sorters_[slot];
    if (!sorter) sorter = std::make_unique<RecordSorter>(order_, memory());
    return *sorter;
  }

  void choose_splitters(std::size_t ranges, std::size_t shares, unsigned slot) {
    RecordSorter& sorter = sorter_in(slot);
    const std::span sample = sorter.entries(Splitters::sample_size(count_, ranges));
    for (std::size_t i = 0; i < sample.size(); ++i)
      sample[i].record = element(sample_position(count_, sample.size(), i));
    sorter.sort(sample);
    // Then each key gets a bucket of its own, which needs no sorting.
    if (has_few_keys(sample)) ranges = sample.size();
    for (std::size_t i = 0; i < ranges; ++i) sample[i] = sample[i * sample.size() / ranges];
    move_to_tail(sample.first(ranges));
    splitters_ = std::make_unique<const Splitters>(order_, sample.first(ranges), ranges);

    distributor_ = std::make_unique<BlockDistributor>(elements_, count_, movable_, splitters_->buckets(),
                                                      runtime_.workers(), memory());
    const std::size_t affordable = blocks() / tuning::open_block_fraction / splitters_->buckets();
    movers_ = static_cast<unsigned>(std::min<std::size_t>(std::max<std::size_t>(affordable, 2), width_));
    mover_slots_ = std::make_unique<SlotPool>(movers_, runtime_.workers());
    distributor_->prepare(first_slot_ = SlotPool::Slot(*mover_slots_, worker().id).number(), memory());
    completed_.resize(splitters_->buckets());
    const std::size_t batches = (count_ - ranges) / batch;
    stripes_.resize(std::max(shares, divide_up(count_, tuning::max_unit_items)));
    for (std::size_t i = 0; i < stripes_.size(); ++i) {
      stripes_[i] = {share_start(batches, stripes_.size(), i) * batch,
                     share_start(batches, stripes_.size(), i + 1) * batch};
    }
    tail_buckets_.resize(count_ - batches * batch);
    splitters_->classify({element(batches * batch), tail_buckets_.size()}, movable_.size, tail_buckets_.data());
  }

  [[nodiscard]] bool has_few_keys(std::span<const SortEntry> sample) const {
    // A key has two buckets, each with a block for every worker and a spare.
    const std::size_t affordable = blocks() / tuning::open_block_fraction / 2 / (width_ + 1);
    const std::size_t most = std::min({sample.size() / tuning::few_key_repeats, tuning::max_few_keys, affordable});
    std::size_t keys = 1;
    for (std::size_t i = 1; i < sample.size() && keys <= most; ++i)
      keys += std::size_t{order_.less(sample[i - 1].record, sample[i].record)};
    return keys <= most;
  }

  // The splitters must stay where they are while the others move, so they go to the end, which is scattered last.
  void move_to_tail(std::span<SortEntry> splitters) {
    std::vector<SortEntry*> by_address;
    for (SortEntry& splitter : splitters) by_address.push_back(&splitter);
    std::ranges::sort(by_address, std::greater{}, &SortEntry::record);
    const Buffer carrier(memory(), movable_.size);
    std::size_t last = count_;
    for (SortEntry* const splitter : by_address) {
      std::byte* const from = elements_ + (splitter->record - elements_);
      std::byte* const to = element(--last);
      splitter->record = to;
      if (from == to) continue;
      movable_.relocate(to, 1, carrier.data());
      movable_.relocate(from, 1, to);
      movable_.relocate(carrier.data(), 1, from);
    }
  }

  void scatter(Stripe& stripe, unsigned slot) {
    distributor_->prepare(slot, memory());
    std::array<std::uint32_t, batch> buckets;
    for (; stripe.first != stripe.last; stripe.first += batch) {
      splitters_->classify({element(stripe.first), batch}, movable_.size, buckets.data());
      distributor_->scatter(slot, stripe.first, buckets);
    }
  }

  void plan() noexcept {
    distributor_->scatter(first_slot_, count_ - tail_buckets_.size(), tail_buckets_);
    distributor_->plan();
  }

  void permute(std::size_t stripe, unsigned slot) {
    const auto start = [&](std::size_t index) { return share_start(distributor_->slots(), stripes_.size(), index); };
    distributor_->prepare(slot, memory());
    distributor_->permute(slot, start(stripe), start(stripe + 1));
  }

  void sort_bucket(std::size_t bucket, unsigned slot) {
    distributor_->complete(bucket);
    completed_[bucket] = 1;
    const std::size_t first = distributor_->start_of(bucket);
    if (!splitters_->holds_one_key(bucket)) sort_in_place(first, distributor_->start_of(bucket + 1) - first, slot);
  }

  void sort_in_place(std::size_t first, std::size_t count, unsigned slot) {
    if (count < 2 || order_.run_length({element(first), count}, false) == count) return;
    if (plain_) return Integers(elements_, movable_.size, *plain_).sort(first, first + count);
    RecordSorter& sorter = sorter_in(slot);
    const std::span entries = sorter.sorted({element(first), count}, movable_.size);
    std::byte* const sorted = sorter.spare(count * movable_.size);
    movable_.gather(entries, sorted);
    movable_.relocate(sorted, count, element(first));
  }

  // After an exception or a cancellation, the range gets all its elements back, in some order.
  void restore() noexcept {
    if (!permuted_) return distributor_->put_back();
    for (std::size_t bucket = 0; bucket < completed_.size(); ++bucket) {
      if (completed_[bucket] == 0) distributor_->complete(bucket);
    }
  }

  Runtime& runtime_;
  Engine& engine_;
  std::byte* elements_;
  std::size_t count_;
  const Movable& movable_;
  const RecordOrder& order_;
  std::optional<PlainIntegers> plain_;
  SortOptions options_;
  Budget budget_;
  unsigned width_;
  SlotPool slots_;
  std::vector<std::unique_ptr<RecordSorter>> sorters_;  // By slot.

  std::unique_ptr<const Splitters> splitters_;
  std::unique_ptr<BlockDistributor> distributor_;
  unsigned movers_ = 0;  // The workers that scatter and permute at once, each with open blocks of its own.
  std::unique_ptr<SlotPool> mover_slots_;
  unsigned first_slot_ = 0;  // Its open blocks serve the steps that one thread does alone.
  std::vector<Stripe> stripes_;
  std::vector<std::uint32_t> tail_buckets_;
  bool permuted_ = false;
  std::vector<char> completed_;
};

}  // namespace

void sort_range(Runtime& runtime, std::byte* elements, std::size_t count, const Movable& movable,
                const RecordOrder& order, std::optional<PlainIntegers> plain, const SortOptions& options) {
  if (count > 1) as_library([&] { RangeSort(runtime, elements, count, movable, order, plain, options).run(); });
}

}  // namespace octad::detail
