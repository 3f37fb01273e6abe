#include "input/memory_feed.hpp"

#include <algorithm>
#include <cstring>
#include <octad/detail/access.hpp>
#include <octad/result.hpp>
#include <string_view>
#include <utility>

#include "input/tuning.hpp"
#include "scheduler/tuning.hpp"

namespace octad::detail {

MemoryFeed::MemoryFeed(MemorySpec spec, const FeedPlace& place) : Feed(place), spec_(std::move(spec)) {
  std::size_t elements = 0;
  for (const MemorySpec::Segment& segment : spec_.segments) segment_ends_.push_back(elements += segment.count);
  items_ = divide_up(elements, spec_.elements_per_item);
  share_ = {share_start(items_, spec_.shares, spec_.share), share_start(items_, spec_.shares, spec_.share + 1)};
  claimed_ = share_.first;
  const std::size_t most = spec_.lines ? tuning::max_unit_text : tuning::max_unit_items;
  const Grain grain = Grain::for_input(share_.last - share_.first, config().width, 1, most);
  worker_grains_.assign(config().slots, grain);
  stream_grains_.assign(place.mappers - config().width, grain);
}

Feed::Step MemoryFeed::map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) {
  const unsigned first_stream = config().width;
  Grain& grain = mapper < first_stream ? worker_grains_[unit.slot()] : stream_grains_[mapper - first_stream];
  const std::size_t wanted = sink.items_wanted(index());
  const auto [first, last] = claim(claimed_, share_.last, wanted != 0 ? wanted : grain.items());
  if (first == last) return Step::exhausted;
  const Instant start = Clock::now();
  spec_.lines ? map_lines(first, last, sink, unit) : map_items(first, last, sink, unit);
  grain.observe(last - first, Clock::now() - start);
  report(static_cast<double>(finished_ += last - first) / static_cast<double>(share_.last - share_.first));
  return claimed_.load(std::memory_order_relaxed) == share_.last ? Step::mapped_last : Step::mapped;
}

void MemoryFeed::map_items(std::size_t first, std::size_t last, MapSink& sink, Unit& unit) {
  std::size_t element = first * spec_.elements_per_item;
  const std::size_t end = last == items_ ? segment_ends_.back() : last * spec_.elements_per_item;
  while (element < end) {
    const auto segment_end = std::ranges::upper_bound(segment_ends_, element);
    const MemorySpec::Segment& segment = spec_.segments[static_cast<std::size_t>(segment_end - segment_ends_.begin())];
    const std::byte* const data = segment.data + (segment.count - (*segment_end - element)) * spec_.element_size;
    if (segment.spilled != nullptr && data == segment.data) turn_to(*segment.spilled);
    const std::size_t count = std::min(end, *segment_end) - element;
    map_range({data, count, element, spec_.elements_per_item}, sink, unit);
    element += count;
  }
}

// A unit maps the lines that start among its bytes.
void MemoryFeed::map_lines(std::size_t first, std::size_t last, MapSink& sink, Unit& unit) {
  const std::byte* const data = spec_.segments.front().data;
  const std::string_view text(reinterpret_cast<const char*>(data), items_);
  if (first != 0) {
    const std::size_t newline = text.substr(0, last - 1).find('\n', first - 1);
    if (newline == std::string_view::npos) return;
    first = newline + 1;
  }
  const std::size_t end = std::min(text.find('\n', last - 1), items_ - 1) + 1;
  map_range({data + first, end - first, first}, sink, unit);
}

void MemoryFeed::map_range(InputRange range, MapSink& sink, Unit& unit) {
  unit.moves(range.count * spec_.element_size);
  DoubleBuffer* const store = sink.local_store();
  if (store == nullptr || !spec_.stageable) return sink.map(index(), range.first, range, unit);
  while (range.count != 0 && !job().stopped()) {
    const std::span<std::byte> half = store->flip();
    InputRange staged = range;
    staged.data = half.data();
    staged.count = elements_that_fit(range, half.size());
    {
      const Unit::Transfer timed(unit);
      std::memcpy(half.data(), range.data, staged.count * spec_.element_size);
    }
    sink.map(index(), staged.first, staged, unit);
    range.data += staged.count * spec_.element_size;
    range.first += staged.count;
    range.count -= staged.count;
  }
}

std::size_t MemoryFeed::elements_that_fit(const InputRange& range, std::size_t half_bytes) const {
  const std::size_t room = half_bytes / spec_.element_size;
  if (range.count <= room) return range.count;
  if (!spec_.lines) {
    require_fit("an item", std::min(spec_.elements_per_item, range.count) * spec_.element_size, half_bytes);
    return room - room % spec_.elements_per_item;
  }
  const std::string_view text = text_of(range);
  require_fit("a line", std::min(text.find('\n'), text.size() - 1) + 1, half_bytes);
  return whole_lines(text.substr(0, room));
}

}  // namespace octad::detail
