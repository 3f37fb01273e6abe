#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/opencl_options.hpp>
#include <set>
#include <string>

#include "cli/options.hpp"
#include "cli/settings.hpp"
#include "runtime/buffer_sizes.hpp"
#include "synthetic/job_forms.hpp"

namespace octad::microbench {

enum class InputOrder { random, sorted, nearly, clustered };

/// The parameters that decide a workload's input, and so its result.
struct DataShape {
  std::size_t input_size = std::size_t{16} << 20;
  double fan_out = 1;  ///< Bytes of keys for each byte of input.
  std::uint64_t fan_in = 8;
  double skew = 0;
  InputOrder order = InputOrder::random;

  [[nodiscard]] std::size_t records() const;
  [[nodiscard]] std::uint64_t pairs() const;
  /// The number of possible keys. With a skew, some of them get no pair.
  [[nodiscard]] std::uint64_t groups() const;
  /// A group's key is its number times this, which keeps their order only if the input is to have one.
  [[nodiscard]] std::uint64_t key_multiplier() const;
  /// How many pairs in a row have one key.
  [[nodiscard]] std::uint64_t pairs_in_row() const { return order == InputOrder::random || skew != 0 ? 1 : fan_in; }
  bool operator==(const DataShape&) const = default;
};

/// One point to measure: the paper's six parameters, some more that shape the data and the job, and how the job is run.
struct Workload {
  Workload() { settings.run.partitions = 256; }

  /// The command-line options that change this workload. Each of them can be swept.
  apps::Options options();
  /// Sets the option of that name.
  void set(std::string_view name, std::string_view value);
  [[nodiscard]] Workload with(std::string_view name, std::string_view value) const;
  /// Throws if the workload would not fit this machine's memory, or cannot run on its back end.
  void require_fit() const;
  /// Whether it is the paper's job, which also runs on devices.
  [[nodiscard]] bool is_portable() const { return job == JobForm{} && data.order == InputOrder::random; }
  /// The command-line options that reproduce this workload, each with its value.
  [[nodiscard]] std::vector<std::string> as_options() const;

  double map_intensity = 0;  ///< The cycles of computing for each byte of input.
  double reduce_intensity = 0;
  DataShape data;
  JobForm job;
  apps::Settings settings;
  OpenClOptions opencl;
  detail::MergeOrder merge_order = detail::MergeOrder::balanced;

 private:
  void apply_preset(std::size_t preset);

  std::set<std::string> given_;  // Options that were given. A preset leaves them alone, even if it comes later.
};

inline constexpr std::array<std::string_view, 3> preset_names{"map", "partition", "sort"};
inline constexpr std::array<std::string_view, 2> order_names{"any", "sorted"};
inline constexpr std::array<std::string_view, 4> input_order_names{"random", "sorted", "nearly", "clustered"};
inline constexpr std::array<std::string_view, 3> key_names{"bytes16", "u64", "string"};
inline constexpr std::array<std::string_view, 3> value_size_names{"8", "64", "1024"};
inline constexpr std::array<std::string_view, 2> no_or_yes{"no", "yes"};
inline constexpr std::array<std::string_view, 2> merge_names{"balanced", "greedy"};

/// Formats a size as `parse_size` reads it, in the largest unit that is exact.
std::string size_text(std::size_t bytes);

}  // namespace octad::microbench
