#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/data_scanner.hpp"
#include "formats/csv/layout.hpp"
#include "io/input_files.hpp"
#include "jobs/input/decoder.hpp"
#include "jobs/runner/findings.hpp"

namespace octad::apps {

/// Files of CSV as the input of a job. Many workers may use one object at once.
class Tables {
 public:
  Tables(const InputFiles& files, Runner& runner, Dialect dialect, Selection selection);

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

  /// The layout of each file that has rows, and that this rank has opened.
  [[nodiscard]] const std::vector<std::optional<Layout>>& layouts() const { return layouts_; }

 private:
  friend class TableChunk;

  Source open(std::size_t index);
  /// Returns the chunk in UTF-8 and without the header, or an empty one once an earlier row is known to be bad.
  Chunk data_in(const Chunk& chunk, std::string& storage);
  void note(const Chunk& data, const Layout& layout, const Remarks& remarks);
  [[nodiscard]] Finding finding_at(std::size_t file, std::uint64_t line, std::string_view text) const;
  [[nodiscard]] Findings mixed_currencies() const;
  void throw_for_bad_row() const;
  void warn() const;

  const InputFiles& files_;
  Runner& runner_;
  Dialect dialect_;
  Selection selection_;
  std::vector<std::optional<Layout>> layouts_;
  Decoder decoder_{files_};
  /// Each file's last row so far, with a warning if it is labelled as a total.
  PerWorker<std::map<std::size_t, Finding>> last_rows_;
  std::atomic<bool> has_bad_row_ = false;
  std::mutex mutex_;
  std::array<std::optional<Finding>, Remarks::kinds> first_;
  std::map<std::string, std::optional<Finding>> currencies_;  // By their text: a column's name, an LF, and a sign.
};

/// One chunk's rows of data, as a job's `map` reads them.
class TableChunk {
 public:
  TableChunk(Tables& tables, const Chunk& chunk);

  /// Moves to the next batch. It returns null after the last, and must be called until it does.
  DataScanner* next();

 private:
  Tables& tables_;
  std::string decoded_;
  Chunk data_;
  const Layout* layout_ = nullptr;
  std::optional<DataScanner> rows_;
};

}  // namespace octad::apps
