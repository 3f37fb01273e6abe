#pragma once

#include <octad/runtime.hpp>
#include <span>
#include <string>

#include "study/study.hpp"

namespace octad::microbench {

std::string description_of(const RuntimeInfo& machine);

/// Makes one self-contained HTML page of plots and tables. `command` is the command line that repeats the studies.
std::string page_of(std::span<const Study> studies, std::string_view machine, std::string_view command);
/// Makes such a page of `sections`, which are HTML.
std::string page_around(std::string_view sections, std::string_view machine, std::string_view command);

}  // namespace octad::microbench
