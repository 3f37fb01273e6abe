#pragma once

#include <mutex>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "io/input_files.hpp"
#include "table/layout.hpp"
#include "table/row.hpp"
#include "text/decoder.hpp"

namespace octad::apps {

/// A row of data, whose cells are those of the selected columns.
class Record {
 public:
  Record(const Row& row, const Layout& layout, std::string& storage) : row_(row), layout_(layout), storage_(storage) {}

  [[nodiscard]] std::size_t columns() const { return layout_.columns.size(); }
  /// It lasts until the next cell is asked for.
  [[nodiscard, gnu::always_inline]] std::string_view text(std::size_t column) const {
    return row_.cell(layout_.columns[column].cell, storage_);
  }
  [[nodiscard, gnu::always_inline]] std::optional<Number> number(std::size_t column) const {
    return read<read_number>(column);
  }
  [[nodiscard]] std::optional<double> real(std::size_t column) const { return read<read_double>(column); }

  [[noreturn]] void refuse(std::size_t column, std::string_view cause) const;

 private:
  template <auto parse>
  [[nodiscard, gnu::always_inline]] decltype(parse({}, {})) read(std::size_t column) const {
    try {
      return parse(text(column), layout_.columns[column].commas);
    } catch (const BadRow& error) {
      refuse(column, error.what());
    }
  }

  const Row& row_;
  const Layout& layout_;
  std::string& storage_;
};

/// Files of CSV, as the input of a job. Any worker may use it.
class Tables {
 public:
  Tables(const InputFiles& files, Dialect dialect, Selection selection)
      : files_(files), dialect_(dialect), selection_(std::move(selection)), layouts_(files.size()) {}

  /// Calls `run_job` with the chunks, and returns its result. Throws for the first bad row in the files, which need not
  /// be the first that a worker came to.
  auto read(auto run_job) {
    try {
      auto result = run_job(chunks(files_.size(), [this](std::size_t index) { return open(index); }));
      throw_for_bad_row();
      warn();
      return result;
    } catch (const Error&) {
      throw_for_bad_row();
      throw;
    }
  }

  /// `visit` may throw `BadRow`.
  [[gnu::always_inline]] void for_each_record(const Chunk& chunk, auto visit) {
    const Layout& layout = layouts_[chunk.source];
    std::string decoded;
    std::string storage;
    const Chunk data = data_in(chunk, decoded);
    std::size_t start = 0;
    try {
      for_each_row(data.bytes, layout.separator, [&](const Row& row) {
        start = row.start();
        if (row.is_blank_from(0)) return;
        if (row.size() != layout.fewest_cells || row.unclosed()) check_shape(row, layout);
        visit(Record(row, layout, storage));
      });
    } catch (const BadRow& error) {
      note_bad_row(data, start, error.what());
    }
  }

  [[nodiscard]] const std::vector<Layout>& layouts() const { return layouts_; }

 private:
  Source open(std::size_t index);
  /// In UTF-8, and without the header; nothing once an earlier row is known to be bad.
  Chunk data_in(const Chunk& chunk, std::string& storage);
  static void check_shape(const Row& row, const Layout& layout);
  void note_bad_row(const Chunk& data, std::size_t start, const char* cause);
  void throw_for_bad_row() const;
  void warn() const;

  const InputFiles& files_;
  Dialect dialect_;
  Selection selection_;
  std::vector<Layout> layouts_;
  Decoder decoder_;
  std::mutex mutex_;
  std::optional<std::tuple<std::size_t, std::uint64_t, std::string>> first_bad_row_;  // Its file, line and message.
};

}  // namespace octad::apps
