// Input of unknown length, with record boundaries of your own.
//
//     const auto whole_records = [](std::string_view bytes) { return bytes.size() / 100 * 100; };
//     octad::run(runtime, job, octad::chunks({octad::Reader("records.bin"), whole_records}));
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace octad {

namespace detail {
class ByteSource;
}

/// Bytes from a file, a pipe or a function. Failures are an `Error` that carries its name.
class Reader {
 public:
  /// Fills some of the buffer, and returns how much. It returns 0 only at the end.
  using Function = std::function<std::size_t(std::span<char>)>;

  explicit Reader(const std::filesystem::path& path);
  /// Reads on from the descriptor's position, and neither closes it nor changes its flags.
  Reader(std::string name, int descriptor);
  /// In a job, `read` runs on workers, one call at a time.
  Reader(std::string name, Function read);
  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  [[nodiscard]] const std::string& name() const;
  /// Returns the next `bytes` bytes, or all that are left, without consuming them. The view lasts until the next call.
  std::string_view peek(std::size_t bytes);
  /// Fills some of `buffer`, and returns how much. It returns 0 only at the end.
  std::size_t read(std::span<char> buffer);

 private:
  friend detail::ByteSource& source_of(Reader& reader) { return *reader.source_; }

  std::unique_ptr<detail::ByteSource> source_;
};

/// Given bytes that start with a record, returns the length of the longest prefix that holds only whole records.
/// It may see the same bytes again, with more or fewer after them.
using Splitter = std::function<std::size_t(std::string_view)>;

inline std::size_t whole_lines(std::string_view bytes) { return bytes.rfind('\n') + 1; }

/// What is left at the reader's end is a record too. A record of over 256 MiB is an error.
struct Source {
  Reader reader;
  Splitter splitter = whole_lines;
  /// Lets many workers call the splitter at once, and on bytes that only may start with a record. That pays for a
  /// splitter that reads all its bytes, if most newlines end a record.
  bool parallel_splitter = false;
  /// The bytes that the reader holds. Sources overlap only while these add up to little of the job's memory.
  std::size_t memory = 0;
};

struct SourceOptions {
  /// Lets workers open, read and split several sources at once. Each source is still read and split in order.
  bool overlap = false;
};

/// Whole records of one source.
struct Chunk {
  std::string_view bytes;
  std::size_t source = 0;    ///< The source's index among the input's sources.
  std::uint64_t offset = 0;  ///< The first byte's offset from where the job began to read.
  std::uint64_t line = 1;    ///< The first byte's line number, from 1.
};

}  // namespace octad
