#pragma once

#include <array>
#include <mutex>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "formats/csv/layout.hpp"
#include "formats/csv/row.hpp"
#include "formats/csv/short_numbers.hpp"
#include "io/input_files.hpp"
#include "jobs/input/decoder.hpp"
#include "jobs/runner/findings.hpp"

namespace octad::apps {

/// A row of data, whose cells are those of the selected columns.
class DataRow {
 public:
  DataRow(const Row& row, const Layout& layout, std::string& storage) : row_(row), layout_(layout), storage_(storage) {}

  [[nodiscard]] std::size_t columns() const { return layout_.columns.size(); }
  /// Returns a cell's text, which is valid until the next cell is asked for.
  [[nodiscard, gnu::always_inline]] std::string_view text(std::size_t column) const {
    return row_.cell(layout_.columns[column].cell, storage_);
  }
  [[nodiscard]] std::optional<Number> number(std::size_t column) const { return read<read_number>(column); }
  [[nodiscard]] std::optional<double> real(std::size_t column) const { return read<read_double>(column); }

  [[noreturn]] void refuse(std::size_t column, std::string_view cause) const;

 private:
  template <auto parse>
  [[nodiscard]] decltype(parse({}, {})) read(std::size_t column) const {
    try {
      return parse(text(column), layout_.columns[column].commas);
    } catch (const BadRow& error) {
      refuse(column, error.what());
    }
  }

  Row row_;
  const Layout& layout_;
  std::string& storage_;
};

/// Files of CSV as the input of a job. Many workers may use one object at once.
class Tables {
 public:
  Tables(const InputFiles& files, Runner& runner, Dialect dialect, Selection selection)
      : files_(files), runner_(runner), dialect_(dialect), selection_(std::move(selection)), layouts_(files.size()) {}

  /// Calls `run_job` with the chunks, and returns its result. Throws for the first bad row in the files, which need not
  /// be the first that a worker came to.
  auto read(auto run_job) {
    try {
      auto result = run_job(files_.chunks([this](std::size_t index) { return open(index); }));
      throw_for_bad_row();
      warn();
      return result;
    } catch (const Error&) {
      throw_for_bad_row();
      throw;
    }
  }

  /// Calls `visit(row, units)` for each row of data in a chunk; it may throw `BadRow`. `units` holds the `numeric`
  /// columns as `read_short_numbers` reads them. If a `key` column is given, a row of the usual size whose numbers are
  /// all short goes to the faster `visit_plain(key, units)`.
  template <std::size_t width>
  [[gnu::always_inline]] void for_each_data_row(const Chunk& chunk, const std::array<std::size_t, width>& numeric,
                                                auto visit, std::optional<std::size_t> key, auto visit_plain) {
    const Layout& layout = layouts_[chunk.source];
    std::string decoded;
    std::string storage;
    const Chunk data = data_in(chunk, decoded);
    std::array<ShortNumbers, width> numbers;
    RowScanner scanner(data.bytes, layout.separator);
    for (RowBatch rows = scanner.next(); rows.size != 0; rows = scanner.next()) {
      for (std::size_t i = 0; i != width; ++i)
        read_short_numbers(rows, layout.columns[numeric[i]].cell, layout.columns[numeric[i]].commas, numbers[i]);
      const std::size_t usual_size = rows.unclosed ? 0 : layout.fewest_cells;
      for (std::size_t index = 0; index != rows.size; ++index) {
        if (key)
          index = visit_plain_rows(rows, index, usual_size, layout.columns[*key].cell, numbers, storage, visit_plain);
        if (index == rows.size) break;
        const Row row = rows[index];
        if (row.is_blank_from(0)) continue;
        try {
          if (row.size() != usual_size) check_shape(row, layout);
          visit(DataRow(row, layout, storage), units_at(index, numbers));
        } catch (const BadRow& error) {
          return note_bad_row(data, row.start(), error.what());
        }
      }
    }
  }

  void for_each_data_row(const Chunk& chunk, auto visit) {
    for_each_data_row<0>(
        chunk, {}, [&](const DataRow& row, auto /*no_units*/) { visit(row); }, {}, [](auto...) {});
  }

  /// The layout of each file. It is empty for a file that this rank has not opened.
  [[nodiscard]] const std::vector<Layout>& layouts() const { return layouts_; }

 private:
  template <std::size_t width>
  [[gnu::always_inline]] static auto units_at(std::size_t index, const std::array<ShortNumbers, width>& numbers) {
    return std::apply([&](const auto&... column) { return std::array<std::int64_t, width>{column[index]...}; },
                      numbers);
  }

  // Visits plain rows from `index` on, and returns the index of the first row that is not plain. It is a separate
  // function so that its loop can keep all it needs in registers.
  template <std::size_t width>
  [[gnu::noinline]] static std::size_t visit_plain_rows(const RowBatch rows, std::size_t index, std::size_t usual_size,
                                                        std::size_t key_cell,
                                                        const std::array<ShortNumbers, width>& numbers,
                                                        std::string& storage, auto visit) {
    for (; index != rows.size; ++index) {
      const Row row = rows[index];
      const auto units = units_at(index, numbers);
      if (row.size() != usual_size) break;
      if (std::apply([](auto... number) { return (... || (number == not_short)); }, units)) break;
      if (width == 0 && row.is_blank_from(0)) break;
      visit(row.cell(key_cell, storage), units);
    }
    return index;
  }

  Source open(std::size_t index);
  /// Returns the chunk in UTF-8 and without the header, or an empty one once an earlier row is known to be bad.
  Chunk data_in(const Chunk& chunk, std::string& storage);
  static void check_shape(const Row& row, const Layout& layout);
  void note_bad_row(const Chunk& data, std::size_t start, const char* cause);
  void throw_for_bad_row() const;
  void warn() const;

  const InputFiles& files_;
  Runner& runner_;
  Dialect dialect_;
  Selection selection_;
  std::vector<Layout> layouts_;
  Decoder decoder_{files_};
  std::mutex mutex_;
  std::optional<Finding> first_bad_row_;
};

}  // namespace octad::apps
