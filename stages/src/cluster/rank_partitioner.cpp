#include "cluster/rank_partitioner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "algorithms/sampling.hpp"
#include "cluster/tuning.hpp"
#include "job/tuning.hpp"

namespace octad::detail {
namespace {

// The seed is fixed, so a chained job's keys are often on their own rank already. A rank's buckets use the job's fresh
// seed instead.
constexpr std::uint64_t owner_seed = 0x6F63746164206D70;

std::size_t sample_size(std::size_t ranks) {
  return std::max(tuning::cluster_sample / ranks, tuning::spill_oversampling);
}

}  // namespace

Chain RankPartitioner::draw_sample(const JobConfig& config, const Slices& records, std::size_t bytes, unsigned ranks,
                                   Memory memory) {
  const std::size_t count = count_in(records);
  if (count == 0) return {};
  const std::size_t fitting = config.tuning.fold_bytes / ranks / divide_up(bytes, count);
  ChainWriter sample(memory, config.shape.record);
  for_each_drawn(records, config.shape.record.size,
                 std::clamp<std::size_t>(fitting, 1, std::min(count, sample_size(ranks))),
                 [&](const std::byte* record) {
                   sample.write(Records{record, 1});
                 });
  return sample.take();
}

RankPartitioner::RankPartitioner(const JobConfig& config, const std::vector<Sample>& samples, Memory memory)
    : config_(config), ranks_(samples.size()) {
  double total = 0;
  for (const Sample& sample : samples) total += sample.weight;
  if (total == 0) return;
  Slices weighed;
  for (const Sample& sample : samples) {
    const double count = std::ceil(sample.weight / total * static_cast<double>(sample_size(ranks_) * ranks_));
    for_each_drawn(sample.records.slices(), config.shape.record.size, static_cast<std::size_t>(count),
                   [&](const std::byte* record) {
                     weighed.push_back({{record, 1}});
                   });
  }
  ranges_.emplace(config, ranks_, weighed, memory, sample_size(ranks_));
}

void RankPartitioner::append_by_rank(Records records, std::span<Outlet* const> ranks) const {
  if (!ranges_ && !config_.shape.partitions) return config_.kernels.append_by_hash(records, owner_seed, ranks);
  std::array<std::uint32_t, Kernels::max_batch> owners;
  for (std::size_t first = 0; first < records.count; first += owners.size()) {
    const Records batch{records.data + first * config_.shape.record.size,
                        std::min(records.count - first, owners.size())};
    classify(batch, owners.data());
    config_.kernels.append_by_label(batch, owners.data(), ranks.data());
  }
}

void RankPartitioner::classify(Records batch, std::uint32_t* ranks) const {
  if (ranges_) {
    DistinctSketch unused;
    return ranges_->classify(batch, ranks, unused);
  }
  const std::size_t partitions = config_.options.partitions;
  std::array<std::uint64_t, Kernels::max_batch> numbers;
  config_.find_partitions(batch, partitions, std::span(numbers).first(batch.count));
  for (std::size_t index = 0; index < batch.count; ++index)
    ranks[index] = static_cast<std::uint32_t>(numbers[index] * ranks_ / partitions);
}

}  // namespace octad::detail
