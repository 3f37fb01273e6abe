#pragma once

#include <cstddef>
#include <octad/inputs.hpp>
#include <octad/source.hpp>
#include <string>
#include <vector>

namespace octad::apps {

/// How much the input layer does to the bytes.
enum class Content {
  binary,  ///< Nothing.
  lines,   ///< Nothing, but a compressed file is refused.
  text     ///< It also drops a byte order mark, and turns CR line ends into LF.
};

/// The files that a command was given. None, or "-", is standard input.
class InputFiles {
 public:
  /// Throws for a file that is missing or a folder, before any work is spent on the others.
  explicit InputFiles(std::vector<std::string> paths);

  [[nodiscard]] auto chunks(Content content, Splitter splitter = whole_lines) const {
    return octad::chunks(paths_.size(), [this, content, splitter = std::move(splitter)](std::size_t index) {
      return Source{open(index, content), splitter};
    });
  }

  [[nodiscard]] std::string name(std::size_t index) const;
  /// Whether someone may be typing the input.
  [[nodiscard]] bool interactive() const;

  [[nodiscard]] Reader open(std::size_t index, Content content) const;

 private:
  std::vector<std::string> paths_;
};

}  // namespace octad::apps
