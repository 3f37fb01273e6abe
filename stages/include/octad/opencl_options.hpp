#pragma once

#include <filesystem>
#include <optional>

namespace octad {

/// The cost model chooses what is left out.
struct OpenClOptions {
  std::optional<bool> local_memory{};  ///< Whether each work-group combines pairs in a table of its own first.
  unsigned unroll = 0;                 ///< Items that a thread loads and maps in one step: up to 16.
  unsigned compute_units = 0;
  std::filesystem::path binary{};  ///< Precompiled from `opencl_source`, to load instead of building.
};

}  // namespace octad
