#include "cluster/owners.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "rows/sampling.hpp"

namespace octad::detail {
namespace {

// Always the same, so a chained job's keys are often at home already. A rank's own buckets use the job's fresh seed.
constexpr std::uint64_t owner_seed = 0x6F63746164206D70;

/// Calls `visit` with `count` rows that are spread over the slices. If they hold fewer, rows come again.
void for_each_drawn(const Slices& slices, std::size_t row_size, std::size_t count, auto visit) {
  const std::size_t rows = rows_in(slices);
  auto slice = slices.begin();
  for (std::size_t draw = 0, before = 0; draw < count; ++draw) {
    const std::size_t position = count <= rows ? sample_position(rows, count, draw) : draw * rows / count;
    for (; position >= before + slice->rows.count; ++slice) before += slice->rows.count;
    visit(Rows{slice->rows.data + (position - before) * row_size, 1});
  }
}

std::size_t sample_rows(std::size_t ranks) {
  return std::max(tuning::cluster_sample / ranks, tuning::pile_oversampling);
}

}  // namespace

Chain Owners::draw_sample(const JobContext& context, const Slices& records, std::size_t bytes, unsigned ranks,
                          Memory memory) {
  const std::size_t rows = rows_in(records);
  if (rows == 0) return {};
  const std::size_t fitting = context.tuning.fold_bytes / ranks / divide_up(bytes, rows);
  ChainWriter sample(memory, context.shape.record);
  for_each_drawn(records, context.shape.record.size,
                 std::clamp<std::size_t>(fitting, 1, std::min(rows, sample_rows(ranks))),
                 [&](Rows row) { sample.write(row); });
  return sample.take();
}

Owners::Owners(JobContext& context, const std::vector<Sample>& samples, Unit& unit)
    : context_(context), ranks_(samples.size()) {
  double total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  if (total == 0) return;
  Slices weighed;
  for (const Sample& sample : samples) {
    const double count = std::ceil(sample.weight / total * static_cast<double>(sample_rows(ranks_) * ranks_));
    for_each_drawn(sample.rows.slices(), context.shape.record.size, static_cast<std::size_t>(count),
                   [&](Rows row) { weighed.push_back({row}); });
  }
  ranges_.emplace(context, ranks_, weighed, unit, sample_rows(ranks_));
}

void Owners::classify(Rows rows, std::uint32_t* ranks) const {
  if (ranges_) {
    DistinctSketch unused;
    return ranges_->classify(rows, ranks, unused);
  }
  std::array<std::uint64_t, Kernels::max_batch> words;
  for (std::size_t first = 0; first < rows.count; first += words.size()) {
    const Rows batch{rows.data + first * context_.shape.record.size, std::min(rows.count - first, words.size())};
    if (context_.shape.partitions) {
      context_.find_partitions(batch, context_.options.partitions, {words.data(), batch.count});
      for (std::size_t row = 0; row < batch.count; ++row)
        ranks[first + row] = static_cast<std::uint32_t>(words[row] * ranks_ / context_.options.partitions);
    } else {
      context_.kernels.hash(batch, owner_seed, words.data());
      for (std::size_t row = 0; row < batch.count; ++row)
        ranks[first + row] = static_cast<std::uint32_t>(scale_to(ranks_, words[row]));
    }
  }
}

}  // namespace octad::detail
