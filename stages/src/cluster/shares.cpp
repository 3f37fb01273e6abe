#include "cluster/shares.hpp"

#include <algorithm>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "cluster/file_cutter.hpp"
#include "cluster/tuning.hpp"
#include "input/byte_source.hpp"
#include "input/stitcher.hpp"

namespace octad::detail {
namespace {

using Sources = std::vector<std::optional<Source>>;

Source empty_source() {
  return {Reader("", [](std::span<char> /*buffer*/) { return std::size_t{0}; })};
}

/// What one rank found when it opened a source. The ranks compare these to check that they all see the same file.
struct Fingerprint {
  bool operator==(const Fingerprint&) const = default;

  std::uint64_t bytes = 0;  ///< The source's size, or 0 if it cannot be cut.
  std::size_t digest = 0;   ///< A hash of its last bytes.
};

/// This also limits the source to `most_bytes`, since a file may have grown since the first rank opened it.
Fingerprint fingerprint_of(Source& source, std::uint64_t most_bytes) {
  ByteSource& file = source_of(source.reader);
  const std::uint64_t bytes = std::min(file.shareable_bytes(), most_bytes);
  if (bytes == 0) return {};
  file.keep_only({}, bytes);
  std::string end(std::min<std::uint64_t>(bytes, tuning::guess_bytes), '\0');
  file.peek_at(bytes - end.size(), end);
  return {bytes, std::hash<std::string>{}(end)};
}

/// Opening a pipe may consume bytes, so each source is first opened by one rank only. The other ranks then open only
/// the sources that can be cut.
std::vector<Fingerprint> open_sources(Communicator& communicator, const SourceSpec& spec, Sources& sources) {
  const auto open = [&](std::size_t index) -> Source& {
    return sources[index].emplace(as_user([&] { return spec.open(index); }));
  };
  std::vector<Fingerprint> first(spec.sources);
  for (std::size_t index = communicator.rank(); index < spec.sources; index += communicator.ranks())
    first[index] = fingerprint_of(open(index), UINT64_MAX);
  const auto all = communicator.all_gather(first);
  for (std::size_t index = 0; index < spec.sources; ++index) {
    first[index] = all[index % communicator.ranks()][index];
    if (first[index].bytes == 0 || sources[index]) continue;
    if (Source& source = open(index); fingerprint_of(source, first[index].bytes) != first[index])
      throw Error(source.reader.name() + ": it is not the same on all ranks");
  }
  return first;
}

// Narrows `source` to this rank's whole records. Each round settles the start of at least one more rank, and nearly
// always the first round settles them all.
void cut(Communicator& communicator, std::optional<Source>& source, FileCutter cutter) {
  for (;;) {
    const auto spans = communicator.all_gather(std::vector{cutter.span()});
    std::uint64_t line = 1;
    bool settled = true;
    for (unsigned rank = 1; rank < communicator.ranks(); ++rank) {
      const FileCutter::Span& before = spans[rank - 1][0];
      settled &= rank + 1 == communicator.ranks() || spans[rank][0].first == before.last;
      if (rank <= communicator.rank()) line += before.newlines;
      if (rank == communicator.rank()) cutter.start_at(before.last);
    }
    if (!settled) continue;
    const FileCutter::Span own = cutter.span();
    if (own.first == own.last) return source.reset();
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the cutter reads it.
    return source_of(source->reader).keep_only({own.first, line}, own.last);
  }
}

void share_sources(Communicator& communicator, SourceSpec& spec, std::size_t memory) {
  if (spec.sources >
      std::clamp<std::size_t>(4UL * communicator.ranks(), tuning::min_cut_sources, tuning::max_cut_sources)) {
    spec.open = [open = std::move(spec.open), rank = communicator.rank(), ranks = communicator.ranks()](
                    std::size_t index) { return index % ranks == rank ? open(index) : empty_source(); };
    return;
  }
  const auto sources = std::make_shared<Sources>(spec.sources);
  const std::vector<Fingerprint> fingerprints = open_sources(communicator, spec, *sources);
  for (std::size_t index = 0; index < spec.sources; ++index) {
    std::optional<Source>& source = (*sources)[index];
    if (fingerprints[index].bytes != 0 && source)
      cut(communicator, source, FileCutter(communicator, *source, Stitcher::longest_record(memory)));
  }
  spec.open = [sources](std::size_t index) {
    std::optional<Source> source = std::exchange((*sources)[index], std::nullopt);
    return source ? *std::move(source) : empty_source();
  };
}

}  // namespace

std::uint64_t shared_size_of(const FeedSpec& feed) {
  if (const auto* const sources = std::get_if<SourceSpec>(&feed)) return sources->is_shared ? 1 + sources->sources : 0;
  const auto& memory = std::get<MemorySpec>(feed);
  std::uint64_t size = 1;
  for (const MemorySpec::Segment& segment : memory.segments) size += segment.count;
  return memory.is_shared ? size : 0;
}

void take_share(Communicator& communicator, FeedSpec& feed, std::size_t memory) {
  if (shared_size_of(feed) == 0) return;
  if (auto* const sources = std::get_if<SourceSpec>(&feed)) return share_sources(communicator, *sources, memory);
  std::get<MemorySpec>(feed).share = communicator.rank();
  std::get<MemorySpec>(feed).shares = communicator.ranks();
}

}  // namespace octad::detail
