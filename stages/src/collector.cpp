#include "collector.hpp"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "rows/transfer.hpp"

namespace octad::detail {
namespace {

struct ResultMemory {
  std::shared_ptr<Budget> budget;  // First, so that it outlives the pages.
  Chain pairs;
};

}  // namespace

void Collector::reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit) {
  const JobShape& shape = context_.shape;
  Workspace& workspace = context_.workspace(unit);
  SliceInlet in(records, shape.record.size, unit, workspace.input());
  // Only without a `reduce` is the output's size like the input's.
  ChainOutlet out(shape.pair, shape.reduces ? 0 : bytes, unit, workspace.output());
  const std::size_t groups = context_.kernels.reduce(in, out.outlet(), workspace, context_.job.stop_flag());
  Chain pairs = out.finish();
  unit.moves(pairs.bytes);
  add(std::move(pairs), groups, bucket, {0, 0, part});
}

void Collector::add(Chain pairs, std::size_t groups, std::size_t bucket, const Sequence& sequence) {
  Part part{bucket, sequence, std::move(pairs)};
  const std::lock_guard lock(mutex_);
  groups_ += groups;
  parts_.push_back(std::move(part));
}

void Collector::finish_bucket() {
  context_.progress.set_reduced(static_cast<double>(++finished_buckets_) / static_cast<double>(buckets_));
}

void Collector::move_to(ResultData& result, FunctionRef<std::size_t(std::size_t)> partition_of_bucket) {
  std::ranges::sort(parts_, {}, [](const Part& part) { return std::tie(part.bucket, part.sequence); });
  auto memory = std::make_shared<ResultMemory>(ResultMemory{context_.job.budget(), {}});
  for (Part& part : parts_) {
    for (const Page& page : part.pairs.pages) {
      if (page.rows().count != 0)
        result.pages.push_back({page.data(), page.rows().count, partition_of_bucket(part.bucket)});
    }
    memory->pairs.append(std::move(part.pairs));
  }
  result.size = memory->pairs.rows;
  result.stats.groups = groups_;
  result.memory = std::move(memory);
}

}  // namespace octad::detail
