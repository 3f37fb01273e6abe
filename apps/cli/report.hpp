#pragma once

#include <octad/stats.hpp>
#include <string>

namespace octad::apps {

std::string stats_table(const Stats& stats);
/// The members of a JSON object, without its braces.
std::string stats_json_members(const Stats& stats);

}  // namespace octad::apps
