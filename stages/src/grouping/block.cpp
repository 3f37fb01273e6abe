#include "grouping/block.hpp"

#include <algorithm>
#include <utility>

#include "rows/transfer.hpp"

namespace octad::detail {

void BucketSort::for_each_piece(auto visit) const {
  SliceInlet in(slices_, record_.size, unit_, workspace_.input());
  std::uint32_t* label = labels_.data();
  for (Rows piece = in.next(); piece.count != 0; label += piece.count, piece = in.next()) visit(piece, label);
}

BucketSort::BucketSort(const Chain& records, std::size_t buckets, Classify classify, JobContext& context, Unit& unit)
    : kernels_(context.kernels),
      record_(context.shape.record),
      unit_(unit),
      workspace_(context.workspace(unit)),
      slices_(records.slices()),
      labels_(workspace_.row_labels.scratch<std::uint32_t>(unit.memory(), records.rows)),
      rooms_(workspace_.rooms.scratch<Room>(unit.memory(), buckets)) {
  const std::span counts = workspace_.counts.scratch<std::size_t>(unit.memory(), 2 * buckets);
  std::ranges::fill(counts, 0);
  rows_ = counts.first(buckets);
  string_bytes_ = counts.last(buckets);
  for_each_piece([&](Rows piece, std::uint32_t* label) {
    classify(piece, label);
    for (const std::uint32_t bucket : std::span(label, piece.count)) ++counts[bucket];
    if (record_.copy != nullptr) kernels_.measure(piece, label, string_bytes_.data());
  });
}

void BucketSort::scatter() const {
  for_each_piece([&](Rows piece, const std::uint32_t* label) { kernels_.scatter(piece, label, rooms_.data()); });
}

Block sort_by_bucket(const Chain& records, const Classifier& classifier, DistinctSketch& sketch, JobContext& context,
                     Unit& unit) {
  const std::size_t buckets = classifier.buckets();
  const auto classify = [&](Rows rows, std::uint32_t* labels) { classifier.classify(rows, labels, sketch); };
  const BucketSort sort(records, buckets, classify, context, unit);
  Buffer index;
  const std::span starts = index.scratch<Block::Start>(unit.memory(), buckets + 1);
  starts[0] = {};
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    starts[bucket + 1] = starts[bucket];
    starts[bucket + 1] += sort.size_of(bucket);
  }
  Buffer page(unit.memory(), starts.back().bytes);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    sort.rooms()[bucket] = {page.data() + starts[bucket].bytes, page.data() + starts[bucket + 1].bytes};
  }
  sort.scatter();
  Block block(std::move(page), std::move(index));
  block.producer = unit.id();
  return block;
}

}  // namespace octad::detail
