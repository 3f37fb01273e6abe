#include "quick_sort/second_level.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/tuning.hpp"
#include "job/classifier.hpp"
#include "job/counting_sort.hpp"
#include "job/tuning.hpp"

namespace octad::detail {

// A job that asks for sort grouping or a local store gets the paper's runs and merges.
bool can_partition_again(const Wave& wave, std::size_t bytes, const JobConfig& config) {
  return wave.last() && config.options.grouping != Grouping::sort && !config.strict() &&
         bytes <= tuning::hot_bucket_factor * wave.bytes() / std::max<std::size_t>(wave.buckets(), config.width) &&
         bytes <= config.options.memory / config.width / tuning::second_level_memory_fraction;
}

std::shared_ptr<Wave> partition_again(BucketSlices slices, std::size_t bytes, const JobConfig& config,
                                      Workspace& workspace, Unit& unit) {
  const Unit::Charge timed(unit, Activity::partition);
  if (!slices.narrow.empty()) slices.records.push_back({workspace.widen(slices.narrow)});
  const std::size_t most = divide_up(count_in(slices.records), tuning::min_bucket_records);
  const std::size_t buckets = std::min({divide_up(bytes, config.tuning.bucket_bytes), most, tuning::max_buckets});
  const Classifier classifier(config, buckets, slices.records, unit.memory(), tuning::oversampling);
  DistinctSketch unused;
  auto wave = std::make_shared<Wave>(classifier.layout(), config.shape);
  wave->add(sort_by_bucket(slices.records, classifier, unused, config, workspace, unit));
  wave->seal(true, unit.job().recorder(), {});
  unit.moves(2 * bytes);
  return wave;
}

}  // namespace octad::detail
