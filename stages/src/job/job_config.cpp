#include "job/job_config.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>
#include <string>

#include "job/tuning.hpp"
#include "memory/staging_area.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

std::uint64_t fresh_seed(const void* job) {
  const auto now = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
  return hash_word(now, reinterpret_cast<std::uintptr_t>(job));
}

Tuning within(const Tuning& machine, std::size_t memory, unsigned workers) {
  Tuning sizes = machine;
  // Many workers share what a few would have, down to a size below which the buffer would not pay.
  const auto shared = [&](std::size_t bytes, std::size_t least) {
    return std::min(bytes, std::max(std::bit_floor(bytes * tuning::workers_with_whole_buffers / workers), least));
  };
  const std::size_t block_bytes = shared(machine.block_bytes, tuning::min_shared_block_bytes);
  sizes.fold_bytes = std::max(machine.fold_bytes, block_bytes * workers * tuning::backlog_per_worker);
  sizes.fold_bytes = std::min(sizes.fold_bytes, memory / 8);
  const auto share = [&](std::size_t parts) { return std::bit_floor(std::max(memory / workers / parts, 8 * KiB)); };
  sizes.table_bytes = std::min(shared(machine.table_bytes, tuning::min_shared_table_bytes), share(8));
  sizes.skewed_table_bytes = shared(machine.skewed_table_bytes, tuning::min_shared_skewed_bytes);
  sizes.block_bytes = std::min(block_bytes, share(16));
  sizes.run_bytes = std::min(machine.run_bytes, share(16));
  sizes.bucket_bytes = std::min(machine.bucket_bytes, share(32));
  if (machine.local_store == 0)
    sizes.read_bytes = std::min(shared(machine.read_bytes, tuning::min_shared_read_bytes), share(32));
  // Each worker has two copies of a spilled block, and reading a hot key back takes three. Many workers also leave
  // many slabs partly used, so they take less.
  const std::size_t spill_parts = workers == 1 ? 6 : workers <= tuning::workers_with_whole_buffers ? 4 : 8;
  sizes.spill_block_bytes = std::min(tuning::max_spill_block_bytes, share(spill_parts));
  sizes.overflow_bytes = memory / 2;
  sizes.group_bytes = memory / 5 * 2;
  return sizes;
}

}  // namespace

JobConfig::JobConfig(const Job& job, const Kernels& typed, const RunOptions& requested, const Tuning& machine)
    : kernels(typed),
      shape(typed.shape()),
      options(requested),
      width(job.width()),
      slots(job.scheduler().workers()),
      tuning(within(machine, requested.memory, width)),
      seed(fresh_seed(this)) {
  if (strict()) require_fit("a record", shape.record.size, StoreLayout(tuning.local_store).merge_half);
}

std::size_t JobConfig::records_in_run(std::size_t count, std::size_t bytes) const {
  // A local store holds only the records. Their long strings stay in main memory, as the paper's values do.
  const std::size_t each = strict() || count == 0 ? shape.record.size : divide_up(bytes, count);
  return std::max<std::size_t>(tuning.run_bytes / std::max(each, shape.record.size), 2);
}

void JobConfig::find_partitions(Records records, std::size_t partitions, std::span<std::uint64_t> numbers) const {
  kernels.partition(records, partitions, numbers.data());
  for (const std::uint64_t number : numbers) {
    if (number < partitions) continue;
    throw Error("the job's partition returned " + std::to_string(number) + ", but there are " +
                std::to_string(partitions) + " partitions");
  }
}

void JobConfig::reject_key(std::uint64_t key, bool is_signed) const {
  throw Error("the key " + (is_signed ? std::to_string(static_cast<std::int64_t>(key)) : std::to_string(key)) +
              " is outside the job's key_range of " + std::to_string(kernels.key_range()));
}

}  // namespace octad::detail
