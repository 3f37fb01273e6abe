#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/source.hpp>
#include <vector>

#include "cluster/communicator.hpp"

namespace octad::detail {

/// Finds the whole records in one rank's share of a file, and counts their lines. A splitter can only work forwards
/// from the start of a record, since a line end may lie inside quotes. So the share is divided into parts, and the
/// workers scan each part from a guessed start. A part is scanned again if the one before it ends elsewhere.
class FileCutter {
 public:
  /// A range of whole records. Its ends are offsets in bytes from the reader's current position.
  struct Span {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t newlines = 0;
    bool stuck = false;  ///< Whether the scan stopped at bad input, which the job will meet and report.
  };

  FileCutter(Communicator& communicator, Source& source, std::size_t longest_record);

  /// This rank's records. Their start is only a guess until `start_at` has given the true one.
  [[nodiscard]] const Span& span() const { return span_; }
  void start_at(std::uint64_t first);

 private:
  [[nodiscard]] std::uint64_t part_start(std::size_t part) const;
  [[nodiscard]] std::size_t split(std::string_view bytes) const noexcept;
  [[nodiscard]] std::size_t guess_record_size() const;
  [[nodiscard]] std::uint64_t guess_start(std::uint64_t before) const;
  [[nodiscard]] Span scan(std::uint64_t first, std::uint64_t before) const;

  const ByteSource& file_;
  const Splitter& splitter_;
  std::size_t longest_record_;
  std::size_t record_size_ = guess_record_size();  // This is 0 if the records seem to differ in size.
  std::uint64_t share_start_;
  std::uint64_t share_end_;
  // The last rank has no parts: its share ends with the file, and no later rank needs its count of lines.
  std::vector<Span> parts_;
  Span span_;
};

}  // namespace octad::detail
