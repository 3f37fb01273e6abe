#pragma once

#include <cstddef>
#include <octad/source.hpp>
#include <string_view>

#include "formats/csv/syntax.hpp"

namespace octad::apps {

/// Returns a reader of a table without its last `rows` rows. Comments and blank rows do not count among those.
Reader without_footer(Reader table, const Syntax& syntax, std::size_t rows, std::size_t longest_row);

/// Whether a row's text has a label such as "Total".
bool is_labelled_total(std::string_view row, const Syntax& syntax);

}  // namespace octad::apps
