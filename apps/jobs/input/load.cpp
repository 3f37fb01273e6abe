#include "jobs/input/load.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "jobs/input/tables.hpp"

namespace octad::apps {

namespace {

/// A batch of numbers that travels as one record. It is small enough for the smallest local store.
struct Cells {
  std::size_t size = 0;
  std::array<double, 127> numbers;
};

/// Sets `numbers` to a batch's columns, one after another.
void read_columns(DataScanner& rows, Missing missing, std::vector<double>& numbers) {
  numbers.resize(rows.columns() * rows.size());
  for (std::size_t column = 0; column < rows.columns(); ++column) {
    const std::span cells = std::span(numbers).subspan(column * rows.size(), rows.size());
    rows.read_doubles(column, cells);
    for (std::size_t row = 0; missing == Missing::refused && row < cells.size(); ++row) {
      if (std::isnan(cells[row])) rows.refuse(row, column, "the value is missing");
    }
  }
}

// Returns the number of columns. If none were named, each file chooses its own, so this checks that all agree. A file's
// finding carries its number of columns as `line`, and a hash of their names as `text`.
std::size_t common_columns(const InputFiles& files, Runner& runner, const std::vector<std::optional<Layout>>& layouts,
                           const Selection& selection) {
  if (!selection.names.empty()) return selection.names.size();
  Findings headers;
  for (std::size_t file = 0; file < layouts.size(); ++file) {
    const std::optional<Layout>& layout = layouts[file];
    if (!layout) continue;
    std::string names;
    for (const Layout::Column& column : layout->columns) names += fmt::format("{}:{}", column.name.size(), column.name);
    headers.push_back({file, layout->columns.size(), std::to_string(std::hash<std::string>{}(names))});
  }
  headers = all_gather(runner, std::move(headers));
  for (const auto& [file, columns, digest] : headers) {
    if (digest == headers.front().text) continue;
    throw Error(fmt::format("{}: its columns of numbers are not those of {}", files.name(file),
                            files.name(headers.front().file)));
  }
  return headers.empty() ? 0 : headers.front().line;
}

}  // namespace

Matrix load_matrix(const InputFiles& files, Runner& runner, const Dialect& dialect, const Selection& selection,
                   Missing missing) {
  Cluster& cluster = runner.cluster();
  Tables tables(files, runner, dialect, selection);
  const auto job = map_only<std::size_t, Cells>([&](const Chunk& chunk, auto& emit) {
    Cells cells{};
    std::vector<double> batch;
    for (TableChunk table(tables, chunk); DataScanner* const rows = table.next();) {
      read_columns(*rows, missing, batch);
      for (std::size_t row = 0; row < rows->size(); ++row) {
        for (std::size_t column = 0; column < rows->columns(); ++column) {
          if (cells.size == cells.numbers.size()) emit(chunk.source, std::exchange(cells, {}));
          cells.numbers[cells.size++] = batch[column * rows->size() + row];
        }
      }
    }
    emit(chunk.source, cells);
  });
  const auto pieces =
      tables.read([&](auto chunks) { return runner.run_on(cluster, "load", job, chunks, {.stable = true}); });

  Matrix matrix{common_columns(files, runner, tables.layouts(), selection)};
  matrix.cells.reserve(pieces.stats().pairs * Cells{}.numbers.size());
  // Each rank has a part of each file, so with several, only the first file's rows come in their final order.
  std::vector<std::vector<double>> later(files.size());
  const auto add = [&](const auto& some) {
    for (const auto& [file, cells] : some) {
      std::vector<double>& to = file == 0 || cluster.ranks() == 1 ? matrix.cells : later[file];
      to.insert(to.end(), cells.numbers.data(), cells.numbers.data() + cells.size);
    }
  };
  gather(cluster, pieces, add, Cluster::everyone);
  for (const std::vector<double>& cells : later) matrix.cells.insert(matrix.cells.end(), cells.begin(), cells.end());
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
