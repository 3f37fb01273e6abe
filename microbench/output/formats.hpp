#pragma once

#include <array>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "study/study.hpp"

namespace octad::microbench {

enum class Format { table, csv, json };
inline constexpr std::array<std::string_view, 3> format_names{"table", "csv", "json"};

/// The `--format` option, which sets `format`.
apps::Option format_option(Format& format);

std::string formatted(std::span<const Study> studies, Format format);

/// Formats an array of objects as CSV or JSON. In CSV, a nested member is named "outer.inner".
std::string formatted(const nlohmann::ordered_json& rows, Format format);

}  // namespace octad::microbench
