#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <octad/cluster.hpp>
#include <octad/source.hpp>
#include <string>
#include <vector>

#include "io/filters/encoding.hpp"

namespace octad::apps {

/// How a file's bytes are converted as they are read.
enum class Content {
  binary,  ///< The bytes are kept as they are.
  lines,   ///< gzip and zstd are unpacked.
  text     ///< Files are unpacked, and encodings, byte order marks and CR line ends are converted.
};

/// The files that a command was given. An empty list, or "-", means standard input. On a cluster, each rank reads its
/// share of them.
class InputFiles {
 public:
  /// Throws for a file that is missing or a folder, before any work is spent on the others. With a `runtime`,
  /// many files are looked at side by side, and so are the frames of a compressed file that is the only one.
  explicit InputFiles(std::vector<std::string> paths, std::string encoding = "", unsigned ranks = 1,
                      std::size_t memory = SIZE_MAX, Runtime* runtime = nullptr);

  [[nodiscard]] std::size_t size() const { return paths_.size(); }

  /// Many workers may call `open_one` at once.
  [[nodiscard]] auto chunks(std::function<Source(std::size_t)> open_one) const {
    const bool overlap = !has_stream_ && std::ranges::count(paths_, "-") <= 1;
    return share_of(octad::chunks(paths_.size(), std::move(open_one), {.overlap = overlap}));
  }
  [[nodiscard]] auto chunks(Content content, Splitter splitter = whole_lines) const {
    return chunks([this, content, splitter = std::move(splitter)](std::size_t index) {
      Source source = open_source(index, content);
      source.splitter = splitter;
      return source;
    });
  }

  [[nodiscard]] InputFiles only(std::size_t index) const { return InputFiles({paths_[index]}, encoding_, 1, memory_); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return paths_[index]; }
  /// The name by which a message calls the file.
  [[nodiscard]] std::string name(std::size_t index) const;
  /// The command's bound on memory.
  [[nodiscard]] std::size_t memory() const { return memory_; }
  /// Whether the user has said that they are UTF-8, so that an invalid byte is an error.
  [[nodiscard]] bool are_utf8() const { return is_utf8(encoding_); }
  /// Whether any of them is a pipe, a terminal or the like, and so may keep a reader waiting.
  [[nodiscard]] bool has_stream() const { return has_stream_; }
  /// Whether someone may be typing the input.
  [[nodiscard]] bool interactive() const;

  [[nodiscard]] Source open_source(std::size_t index, Content content) const;
  [[nodiscard]] Reader open(std::size_t index, Content content) const { return open_source(index, content).reader; }
  /// Throws for a file that does not fit the bound.
  [[nodiscard]] std::string read_whole(std::size_t index, Content content) const;

 private:
  std::vector<std::string> paths_;
  std::string encoding_;
  std::size_t memory_;
  Runtime* runtime_;
  bool has_stream_ = false;
};

}  // namespace octad::apps
