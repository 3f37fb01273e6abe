#pragma once

#include <array>
#include <cstdint>

namespace octad::detail {

/// Where some map output belongs in the input's order: the feed, the source, the position of the input range, and a
/// count within that range. A stable job sorts its blocks by it.
using Sequence = std::array<std::uint64_t, 4>;

}  // namespace octad::detail
