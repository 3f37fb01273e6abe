#include "partition/run_cutter.hpp"

#include <utility>

#include "records/sorted_run.hpp"

namespace octad::detail {
namespace {

Chain reversed(const Chain& run, const JobConfig& config, Workspace& workspace, Unit& unit) {
  const std::span entries = workspace.sorter.entries(run.count);
  auto entry = entries.rbegin();
  for (const Page& page : run.pages) {
    for (std::size_t i = 0; i < page.records().count; ++i) entry++->record = page.data() + i * config.shape.record.size;
  }
  ChainWriter out(unit.memory(), config.shape.record, run.bytes);
  config.kernels.gather(entries, out);
  unit.moves(2 * run.bytes);
  return out.take();
}

}  // namespace

std::vector<RunSlice> cut_by_bucket(Chain run, const Classifier& classifier, const JobConfig& config,
                                    Workspace& workspace, Unit& unit) {
  if (run.order == KeyOrder::descending) run = reversed(run, config, workspace, unit);
  const std::size_t mean_bytes = divide_up(run.bytes, run.count);
  std::vector<RunSlice> slices;
  DistinctSketch unused;
  const Milestone start = unit.milestone();
  for (Page& owned : run.pages) {
    const auto page = std::make_shared<const Page>(std::move(owned));
    const auto record = [&](std::size_t index) { return page->data() + index * config.shape.record.size; };
    const auto bucket_of = [&](std::size_t index) {
      std::uint32_t bucket = 0;
      classifier.classify({record(index), 1}, &bucket, unused);
      return bucket;
    };
    const std::size_t count = page->records().count;
    for (std::size_t first = 0, last = 0; first < count; first = last) {
      const std::uint32_t bucket = bucket_of(first);
      const auto is_in_bucket = [&](std::size_t index) { return bucket_of(index) == bucket; };
      last = is_in_bucket(count - 1) ? count : first_not(first + 1, count, is_in_bucket);
      slices.push_back({bucket, {record(first), last - first}, (last - first) * mean_bytes, page, start});
    }
  }
  return slices;
}

}  // namespace octad::detail
