#pragma once

#include <cstdint>
#include <vector>

#include "synthetic/synthetic_job.hpp"
#include "workload/workload.hpp"

namespace octad::microbench {

/// Stands for a result, whatever its order.
struct Digest {
  void add(const SyntheticJob::Key& key, SyntheticJob::Value value);
  bool operator==(const Digest&) const = default;

  std::uint64_t groups = 0;
  std::uint64_t checksum = 0;
};

/// A workload's input, which is the same on every machine, and what a serial computation makes of it.
struct DataSet {
  explicit DataSet(const DataShape& wanted);

  DataShape shape;
  std::vector<Record> records;
  Digest expected;
};

}  // namespace octad::microbench
