#pragma once

#include <string_view>

namespace octad::apps {

/// Throws `std::runtime_error` for a page whose elements nest too deeply, or that has a tag with too many attributes.
/// An HTML5 parser takes quadratic time in both.
void check_html_limits(std::string_view html);

}  // namespace octad::apps
