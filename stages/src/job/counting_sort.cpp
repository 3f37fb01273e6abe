#include "job/counting_sort.hpp"

#include <algorithm>
#include <utility>

#include "records/transfer.hpp"

namespace octad::detail {

// One pass sizes the buckets, and a second fills them.
Block sort_by_bucket(const Slices& slices, const Classifier& classifier, DistinctSketch& sketch,
                     const JobConfig& config, Workspace& workspace, Unit& unit) {
  const RecordType& type = config.shape.record;
  const std::size_t buckets = classifier.buckets();
  const std::span labels = workspace.labels.scratch<std::uint32_t>(unit.memory(), count_in(slices));
  const std::span counts = workspace.counts.scratch<std::size_t>(unit.memory(), 2 * buckets);
  const std::span string_bytes = counts.last(buckets);
  std::ranges::fill(counts, 0);

  const auto for_each_piece = [&](auto visit) {
    SliceInlet in(slices, type.size, unit, workspace.input());
    std::uint32_t* label = labels.data();
    for (Records piece = in.next(); piece.count != 0; label += piece.count, piece = in.next()) visit(piece, label);
  };
  for_each_piece([&](Records piece, std::uint32_t* label) {
    classifier.classify(piece, label, sketch);
    for (const std::uint32_t bucket : std::span(label, piece.count)) ++counts[bucket];
    if (type.copy != nullptr) config.kernels.measure(piece, label, string_bytes.data());
  });

  Buffer index;
  const std::span starts = index.scratch<Block::Start>(unit.memory(), buckets + 1);
  starts[0] = {};
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    const std::size_t bytes = counts[bucket] * type.size + round_up(string_bytes[bucket], type.alignment);
    starts[bucket + 1] = {starts[bucket].count + counts[bucket], starts[bucket].bytes + bytes};
  }
  Buffer page(unit.memory(), starts.back().bytes);
  const std::span rooms = workspace.rooms.scratch<Room>(unit.memory(), buckets);
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    rooms[bucket] = {page.data() + starts[bucket].bytes, page.data() + starts[bucket + 1].bytes};
  }
  for_each_piece(
      [&](Records piece, const std::uint32_t* label) { config.kernels.scatter(piece, label, rooms.data()); });
  Block block(std::move(page), std::move(index));
  block.producer = unit.milestone();
  return block;
}

}  // namespace octad::detail
