#pragma once

#include <array>
#include <octad/options.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "cli/options.hpp"

namespace octad::apps {

// These names are in the order of the enumerators of `Grouping` and `Backend`.
inline constexpr std::array<std::string_view, 3> grouping_names{"auto", "hash", "sort"};
inline constexpr std::array<std::string_view, 5> backend_names{"auto", "cpu", "cuda", "opencl", "all"};

inline std::string_view name_of(Grouping grouping) { return grouping_names[static_cast<std::size_t>(grouping)]; }
inline std::string_view name_of(Backend backend) { return backend_names[static_cast<std::size_t>(backend)]; }

/// The values of the options that every command has.
struct Settings {
  /// Returns only the options that choose how a job runs.
  Options job_options();
  /// Returns all the common options. `--encoding` is among them if the command `reads_text`.
  Options options(bool reads_text);
  void discard_outputs();

  RuntimeOptions runtime;
  RunOptions run;
  std::optional<std::string> output;
  std::string encoding;
  bool stats = false;
  std::optional<std::string> stats_json;
  std::optional<std::string> trace;
};

}  // namespace octad::apps
