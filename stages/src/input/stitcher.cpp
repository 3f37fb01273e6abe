#include "input/stitcher.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <utility>

#include "input/newlines.hpp"
#include "input/tuning.hpp"

namespace octad::detail {

Stitcher::Stitcher(Source& source, std::size_t index, const JobConfig& config)
    : name_(source.reader.name()),
      source_(index),
      splitter_(std::move(source.splitter)),
      guesses_(source.parallel_splitter),
      strict_(config.strict()),
      limit_(strict_ ? std::min(config.tuning.read_bytes, max_record) : longest_record(config.options.memory)),
      offset_(source_of(source.reader).origin().offset),
      line_(source_of(source.reader).origin().line),
      newlines_(line_ - 1) {}

std::size_t Stitcher::longest_record(std::size_t memory) {
  return std::clamp(memory / 8 / MiB * MiB, tuning::min_record_limit, max_record);
}

void Stitcher::guess_ends(Block& block) const {
  if (!guesses_ || block.last) return;
  const std::string_view bytes(block.bytes.data(), block.bytes.size());
  const std::size_t start = bytes.find('\n') + 1;
  try {
    block.guessed_end = start != 0 ? start + split(bytes.substr(start)) : 0;
    block.guessed_start = start;
  } catch (...) {  // The guess may be to blame. If not, `stitch` will meet the error again.
    block.guessed_start = 0;
  }
}

Stitcher::Stitched Stitcher::stitch(const Block& block, Memory memory) {
  newlines_ += block.newlines;
  const bool in_place = carried_ <= block.headroom;
  std::string_view bytes;
  if (in_place) {
    char* const start = block.bytes.data() - carried_;
    std::ranges::copy(carry(), start);
    bytes = {start, carried_ + block.bytes.size()};
  } else {
    append_to_carry({block.bytes.data(), block.bytes.size()}, memory);
    // Searching a long record again for each block would take quadratic time.
    if (!block.last && carried_ < 2 * searched_ && carried_ <= limit_) return {};
    bytes = carry();
  }

  const std::size_t whole = whole_records(bytes, block);
  const std::string_view rest = bytes.substr(whole);
  searched_ = rest.size();
  if (whole == 0 && !in_place) return {};
  Stitched stitched{{bytes.substr(0, whole), source_, offset_, line_}, in_place ? Buffer() : std::move(carry_)};
  offset_ += whole;
  line_ = 1 + newlines_ - count_newlines(rest);
  carried_ = 0;
  append_to_carry(rest, memory);
  return stitched;
}

void Stitcher::append_to_carry(std::string_view bytes, Memory memory) {
  const std::size_t needed = carried_ + bytes.size();
  if (needed > carry_.size())
    carry_.reserve(memory, std::max(needed, std::min(2 * needed, limit_ + bytes.size())), carried_);
  std::ranges::copy(bytes, carry_.as<char>() + carried_);
  carried_ = needed;
}

std::size_t Stitcher::whole_records(std::string_view bytes, const Block& block) const {
  if (block.guessed_start != 0 && bytes.size() <= limit_) {
    const std::size_t carried = bytes.size() - block.bytes.size();
    const std::string_view head = bytes.substr(0, carried + block.guessed_start);
    if (split(head) == head.size()) return carried + block.guessed_end;
  }
  std::size_t whole = 0;
  while (bytes.size() - whole > limit_) {
    const std::size_t more = split(bytes.substr(whole, limit_ + 1));  // One more byte is for the record's terminator.
    if (more == 0) refuse(bytes.substr(0, whole));
    whole += more;
  }
  return block.last ? bytes.size() : whole + split(bytes.substr(whole));
}

std::size_t Stitcher::split(std::string_view bytes) const {
  const std::size_t whole = bytes.empty() ? 0 : splitter_(bytes);
  if (whole > bytes.size()) throw Error(name_ + ": its splitter returned more bytes than it was given");
  return whole;
}

void Stitcher::refuse(std::string_view before) const {
  const std::string place = name_ + ": line " + std::to_string(line_ + count_newlines(before)) + ": ";
  const std::string too_long = place + "a record is longer than " + std::to_string(limit_ / MiB) + " MiB";
  if (limit_ == max_record) throw Error(too_long);
  if (!strict_)
    throw Error(too_long + "; allow more memory, to take records of up to " + std::to_string(max_record / MiB) +
                " MiB");
  throw Error(place + "a record does not fit its buffer of " + std::to_string(limit_) +
              " bytes in the local store; use a larger store, or none");
}

}  // namespace octad::detail
