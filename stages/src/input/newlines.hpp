#pragma once

#include <cstddef>
#include <string_view>

namespace octad::detail {

std::size_t count_newlines(std::string_view text);

}  // namespace octad::detail
