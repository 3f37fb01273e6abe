#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace octad::detail {

/// A file with no name, on no disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  [[nodiscard]] std::string contents() const;

 private:
  Descriptor descriptor_;
};

/// Splits `text` at each `separator`, and leaves out the empty pieces.
std::vector<std::string> words_of(std::string_view text, char separator);

/// Runs the program at the path `command[0]`, with `files` as its descriptors from 0, and waits for it. Returns false
/// if it is known to have failed.
bool run_process(std::vector<std::string> command, std::span<const MemoryFile* const> files);

}  // namespace octad::detail
