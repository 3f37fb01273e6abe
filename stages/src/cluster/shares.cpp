#include "cluster/shares.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "cluster/file_cutter.hpp"
#include "input/byte_stream.hpp"
#include "input/stitcher.hpp"

namespace octad::detail {
namespace {

using Sources = std::vector<std::optional<Source>>;

Source empty_source() {
  return {Reader("", [](std::span<char> /*buffer*/) { return std::size_t{0}; })};
}

/// Opening a pipe may take bytes from it, so one rank looks at each source first. The others open only those that can
/// be cut, and those have a size.
std::vector<std::uint64_t> open_sources(Team& team, const StreamSpec& spec, Sources& sources) {
  const auto open = [&](std::size_t index) {
    return stream_of(sources[index].emplace(as_user([&] { return spec.open(index); })).reader).shareable_bytes();
  };
  std::vector<std::uint64_t> sizes(spec.sources);
  for (std::size_t index = team.rank(); index < spec.sources; index += team.ranks()) sizes[index] = open(index);
  const auto found = team.pool(sizes);
  for (std::size_t index = 0; index < spec.sources; ++index) {
    sizes[index] = found[index % team.ranks()][index];
    if (sizes[index] == 0 || sources[index] || open(index) == sizes[index]) continue;
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): it has just been opened.
    throw Error(sources[index]->reader.name() + ": it is not the same on all ranks, or is still being written");
  }
  return sizes;
}

// Each round settles at least one more rank's start, and nearly always the first settles all.
void cut(Team& team, std::optional<Source>& source, FileCutter cutter) {
  for (;;) {
    const auto spans = team.pool(std::vector{cutter.span()});
    std::uint64_t line = 1;
    bool settled = true;
    for (unsigned rank = 1; rank < team.ranks(); ++rank) {
      const FileCutter::Span& before = spans[rank - 1][0];
      settled &= rank + 1 == team.ranks() || spans[rank][0].first == before.last;
      if (rank <= team.rank()) line += before.newlines;
      if (rank == team.rank()) cutter.start_at(before.last);
    }
    if (!settled) continue;
    const FileCutter::Span own = cutter.span();
    if (own.first == own.last) return source.reset();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the cutter reads it.
    return stream_of(source->reader).keep_only({own.first, line}, own.last);
  }
}

void share_sources(Team& team, StreamSpec& spec, std::size_t memory) {
  if (spec.sources > std::clamp<std::size_t>(4UL * team.ranks(), tuning::min_cut_sources, tuning::max_cut_sources)) {
    spec.open = [open = std::move(spec.open), rank = team.rank(), ranks = team.ranks()](std::size_t index) {
      return index % ranks == rank ? open(index) : empty_source();
    };
    return;
  }
  const auto sources = std::make_shared<Sources>(spec.sources);
  const std::vector<std::uint64_t> sizes = open_sources(team, spec, *sources);
  for (std::size_t index = 0; index < spec.sources; ++index) {
    std::optional<Source>& source = (*sources)[index];
    if (sizes[index] != 0 && source) cut(team, source, FileCutter(team, *source, Stitcher::longest_record(memory)));
  }
  spec.open = [sources](std::size_t index) {
    std::optional<Source> source = std::exchange((*sources)[index], std::nullopt);
    return source ? *std::move(source) : empty_source();
  };
}

}  // namespace

std::uint64_t shared_size_of(const FeedSpec& feed) {
  if (const auto* const stream = std::get_if<StreamSpec>(&feed)) return stream->is_shared ? 1 + stream->sources : 0;
  const auto& memory = std::get<MemorySpec>(feed);
  std::uint64_t size = 1;
  for (const MemorySpec::Segment& segment : memory.segments) size += segment.count;
  return memory.is_shared ? size : 0;
}

void take_share(Team& team, FeedSpec& feed, std::size_t memory) {
  if (shared_size_of(feed) == 0) return;
  if (auto* const stream = std::get_if<StreamSpec>(&feed)) return share_sources(team, *stream, memory);
  std::get<MemorySpec>(feed).share = team.rank();
  std::get<MemorySpec>(feed).shares = team.ranks();
}

}  // namespace octad::detail
