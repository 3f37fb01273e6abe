#include "io/input_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <octad/error.hpp>
#include <octad/loops.hpp>
#include <system_error>
#include <utility>

#include "formats/text/memory_bound.hpp"
#include "io/filters/compression.hpp"
#include "io/filters/encoding.hpp"

namespace octad::apps {

InputFiles::InputFiles(std::vector<std::string> paths, std::string encoding, unsigned ranks, std::size_t memory,
                       Runtime* runtime)
    : paths_(std::move(paths)), encoding_(std::move(encoding)), memory_(memory), runtime_(runtime) {
  namespace fs = std::filesystem;
  if (paths_.empty()) paths_.emplace_back("-");
  std::vector<std::pair<fs::file_status, std::error_code>> found(paths_.size());
  const auto look_at = [&](std::size_t index) {
    found[index].first = fs::status(paths_[index] == "-" ? "/dev/stdin" : paths_[index], found[index].second);
  };
  if (runtime != nullptr && paths_.size() > 1) {
    parallel_for(*runtime, paths_.size(), look_at);
  } else {
    for (std::size_t index = 0; index < paths_.size(); ++index) look_at(index);
  }
  for (std::size_t index = 0; index < paths_.size(); ++index) {
    const std::string& path = paths_[index];
    auto [status, error] = found[index];
    if (fs::is_directory(status)) error = std::make_error_code(std::errc::is_a_directory);
    if (error && path != "-") throw Error(path + ": " + error.message());
    // Only rank 0 has standard input, and it is the first file that is rank 0's to open.
    if (ranks != 1 && index != 0 && (path == "-" || fs::is_fifo(status)))
      throw Error(path + ": on several ranks, only the first file can be standard input or a pipe");
    has_stream_ |= fs::is_other(status);
  }
}

std::string InputFiles::name(std::size_t index) const {
  return paths_[index] == "-" ? "standard input" : paths_[index];
}

bool InputFiles::interactive() const { return std::ranges::count(paths_, "-") != 0 && isatty(STDIN_FILENO) != 0; }

Source InputFiles::open_source(std::size_t index, Content content) const {
  Reader reader = paths_[index] == "-" ? Reader(name(index), STDIN_FILENO) : Reader(paths_[index]);
  if (content == Content::binary) return {std::move(reader)};
  FrameWorkers workers;
  if (runtime_ != nullptr && paths_.size() == 1 && !has_stream_) {
    workers = {runtime_->workers(), [runtime = runtime_](std::size_t count, const auto& unpack) {
                 parallel_for(*runtime, count, unpack, {.grain = 1});
               }};
  }
  // A job spills before it takes more than the other half of the memory.
  Source source = unpacked(std::move(reader), memory_ / 2, workers);
  if (content == Content::lines) return source;
  refuse_other_archives(source.reader);
  source.reader = as_text(std::move(source.reader), encoding_);
  return source;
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
