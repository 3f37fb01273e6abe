#pragma once

#include <octad/stats.hpp>
#include <string>

namespace octad::detail {

/// The members of a JSON object, without its braces.
std::string json_members(const Stats& stats);

}  // namespace octad::detail
