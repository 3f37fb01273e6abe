#include "table/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "table/tables.hpp"

namespace octad::apps {

namespace {

/// Small enough for the least local store.
struct Cells {
  std::size_t size = 0;
  std::array<double, 127> numbers;
};

// Where the columns were not named, each file has its own say.
std::size_t common_columns(const InputFiles& files, const std::vector<Layout>& layouts, const Selection& selection) {
  const auto first = std::ranges::find_if(layouts, [](const Layout& layout) { return !layout.columns.empty(); });
  if (first == layouts.end()) return selection.names.size();
  for (std::size_t file = 0; file < layouts.size() && selection.names.empty(); ++file) {
    const auto& columns = layouts[file].columns;
    if (columns.empty() ||
        std::ranges::equal(columns, first->columns, {}, &Layout::Column::name, &Layout::Column::name))
      continue;
    throw Error(fmt::format("{}: its columns of numbers are not those of {}", files.name(file),
                            files.name(static_cast<std::size_t>(first - layouts.begin()))));
  }
  return first->columns.size();
}

}  // namespace

Matrix load_matrix(Runtime& runtime, const InputFiles& files, const Dialect& dialect, const Selection& selection,
                   Missing missing) {
  Tables tables(files, dialect, selection);
  const auto job = map_only<bool, Cells>([&](const Chunk& chunk, auto& emit) {
    Cells cells{};
    tables.for_each_record(chunk, [&](const Record& record) {
      for (std::size_t column = 0; column < record.columns(); ++column) {
        const std::optional<double> number = record.real(column);
        if (!number && missing == Missing::refused) record.refuse(column, "the value is missing");
        if (cells.size == cells.numbers.size()) emit({}, std::exchange(cells, {}));
        cells.numbers[cells.size++] = number.value_or(NAN);
      }
    });
    emit({}, cells);
  });
  const auto pieces = tables.read([&](auto chunks) { return run(runtime, job, chunks, {.stable = true}); });

  Matrix matrix{common_columns(files, tables.layouts(), selection)};
  matrix.cells.reserve(pieces.size() * Cells{}.numbers.size());
  for (const auto& [key, cells] : pieces)
    std::copy_n(cells.numbers.begin(), cells.size, std::back_inserter(matrix.cells));
  return matrix;
}

void drop_incomplete_rows(Matrix& matrix) {
  std::size_t kept = 0;
  for (std::size_t index = 0; index < matrix.rows(); ++index) {
    const std::span<const double> row = matrix.row(index);
    if (std::ranges::any_of(row, [](double cell) { return std::isnan(cell); })) continue;
    if (kept++ != index) std::ranges::copy(row, matrix.row(kept - 1).begin());
  }
  matrix.cells.resize(kept * matrix.columns);
}

}  // namespace octad::apps
