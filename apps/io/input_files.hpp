#pragma once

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
  /// Throws for a file that is missing or a folder, before any work is spent on the others.
  explicit InputFiles(std::vector<std::string> paths, std::string encoding = "", unsigned ranks = 1,
                      std::size_t memory = SIZE_MAX);

  [[nodiscard]] std::size_t size() const { return paths_.size(); }

  [[nodiscard]] auto chunks(std::function<Source(std::size_t)> open_source) const {
    return share_of(octad::chunks(paths_.size(), std::move(open_source)));
  }
  [[nodiscard]] auto chunks(Content content, Splitter splitter = whole_lines) const {
    return chunks([this, content, splitter = std::move(splitter)](std::size_t index) {
      return Source{open(index, content), splitter};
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
  [[nodiscard]] bool has_stream() const;
  /// Whether someone may be typing the input.
  [[nodiscard]] bool interactive() const;

  [[nodiscard]] Reader open(std::size_t index, Content content) const;
  /// Throws for a file that does not fit the bound.
  [[nodiscard]] std::string read_whole(std::size_t index, Content content) const;

 private:
  std::vector<std::string> paths_;
  std::string encoding_;
  std::size_t memory_;
};

}  // namespace octad::apps
