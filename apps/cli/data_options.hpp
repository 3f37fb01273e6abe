// Options that describe the data: how a table is written, what `groupby` computes, and the keys that `sort` compares.
#pragma once

#include <string_view>

#include "cli/options.hpp"
#include "formats/csv/dialect.hpp"
#include "formats/text/sort_keys.hpp"
#include "jobs/groupby/query.hpp"

namespace octad::apps {

/// The options of every command that reads tables. They write to `dialect`, which must outlive them.
Options table_options(Dialect& dialect, bool may_have_header = true);

/// Adds an aggregate such as "count" or "sum:price" to `query`. Throws `std::invalid_argument` for other text.
void parse_aggregate(std::string_view text, Query& query);

/// Reads a key of the form "F[.C][,F[.C]]", where flags may follow either position. Throws `std::invalid_argument` for
/// other text.
SortKey parse_sort_key(std::string_view text);

}  // namespace octad::apps
