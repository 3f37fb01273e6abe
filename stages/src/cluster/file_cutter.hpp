#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/source.hpp>
#include <vector>

#include "cluster/communicator.hpp"

namespace octad::detail {

/// Finds the whole records in one rank's share of a file, and counts their lines. A splitter can only go on from the
/// start of a record: a line end may lie inside quotes. So the workers each guess such a start and scan a part from
/// there, and a part is scanned again if the one before it ends elsewhere.
class FileCutter {
 public:
  /// In bytes, from where the reader stands.
  struct Span {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::uint64_t newlines = 0;
    bool stuck = false;  ///< At a fault, which the job is left to meet and report.
  };

  FileCutter(Communicator& communicator, Source& source, std::size_t longest_record);

  /// The start is a guess until it is given.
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
  std::size_t record_size_ = guess_record_size();  // 0 if they seem to differ.
  std::uint64_t share_start_;
  std::uint64_t share_end_;
  std::vector<Span> parts_;  // None on the last rank, whose end is the file's and whose lines precede nobody's.
  Span span_;
};

}  // namespace octad::detail
