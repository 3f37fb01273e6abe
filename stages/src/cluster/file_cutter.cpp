#include "cluster/file_cutter.hpp"

#include <algorithm>
#include <octad/loops.hpp>
#include <string>

#include "cluster/tuning.hpp"
#include "input/byte_source.hpp"
#include "input/newlines.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {

FileCutter::FileCutter(Communicator& communicator, Source& source, std::size_t longest_record)
    : file_(source_of(source.reader)),
      splitter_(source.splitter),
      longest_record_(longest_record),
      share_start_(share_start(file_.shareable_bytes(), communicator.ranks(), communicator.rank())),
      share_end_(share_start(file_.shareable_bytes(), communicator.ranks(), communicator.rank() + 1)),
      span_{share_start_, share_end_} {
  if (communicator.rank() + 1 == communicator.ranks()) return;
  const std::size_t part_bytes = engine_of(communicator.runtime()).tuning().block_bytes * tuning::blocks_per_scan;
  parts_.resize(1 + (share_end_ - share_start_) / part_bytes);
  parallel_for(communicator.runtime(), parts_.size(),
               [this](std::size_t part) { parts_[part] = scan(guess_start(part_start(part)), part_start(part + 1)); },
               {.grain = 1});
  start_at(parts_.front().first);
}

void FileCutter::start_at(std::uint64_t first) {
  span_ = {first, parts_.empty() ? share_end_ : first};
  std::uint64_t searched = 0;
  for (std::size_t index = 0; index < parts_.size() && !span_.stuck; ++index) {
    Span& part = parts_[index];
    // While a record goes on, parts are skipped until the length to search has doubled. Searching it again for each
    // part would take quadratic time.
    if (index + 1 != parts_.size() && part_start(index + 1) - span_.last < 2 * searched) continue;
    if (part.first != span_.last) part = scan(span_.last, part_start(index + 1));
    searched = part_start(index + 1) - part.last;
    span_ = {first, part.last, span_.newlines + part.newlines, part.stuck};
  }
}

std::uint64_t FileCutter::part_start(std::size_t part) const {
  return share_start_ + share_start(share_end_ - share_start_, parts_.size(), part);
}

// Returns the length of the whole records in `bytes`. If the splitter throws, a wrong guess may be to blame, so this
// returns SIZE_MAX instead of failing.
std::size_t FileCutter::split(std::string_view bytes) const noexcept {
  try {
    return bytes.empty() ? 0 : splitter_(bytes);
  } catch (...) {
    return SIZE_MAX;
  }
}

// Records of a fixed size have no mark to look for, so the size is inferred from how the splitter cuts the file's head.
std::size_t FileCutter::guess_record_size() const {
  std::string head(std::min<std::uint64_t>(file_.shareable_bytes(), tuning::scan_bytes), '\0');
  file_.peek_at(0, head);
  const auto whole_in = [&](std::size_t bytes) { return split(std::string_view(head).substr(0, bytes)); };
  const std::size_t all = whole_in(head.size());
  const std::size_t size = all - whole_in(all - 1);
  return all <= head.size() && size != 0 && size <= all && all % size == 0 && whole_in(size) == size ? size : 0;
}

std::uint64_t FileCutter::guess_start(std::uint64_t before) const {
  if (record_size_ != 0)
    return scan((before - std::min<std::uint64_t>(before, tuning::guess_bytes)) / record_size_ * record_size_, before)
        .last;
  std::string window(std::min<std::uint64_t>(before, tuning::guess_bytes), '\0');
  const std::uint64_t first = before - window.size();
  file_.peek_at(first, window);
  return scan(first == 0 ? 0 : first + (window.find('\n') + 1), before).last;
}

FileCutter::Span FileCutter::scan(std::uint64_t first, std::uint64_t before) const {
  Span span{first, first};
  std::string window;
  for (std::size_t reach = tuning::scan_bytes; span.last < before && !span.stuck;) {
    window.resize(std::min<std::uint64_t>(reach, before - span.last));
    const bool is_last = span.last + window.size() == before;
    file_.peek_at(span.last, window);
    const std::size_t whole = split(window);
    span.stuck = whole > window.size() || (whole == 0 && window.size() > longest_record_);
    if (span.stuck) break;
    span.last += whole;
    span.newlines += count_newlines(std::string_view(window).substr(0, whole));
    if (is_last) break;
    reach = whole != 0 ? tuning::scan_bytes : std::min(2 * reach, longest_record_ + 1);
  }
  return span;
}

}  // namespace octad::detail
