// Sorting a range is a sample sort in three loops: classify, scatter to scratch memory, and sort each bucket back.
#include <algorithm>
#include <array>
#include <memory>
#include <octad/loops.hpp>
#include <octad/sort.hpp>
#include <optional>
#include <vector>

#include "engine.hpp"
#include "rows/row_sorter.hpp"
#include "rows/sampling.hpp"
#include "rows/splitters.hpp"

namespace octad::detail {
namespace {

class RangeSort {
 public:
  RangeSort(Runtime& runtime, std::byte* elements, std::size_t count, const Movable& movable, const RowOrder& order,
            const SortOptions& options)
      : runtime_(runtime),
        engine_(engine_of(runtime)),
        elements_(elements),
        count_(count),
        movable_(movable),
        order_(order),
        options_(options),
        budget_(engine_.buffer_pools()),
        sorters_(runtime.workers()) {}

  void run() {
    in_parallel(1, [&](std::size_t) { choose_splitters(); });
    in_parallel(stripes_, [&](std::size_t stripe) { classify(stripe); });
    lay_out_buckets();
    try {
      in_parallel(stripes_, [&](std::size_t stripe) { scatter(stripe); });
      in_parallel(pieces_.size(), [&](std::size_t piece) { sort_back(pieces_[piece]); });
    } catch (...) {
      restore();
      throw;
    }
  }

 private:
  /// A bucket, or a part of one whose keys are all equal.
  struct Piece {
    std::size_t first = 0;
    std::size_t count = 0;
    bool in_order = false;
    bool returned = false;
  };

  static constexpr std::size_t batch = 256;

  void in_parallel(std::size_t units, auto body) {
    run_loop(
        runtime_, units, [&](std::size_t index, std::size_t) { body(index); }, {1, options_.priority},
        options_.max_workers);
  }

  Memory memory() {
    const Worker* const worker = engine_.scheduler()->current_worker();
    return {&budget_, worker != nullptr ? worker->node : 0};
  }

  RowSorter& sorter() {
    auto& sorter = sorters_[engine_.scheduler()->current_worker()->id];
    if (!sorter) sorter = std::make_unique<RowSorter>(order_, memory());
    return *sorter;
  }

  [[nodiscard]] std::byte* element(std::size_t index) const { return elements_ + index * movable_.size; }
  [[nodiscard]] std::size_t stripe_start(std::size_t stripe) const { return share_start(count_, stripes_, stripe); }

  void choose_splitters() {
    const std::size_t bytes = count_ * (movable_.size + sizeof(SortEntry));
    const std::size_t shares =
        std::min(bytes / tuning::min_shared_bytes, runtime_.workers() * tuning::units_per_worker);
    const std::size_t ranges =
        std::clamp<std::size_t>(std::max(bytes / engine_.tuning().bucket_bytes, shares), 1, tuning::max_buckets);
    const std::span sample = sorter().entries(ranges > 1 ? Splitters::sample_size(count_, ranges) : 0);
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i].row = element(sample_position(count_, sample.size(), i));
    sorter().sort(sample);
    splitters_ = std::make_unique<const Splitters>(order_, sample, ranges);

    stripes_ = std::clamp<std::size_t>(std::max(shares, count_ / (4 * tuning::max_unit_items)), 1, tuning::max_buckets);
    labels_ = label_buffer_.scratch<std::uint16_t>(memory(), count_);
    counts_.resize(stripes_ * splitters_->buckets());
    cursors_.resize(counts_.size());
    scattered_.resize(stripes_);
  }

  void classify(std::size_t stripe) {
    std::size_t* const counts = &counts_[stripe * splitters_->buckets()];
    std::array<std::uint32_t, batch> buckets;
    for (std::size_t first = stripe_start(stripe), end = stripe_start(stripe + 1); first < end; first += batch) {
      const std::size_t count = std::min(batch, end - first);
      splitters_->classify({element(first), count}, movable_.size, buckets.data());
      for (std::size_t i = 0; i < count; ++i) ++counts[labels_[first + i] = static_cast<std::uint16_t>(buckets[i])];
    }
  }

  void lay_out_buckets() {
    scratch_ = Buffer(memory(), count_ * movable_.size);
    const std::size_t buckets = splitters_->buckets();
    std::size_t end = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      const std::size_t first = end;
      for (std::size_t at = bucket; at < counts_.size(); at += buckets) {
        cursors_[at] = scratch_.data() + end * movable_.size;
        end += counts_[at];
      }
      const bool one_key = splitters_->holds_one_key(bucket);
      const std::size_t step = one_key ? tuning::max_unit_items : count_;
      for (std::size_t at = first; at < end; at += step) pieces_.push_back({at, std::min(step, end - at), one_key});
    }
  }

  void scatter(std::size_t stripe) noexcept {
    const std::size_t first = stripe_start(stripe);
    const auto labels = labels_.subspan(first, stripe_start(stripe + 1) - first);
    movable_.scatter(element(first), labels, &cursors_[stripe * splitters_->buckets()]);
    scattered_[stripe] = 1;
  }

  void sort_back(Piece& piece) {
    if (piece.in_order) return move_back(piece);
    const std::span entries =
        sorter().entries(scratch_.data() + piece.first * movable_.size, piece.count, movable_.size);
    sorter().sort(entries);
    movable_.gather(entries, element(piece.first));
    piece.returned = true;
  }

  void move_back(Piece& piece) noexcept {
    std::array<SortEntry, batch> entries;
    for (std::size_t first = piece.first, end = first + piece.count; first < end; first += batch) {
      const std::size_t count = std::min(batch, end - first);
      for (std::size_t i = 0; i < count; ++i) entries[i].row = scratch_.data() + (first + i) * movable_.size;
      movable_.gather(std::span(entries).first(count), element(first));
    }
    piece.returned = true;
  }

  // After an exception or a cancellation, the range gets all its elements back, in some order.
  void restore() noexcept {
    for (std::size_t stripe = 0; stripe < stripes_; ++stripe) {
      if (scattered_[stripe] == 0) scatter(stripe);
    }
    for (Piece& piece : pieces_) {
      if (!piece.returned) move_back(piece);
    }
  }

  Runtime& runtime_;
  Engine& engine_;
  std::byte* elements_;
  std::size_t count_;
  const Movable& movable_;
  const RowOrder& order_;
  SortOptions options_;
  Budget budget_;
  std::vector<std::unique_ptr<RowSorter>> sorters_;  // Of each worker.

  std::unique_ptr<const Splitters> splitters_;
  std::size_t stripes_ = 1;
  Buffer label_buffer_;
  std::span<std::uint16_t> labels_;  // The bucket of each element.
  std::vector<std::size_t> counts_;  // For each stripe and bucket: how many elements,
  std::vector<std::byte*> cursors_;  // and where the next one goes.
  std::vector<char> scattered_;
  Buffer scratch_;
  std::vector<Piece> pieces_;
};

}  // namespace

void sort_range(Runtime& runtime, std::byte* elements, std::size_t count, const Movable& movable, const RowOrder& order,
                const SortOptions& options) {
  if (count > 1) RangeSort(runtime, elements, count, movable, order, options).run();
}

}  // namespace octad::detail
