#pragma once

#include <cstdint>
#include <vector>

#include "synthetic/synthetic_job.hpp"
#include "workload/workload.hpp"

namespace octad::microbench {

/// A fingerprint of a job's result that does not depend on the order of its pairs.
struct Digest {
  void add(const SyntheticJob::Key& key, SyntheticJob::Value value);
  bool operator==(const Digest&) const = default;

  std::uint64_t groups = 0;
  std::uint64_t checksum = 0;
};

/// A workload's input, which is the same on every machine, and the digest of the result that a serial computation
/// gives.
struct DataSet {
  explicit DataSet(const DataShape& wanted);

  DataShape shape;
  std::vector<Record> records;
  Digest expected;
};

}  // namespace octad::microbench
