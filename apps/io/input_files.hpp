#pragma once

#include <cstddef>
#include <functional>
#include <octad/cluster.hpp>
#include <octad/source.hpp>
#include <string>
#include <vector>

namespace octad::apps {

/// How much the input layer does to the bytes.
enum class Content {
  binary,  ///< Nothing.
  lines,   ///< It unpacks gzip and zstd.
  text     ///< It also deals with encodings, byte order marks and CR line ends.
};

/// The files that a command was given. None, or "-", is standard input. The ranks of a cluster share them.
class InputFiles {
 public:
  /// Throws for a file that is missing or a folder, before any work is spent on the others.
  explicit InputFiles(std::vector<std::string> paths, std::string encoding = "", unsigned ranks = 1);

  [[nodiscard]] std::size_t size() const { return paths_.size(); }

  [[nodiscard]] auto chunks(std::function<Source(std::size_t)> open_source) const {
    return share_of(octad::chunks(paths_.size(), std::move(open_source)));
  }
  [[nodiscard]] auto chunks(Content content, Splitter splitter = whole_lines) const {
    return chunks([this, content, splitter = std::move(splitter)](std::size_t index) {
      return Source{open(index, content), splitter};
    });
  }

  [[nodiscard]] InputFiles only(std::size_t index) const { return InputFiles({paths_[index]}, encoding_); }
  [[nodiscard]] const std::string& path(std::size_t index) const { return paths_[index]; }
  /// For a message.
  [[nodiscard]] std::string name(std::size_t index) const;
  /// Whether someone may be typing the input.
  [[nodiscard]] bool interactive() const;

  [[nodiscard]] Reader open(std::size_t index, Content content) const;
  [[nodiscard]] std::string read_whole(std::size_t index, Content content) const;

 private:
  std::vector<std::string> paths_;
  std::string encoding_;
};

}  // namespace octad::apps
