// These targets fuzz whole files: compressed and encoded text, images, HTML pages and traces.
#include <array>
#include <cmath>
#include <cstring>
#include <octad/error.hpp>
#include <stdexcept>

#include "formats/image/image.hpp"
#include "formats/text/html.hpp"
#include "fuzz/targets.hpp"
#include "io/filters/compression.hpp"
#include "io/filters/encoding.hpp"
#include "predict/replay.hpp"

namespace octad::fuzz {
namespace {

/// Returns only the first 1 MiB of the text, since a few bytes may unpack to gigabytes.
std::optional<std::string> text_in(Reader reader, const std::string& encoding, const apps::FrameWorkers& workers = {}) {
  return unless_refused<Error>([&] {
    reader = apps::unpacked(std::move(reader), std::size_t{1} << 28, workers).reader;
    apps::refuse_other_archives(reader);
    return std::string(apps::as_text(std::move(reader), encoding).peek(std::size_t{1} << 20));
  });
}

std::optional<std::size_t> pixels_in(std::string_view file) {
  return unless_refused<std::runtime_error>([&] {
    std::size_t count = 0;
    apps::PixelSink pixels(std::size_t{64} << 20, [&](const apps::Pixels& batch) { count += batch.size(); });
    apps::decode_image(file, pixels);
    pixels.flush();
    return count;
  });
}

/// Returns the number of pixels that a BMP's header claims, or nothing for other files and for OS/2's header.
std::optional<std::size_t> claimed_pixels(std::string_view file) {
  std::array<std::int32_t, 3> header{};
  if (!file.starts_with("BM") || file.size() < 14 + sizeof header) return std::nullopt;
  std::memcpy(header.data(), file.data() + 14, sizeof header);
  if (header[0] == 12) return std::nullopt;
  return static_cast<std::size_t>(std::abs(std::int64_t{header[1]} * header[2]));
}

/// Random changes seldom leave JSON valid. So input that does not start as JSON is split at its spaces, and the parts
/// fill in the numbers of a small trace.
std::string trace_from(std::string_view text) {
  if (text.starts_with('{')) return std::string(text);
  const auto filled = [&](std::string_view form) {
    std::string json;
    for (const char byte : form) byte == '#' ? void(json += take_until(' ', text)) : json.push_back(byte);
    return json;
  };
  std::string json = filled(R"({"otherData":{"microseconds":#,"workers":#},"joins":[{"id":#,"after":[#]}],)");
  json += R"("traceEvents":[{"ph":"M"})";
  while (!text.empty())
    json +=
        filled(R"(,{"ph":"X","name":"map","ts":#,"dur":#,"tid":#,"args":{"id":#,"after":[#],"bytes":#,"level":#}})");
  return json + "]}";
}

}  // namespace

// The input is a byte that chooses the encoding, a byte for the size of a read, and then the file.
void fuzz_input(std::string_view input) {
  const std::string encoding = std::array{"", "UTF-8", "UTF-16BE", "CP1255", "SHIFT_JIS"}.at(take_byte(input) % 5);
  const std::size_t step = 1 + take_byte(input) % 16;
  const apps::FrameWorkers by_frames{2, [](std::size_t count, const auto& unpack) {
                                       for (std::size_t task = 0; task < count; ++task) unpack(task);
                                     }};
  const auto at_once = text_in(reader_of(input), encoding);
  const auto in_steps = text_in(reader_of(input, step), encoding, step % 2 == 0 ? by_frames : apps::FrameWorkers{});
  // zstd checks some frames more strictly when it has the whole of them.
  const bool may_differ = input.find("\xB5\x2F\xFD") != std::string_view::npos && (!at_once || !in_steps);
  require(may_differ || at_once == in_steps, "a file gives the same text however it arrives");
}

void fuzz_image(std::string_view input) {
  const auto claimed = claimed_pixels(input);
  // A large image may be valid and blank, and is skipped because it is slow.
  if (claimed > 1U << 16 && claimed < 1U << 27) return;
  const auto pixels = pixels_in(input);
  if (!pixels) return;
  require(!claimed || pixels == claimed, "an image has the pixels that its header gives");
  const auto of_less = pixels_in(input.substr(0, input.size() - 1 - input.size() / 8));
  require(!of_less || of_less == pixels, "an image that is cut short loses no pixels unnoticed");
}

void fuzz_html(std::string_view input) {
  const auto links = unless_refused<std::runtime_error>([&] { return apps::links_in(input); });
  if (!links) return;
  for (const std::string& link : *links) {
    require(!link.empty() && link.front() != ' ' && link.back() != ' ', "a link is trimmed");
    require(link.find_first_of("\t\r\n") == std::string::npos, "a link fits a column");
  }
}

void fuzz_trace(std::string_view input) {
  const std::string json = trace_from(input);
  const auto graph = unless_refused<Error>([&] { return microbench::UnitGraph::read(reader_of(json)); });
  if (!graph) return;
  const double least = microbench::CriticalPath(*graph).seconds;
  for (const double bandwidth : {HUGE_VAL, 1e9}) {
    const double seconds = microbench::replay(*graph, 2, bandwidth);
    require(std::isfinite(seconds) && seconds >= least * 0.999, "a replay ends, and no sooner than its critical path");
  }
}

}  // namespace octad::fuzz
