#pragma once

#include <filesystem>
#include <span>

#include "kit/trials.hpp"

namespace octad::microbench::kit {

/// Writes cores.md, cores.json, and a plot speed-up-FAMILY.svg for each family of cases.
void write_report(const std::filesystem::path& folder, std::span<const Outcome> outcomes,
                  std::span<const unsigned> core_counts);

}  // namespace octad::microbench::kit
