#include "tune/kernel_load.hpp"

#include <unordered_set>

#include "device/opencl/source.hpp"
#include "synthetic/calibration.hpp"
#include "workload/data_set.hpp"

namespace octad::microbench {
namespace {

/// A work-group maps about this many records in a launch, after which its local table starts again.
constexpr std::size_t sampled_records = std::size_t{1} << 15;

/// Estimates the share of pairs that a local table folds. The table keeps the first keys that it meets.
double folded_share(const DataSet& data, std::size_t slots) {
  std::unordered_set<std::uint64_t> table;
  std::uint64_t pairs = 0;
  std::uint64_t folded = 0;
  for (const Record& record : std::span(data.records).first(std::min(data.records.size(), sampled_records))) {
    for (std::uint64_t pair = 0; pair < record.pairs; ++pair, ++pairs) {
      const std::uint64_t group = (record.first_group + pair) % data.shape.groups();
      folded += table.count(group);
      if (table.size() < slots) table.insert(group);
    }
  }
  return pairs != 0 ? static_cast<double>(folded) / static_cast<double>(pairs) : 0;
}

}  // namespace

detail::KernelLoad kernel_load_of(const Workload& workload, const detail::DeviceProfile& device) {
  const SyntheticJob job;
  const detail::PortableJob portable = detail::describe_portable(job);
  // An FPGA runs a precompiled binary, which relies on no extension.
  const detail::KernelSource source(portable, !device.resources);
  const DataSet data(workload.data);
  const auto rounds = static_cast<double>(rounds_for(workload.map_intensity));

  detail::KernelLoad load = source.assumed_load();
  load.items = static_cast<double>(data.records.size());
  load.pairs = static_cast<double>(data.shape.pairs());
  load.groups = static_cast<double>(data.expected.groups);
  load.folded_share = folded_share(data, detail::table_bytes_in(device.local_bytes) / source.slot_bytes());
  load.map = {.int_add = 4 + 3 * rounds, .int_mul = 1 + rounds};
  return load;
}

}  // namespace octad::microbench
