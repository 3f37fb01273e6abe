#pragma once

#include <octad/stats.hpp>
#include <string>

namespace octad::apps {

std::string stats_table(const Stats& stats);
std::string stats_json(const Stats& stats);

}  // namespace octad::apps
