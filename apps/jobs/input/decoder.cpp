#include "jobs/input/decoder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/memory_bound.hpp"
#include "formats/text/utf8.hpp"
#include "io/messages.hpp"

namespace octad::apps {

std::string_view Decoder::decode(const Chunk& chunk, std::string& storage) {
  const std::string_view rest = chunk.bytes;
  const std::size_t valid = valid_utf8_prefix(rest);
  if (valid == rest.size()) return rest;
  {
    const auto lines = static_cast<std::uint64_t>(std::ranges::count(rest.substr(0, valid), '\n'));
    const std::pair place(chunk.source, chunk.line + lines);
    const std::lock_guard lock(mutex_);
    first_invalid_ = std::min(place, first_invalid_.value_or(place));
  }
  storage = to_utf8(rest);
  // A chunk's first record is the only one that can be long. The others come from one read, and may triple.
  constexpr std::size_t other_records = std::size_t{3} << 19;
  if (files_ != nullptr && storage.size() > longest_record_in(files_->memory()) + other_records) {
    throw Error(fmt::format("{}: line {}: as UTF-8 it would take {}", files_->name(chunk.source), chunk.line,
                            beyond_memory(longest_record_in(files_->memory()))));
  }
  return storage;
}

Findings Decoder::first_invalid(const InputFiles& files, Runner& runner, std::string_view text) const {
  const Findings found =
      all_gather(runner, first_invalid_ ? Findings{{first_invalid_->first, first_invalid_->second}} : Findings{});
  if (found.empty()) return {};
  return {
      {found[0].file, found[0].line, fmt::format("{}: line {}: {}", files.name(found[0].file), found[0].line, text)}};
}

Findings Decoder::errors(const InputFiles& files, Runner& runner) const {
  return files.are_utf8() ? first_invalid(files, runner, "this is not valid UTF-8") : Findings{};
}

void Decoder::warn(const InputFiles& files, Runner& runner) const {
  if (const Findings found = errors(files, runner); !found.empty()) throw Error(found.front().text);
  for (const Finding& found : first_invalid(files, runner, "bytes that are not valid UTF-8 were read as Windows-1252"))
    complain("warning: " + found.text);
}

}  // namespace octad::apps
