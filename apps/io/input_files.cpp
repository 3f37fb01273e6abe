#include "io/input_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <octad/error.hpp>
#include <system_error>
#include <utility>

#include "formats/text/memory_bound.hpp"
#include "io/filters/compression.hpp"
#include "io/filters/encoding.hpp"

namespace octad::apps {

InputFiles::InputFiles(std::vector<std::string> paths, std::string encoding, unsigned ranks, std::size_t memory)
    : paths_(std::move(paths)), encoding_(std::move(encoding)), memory_(memory) {
  if (paths_.empty()) paths_.emplace_back("-");
  for (const std::string& path : paths_) {
    std::error_code error;
    if (path != "-" && std::filesystem::is_directory(std::filesystem::status(path, error))) {
      error = std::make_error_code(std::errc::is_a_directory);
    }
    if (error) throw Error(path + ": " + error.message());
    // Only rank 0 has standard input, and it is the first file that is rank 0's to open.
    const bool is_shared_out = ranks != 1 && &path != paths_.data();
    if (is_shared_out && (path == "-" || std::filesystem::is_fifo(path, error)))
      throw Error(path + ": on several ranks, only the first file can be standard input or a pipe");
  }
}

std::string InputFiles::name(std::size_t index) const {
  return paths_[index] == "-" ? "standard input" : paths_[index];
}

bool InputFiles::has_stream() const {
  return std::ranges::any_of(paths_, [](const std::string& path) {
    std::error_code unknown;
    return std::filesystem::is_other(path == "-" ? "/dev/stdin" : path, unknown);
  });
}

bool InputFiles::interactive() const { return std::ranges::count(paths_, "-") != 0 && isatty(STDIN_FILENO) != 0; }

Reader InputFiles::open(std::size_t index, Content content) const {
  Reader reader = paths_[index] == "-" ? Reader(name(index), STDIN_FILENO) : Reader(paths_[index]);
  if (content == Content::binary) return reader;
  reader = unpacked(std::move(reader), memory_ / 2);  // A job spills before it takes more than the other half.
  if (content == Content::lines) return reader;
  refuse_other_archives(reader);
  return as_text(std::move(reader), encoding_);
}

std::string InputFiles::read_whole(std::size_t index, Content content) const {
  constexpr std::size_t read_step = std::size_t{64} * 1024;
  Reader reader = open(index, content);
  std::string bytes;
  std::error_code unknown;
  if (const std::size_t size = std::filesystem::file_size(paths_[index], unknown); !unknown && size <= memory_)
    bytes.reserve(size + read_step);
  for (std::size_t size = 0, added = 1; added != 0; bytes.resize(size += added)) {
    // A string that grows holds its bytes twice for a moment.
    if (size + read_step > bytes.capacity() && size > memory_ / 2)
      throw Error(name(index) + ": it would take " + beyond_memory(memory_ / 2));
    bytes.resize(size + read_step);
    added = reader.read(std::span(bytes).subspan(size));
  }
  return bytes;
}

}  // namespace octad::apps
