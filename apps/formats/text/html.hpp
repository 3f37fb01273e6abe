#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace octad::apps {

/// Returns the `href` of each `<a>` as an HTML5 parser reads it, without tabs, line ends and outer spaces. Empty links
/// are left out. Throws `std::runtime_error` for a page that the parser cannot read.
std::vector<std::string> links_in(std::string_view html, std::size_t memory = SIZE_MAX);

}  // namespace octad::apps
