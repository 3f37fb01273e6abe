#include "io/input_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <octad/error.hpp>
#include <system_error>
#include <utility>

namespace octad::apps {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t line_end_sample = std::size_t{64} * 1024;

void refuse_compressed(Reader& reader) {
  const std::string_view head = reader.peek(4);
  if (head.starts_with("\x1F\x8B\x08")) throw Error(reader.name() + ": this is gzip data; pipe it through `zcat`");
  if (head == "\x28\xB5\x2F\xFD") throw Error(reader.name() + ": this is zstd data; pipe it through `zstdcat`");
}

void drop_byte_order_mark(Reader& reader) {
  const std::string_view head = reader.peek(4);
  const bool utf32 = head == "\xFF\xFE\0\0"sv || head == "\0\0\xFE\xFF"sv;
  if (utf32 || head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    const std::string encoding = utf32 ? "UTF-32" : "UTF-16";
    throw Error(reader.name() + ": this is " + encoding + " text; pipe it through `iconv -f " + encoding +
                " -t UTF-8`");
  }
  std::array<char, 3> mark{};
  if (head.starts_with("\xEF\xBB\xBF")) reader.read(mark);
}

bool lines_end_in_cr(Reader& reader) {
  // Most files settle it at once, and a slow pipe should not be waited for.
  for (std::size_t sample = 64;; sample *= 4) {
    const std::string_view head = reader.peek(sample);
    if (head.find('\n') != std::string_view::npos) return false;
    if (sample == line_end_sample) return head.find('\r') != std::string_view::npos;
  }
}

// A later CRLF is still one line end.
Reader with_cr_as_lf(Reader reader) {
  std::string name = reader.name();
  auto convert = [from = std::make_shared<Reader>(std::move(reader)), previous = '\0'](std::span<char> buffer) mutable {
    std::size_t kept = 0;
    for (std::size_t bytes = 1; kept == 0 && bytes != 0;) {
      bytes = from->read(buffer);
      for (const char byte : buffer.first(bytes)) {
        if (std::exchange(previous, byte) != '\r' || byte != '\n') buffer[kept++] = byte == '\r' ? '\n' : byte;
      }
    }
    return kept;
  };
  return {std::move(name), std::move(convert)};
}

}  // namespace

InputFiles::InputFiles(std::vector<std::string> paths) : paths_(std::move(paths)) {
  if (paths_.empty()) paths_.emplace_back("-");
  for (const std::string& path : paths_) {
    std::error_code error;
    if (path != "-" && std::filesystem::is_directory(std::filesystem::status(path, error))) {
      error = std::make_error_code(std::errc::is_a_directory);
    }
    if (error) throw Error(path + ": " + error.message());
  }
}

std::string InputFiles::name(std::size_t index) const {
  return paths_[index] == "-" ? "standard input" : paths_[index];
}

bool InputFiles::interactive() const { return std::ranges::count(paths_, "-") != 0 && isatty(STDIN_FILENO) != 0; }

Reader InputFiles::open(std::size_t index, Content content) const {
  Reader reader = paths_[index] == "-" ? Reader(name(index), STDIN_FILENO) : Reader(paths_[index]);
  if (content != Content::binary) refuse_compressed(reader);
  if (content != Content::text) return reader;
  drop_byte_order_mark(reader);
  return lines_end_in_cr(reader) ? with_cr_as_lf(std::move(reader)) : std::move(reader);
}

}  // namespace octad::apps
