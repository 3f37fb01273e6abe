#pragma once

#include <octad/runtime.hpp>
#include <span>
#include <string>

#include "study/study.hpp"

namespace octad::microbench {

/// One self-contained HTML page of plots and tables. `command` is the one that repeats them.
std::string page_of(std::span<const Study> studies, const RuntimeInfo& machine, std::string_view command);

}  // namespace octad::microbench
