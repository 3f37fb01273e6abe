#include "job/job_context.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>

#include "device/device_set.hpp"
#include "device/stream_tuning.hpp"
#include "job/tuning.hpp"
#include "records/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

std::uint64_t fresh_seed(const void* job) {
  const auto now = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
  return hash_word(now, reinterpret_cast<std::uintptr_t>(job));
}

Tuning within(const Tuning& machine, std::size_t memory, unsigned workers) {
  Tuning sizes = machine;
  sizes.fold_bytes = std::max(machine.fold_bytes, machine.block_bytes * workers * tuning::backlog_per_worker);
  sizes.fold_bytes = std::min(sizes.fold_bytes, memory / 8);
  const auto share = [&](std::size_t parts) { return std::bit_floor(std::max(memory / workers / parts, 8 * KiB)); };
  sizes.table_bytes = std::min(machine.table_bytes, share(8));
  sizes.block_bytes = std::min(machine.block_bytes, share(16));
  sizes.run_bytes = std::min(machine.run_bytes, share(16));
  sizes.bucket_bytes = std::min(machine.bucket_bytes, share(32));
  if (machine.local_store == 0) sizes.read_bytes = std::min(machine.read_bytes, share(32));
  // Each worker has two copies of one, and streaming a pile of one key takes three.
  sizes.spill_block_bytes = std::min(tuning::max_spill_block_bytes, share(workers == 1 ? 6 : 4));
  sizes.overflow_bytes = memory / 2;
  sizes.group_bytes = memory / 5 * 2;
  return sizes;
}

DevicePrograms programs_for(Backend backend, const Kernels& kernels) {
  if (backend == Backend::cpu) return {};
  DevicePrograms programs = kernels.device_programs();
  if (is_device(backend)) std::erase_if(programs, [&](const auto& program) { return program->backend() != backend; });
  return programs;
}

}  // namespace

Workspace::Workspace(const Kernels& kernels, Memory memory, std::uint64_t seed, std::size_t local_store)
    : table(kernels, memory, seed, HashTable::Keys::borrowed), sorter(kernels.order(), memory), memory_(memory) {
  if (local_store != 0) store_.emplace(memory, local_store);
}

std::span<std::byte> Workspace::grow(std::size_t kept, std::size_t needed) {
  const std::size_t ample = needed > tuning::max_page_bytes ? most_values_ : 2 * needed;
  if (needed > values_.size())
    as_library([&] { values_.reserve(memory_, std::max({needed, ample, tuning::min_page_bytes}), kept); });
  return values_.bytes();
}

JobContext::JobContext(Job& running, const Kernels& typed, const RunOptions& requested, Engine& engine,
                       Progress& report)
    : job(running),
      kernels(typed),
      shape(typed.shape()),
      options(requested),
      tmpdir(engine.tmpdir()),
      control(*engine.control()),
      tuning(within(engine.tuning(), requested.memory, running.width())),
      device_programs(programs_for(requested.backend, typed)),
      mappers(running.width() + (device_programs.empty() ? 0 : tuning::max_streams)),
      seed(fresh_seed(this)),
      progress(report),
      partitions(requested.partitions),
      workspaces_(running.scheduler().workers()) {
  if (strict()) require_fit("a record", shape.record.size, StoreLayout(tuning.local_store).merge_half);
}

Workspace& JobContext::workspace(const Unit& unit) {
  auto& workspace = workspaces_[unit.slot()];
  if (!workspace) workspace = std::make_unique<Workspace>(kernels, unit.memory(), seed, tuning.local_store);
  return *workspace;
}

void JobContext::drop_workspaces() {
  for (auto& workspace : workspaces_) workspace.reset();
}

void JobContext::find_partitions(Records records, std::size_t count, std::span<std::uint64_t> numbers) const {
  kernels.partition(records, count, numbers.data());
  for (const std::uint64_t number : numbers) {
    if (number < count) continue;
    throw Error("the job's partition returned " + std::to_string(number) + ", but there are " + std::to_string(count) +
                " partitions");
  }
}

void JobContext::expect_record(std::size_t bytes) {
  if (bytes <= tuning::batch_bytes) return;
  for (std::size_t seen = longest_record; seen < bytes && !longest_record.compare_exchange_weak(seen, bytes);) {
  }
  job.narrow(options.memory / tuning::long_record_copies / bytes);
}

void JobContext::reject_key(std::uint64_t key, bool is_signed) const {
  throw Error("the key " + (is_signed ? std::to_string(static_cast<std::int64_t>(key)) : std::to_string(key)) +
              " is outside the job's key_range of " + std::to_string(kernels.key_range()));
}

Records JobContext::widen(std::span<const Slice> narrow, const Unit& unit) {
  const std::size_t count = count_in(narrow);
  std::byte* const records =
      workspace(unit).widened.scratch<std::byte>(unit.memory(), count * shape.record.size).data();
  for (std::byte* next = records; const Slice& slice : narrow)
    kernels.widen(slice.records, std::exchange(next, next + slice.records.count * shape.record.size));
  return {records, count};
}

std::size_t JobContext::records_in_run(std::size_t count, std::size_t bytes) const {
  // A local store holds only the records; their long strings stay in main memory, as the paper's values do.
  const std::size_t record_bytes = strict() || count == 0 ? shape.record.size : divide_up(bytes, count);
  return std::max<std::size_t>(tuning.run_bytes / std::max(record_bytes, shape.record.size), 2);
}

}  // namespace octad::detail
