#include "io/filters/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "io/filters/filter.hpp"

namespace octad::apps {
namespace {

using namespace std::string_view_literals;

class Transcoder final : public Filter {
 public:
  explicit Transcoder(std::string encoding)
      : encoding_(std::move(encoding)), converter_(iconv_open("UTF-8", encoding_.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) != -1) return;
    if (errno == ENOMEM) throw std::bad_alloc();
    throw Error("cannot convert from " + encoding_);
  }
  ~Transcoder() override { iconv_close(converter_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    char* from = in.data();
    char* to = out.data();
    std::size_t unread = in.size();
    std::size_t room = out.size();
    if (unread == 0) return;
    const bool invalid =
        iconv(converter_, &from, &unread, &to, &room) == static_cast<std::size_t>(-1) && errno == EILSEQ;
    line_ += static_cast<std::uint64_t>(std::count(out.data(), to, '\n'));
    // The text before an invalid byte is passed on first, in case it holds an earlier error.
    if (invalid && room == out.size())
      throw std::runtime_error(fmt::format("line {}: this is not valid {}", line_, encoding_));
    in = in.last(unread);
    out = out.last(room);
  }

  // Some converters hold a letter back, in case a combining mark follows.
  void flush(std::span<char>& out) override {
    char* to = out.data();
    std::size_t room = out.size();
    iconv(converter_, nullptr, nullptr, &to, &room);
    out = out.last(room);
  }

  void check_end(std::size_t unused) const override {
    if (unused != 0)
      throw std::runtime_error(fmt::format("line {}: the {} text ends inside a character", line_, encoding_));
  }

 private:
  std::string encoding_;
  iconv_t converter_;
  std::uint64_t line_ = 1;
};

/// Turns each CR into an LF. A CRLF still becomes a single line end.
class CrAsLf final : public Filter {
 public:
  void convert(std::span<char>& in, std::span<char>& out) override {
    for (; !in.empty() && !out.empty(); in = in.subspan(1)) {
      if (std::exchange(previous_, in.front()) == '\r' && in.front() == '\n') continue;
      out.front() = in.front() == '\r' ? '\n' : in.front();
      out = out.subspan(1);
    }
  }

  void check_end(std::size_t /*unused*/) const override {}

 private:
  char previous_ = 0;
};

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

std::string encoding_by_mark(std::string_view head) {
  constexpr std::array<std::pair<std::string_view, const char*>, 5> marks{{{utf8_mark, "UTF-8"},
                                                                           {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                           {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                           {"\xFF\xFE"sv, "UTF-16LE"},
                                                                           {"\xFE\xFF"sv, "UTF-16BE"}}};
  for (const auto& [mark, name] : marks) {
    if (head.starts_with(mark)) return name;
  }
  return "";
}

// Latin text in UTF-16 has zeros in most of its even bytes and none of its odd ones, or the other way round.
void refuse_unmarked_utf16(Reader& reader) {
  const std::string_view head = reader.peek(64);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < head.size(); ++i) zeros.at(i % 2) += head[i] == 0 ? 1U : 0U;
  const auto [fewer, more] = std::ranges::minmax(zeros);
  if (fewer != 0 || more < 4 || 3 * more < head.size()) return;
  throw Error(fmt::format(
      "{}: this looks like UTF-16 without a byte order mark; give --encoding UTF-16{}, or UTF-8 if it is not",
      reader.name(), zeros[0] == 0 ? "LE" : "BE"));
}

bool lines_end_in_cr(Reader& reader) {
  constexpr std::size_t longest_sample = std::size_t{64} * 1024;
  // The sample starts small: most files show an LF at once, and a slow pipe should not be waited for.
  for (std::size_t sample = 64;; sample *= 4) {
    const std::string_view head = reader.peek(sample);
    if (head.find('\n') != std::string_view::npos) return false;
    if (sample == longest_sample) return head.find('\r') != std::string_view::npos;
  }
}

}  // namespace

bool is_known_encoding(const std::string& name) {
  try {
    const Transcoder trial(name);
    return !name.empty();
  } catch (const Error&) {
    return false;
  }
}

bool is_utf8(const std::string& name) {
  return strcasecmp(name.c_str(), "UTF-8") == 0 || strcasecmp(name.c_str(), "UTF8") == 0;
}

Reader as_text(Reader reader, const std::string& encoding) {
  const std::string marked = encoding_by_mark(reader.peek(4));
  if (marked.empty() && encoding.empty()) refuse_unmarked_utf16(reader);
  if (const std::string& name = marked.empty() ? encoding : marked; !name.empty() && !is_utf8(name)) {
    reader = filtered(std::move(reader), std::make_unique<Transcoder>(name));
  }
  std::array<char, utf8_mark.size()> mark{};
  if (reader.peek(mark.size()) == utf8_mark) reader.read(mark);
  return lines_end_in_cr(reader) ? filtered(std::move(reader), std::make_unique<CrAsLf>()) : std::move(reader);
}

}  // namespace octad::apps
