// The synthetic job with other keys, values and orders than the paper's. These forms run only on the CPU.
#pragma once

#include <cstdint>
#include <octad/detail/function_ref.hpp>
#include <octad/runtime.hpp>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
#include <span>

#include "synthetic/synthetic_job.hpp"

namespace octad::microbench {

enum class KeyType { bytes16, u64, string };

struct JobForm {
  bool operator==(const JobForm&) const = default;

  KeyType key = KeyType::bytes16;
  std::size_t value_size = 8;
  bool combines = true;
};

/// A record's `first_group` has this many bits for the group. Those above say how many more of its pairs have that
/// group.
inline constexpr unsigned group_bits = 40;

/// Calls `visit` with the group of each of a record's first `pairs` pairs.
[[gnu::always_inline]] inline void for_each_group(const Record& record, std::uint64_t pairs, std::uint64_t groups,
                                                  std::uint64_t pairs_in_row, auto visit) {
  std::uint64_t group = record.first_group % (std::uint64_t{1} << group_bits);
  for (std::uint64_t more = record.first_group >> group_bits; pairs != 0; --pairs) {
    visit(group);
    if (more-- != 0) continue;
    more = pairs_in_row - 1;
    if (++group == groups) group = 0;
  }
}

struct FormRun {
  Runtime& runtime;
  const SyntheticJob& parameters;
  std::uint64_t pairs_in_row;
  std::span<const Record> records;
  const RunOptions& options;
  /// Gets each key of the result, as its group times the multiplier, with its total.
  detail::FunctionRef<void(std::uint64_t, std::uint64_t)> consume;
};

std::pair<Stats, Trace> run_form(const JobForm& form, const FormRun& run);

}  // namespace octad::microbench
