#include <atomic>
#include <octad/error.hpp>
#include <octad/inputs.hpp>
#include <octad/kept.hpp>
#include <utility>

#include "runtime/engine.hpp"

namespace octad {

namespace detail {

std::vector<FeedSpec> feed_of(MemorySpec spec, const void* data, std::size_t count) {
  if (spec.elements_per_item == 0) throw Error("blocks must hold at least one element");
  spec.segments.push_back({static_cast<const std::byte*>(data), count});
  return {std::move(spec)};
}

std::vector<FeedSpec> feed_of(const std::shared_ptr<const ResultData>& result, const RecordType& pair) {
  MemorySpec spec{.element_size = pair.size, .stageable = pair.stageable, .owner = result};
  for (const ResultPage& page : (result ? *result : ResultData::none()).pages())
    spec.segments.push_back({page.data, page.count, page.file != nullptr ? &page : nullptr});
  return {std::move(spec)};
}

std::vector<FeedSpec> joined(const std::vector<FeedSpec>& first, const std::vector<FeedSpec>& second) {
  std::vector<FeedSpec> both = first;
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

Input<LineAccess> lines_in(std::string_view text, std::shared_ptr<const void> owner) {
  MemorySpec spec{.element_size = 1, .stageable = true, .lines = true, .owner = std::move(owner)};
  return {feed_of(std::move(spec), text.data(), text.size())};
}

std::shared_ptr<const void> keep_bytes(Runtime& runtime, std::span<const std::byte> bytes) {
  return as_library([&] { return engine_of(runtime).kept_arrays().keep(bytes); });
}

}  // namespace detail

detail::Input<detail::IndexAccess> indices(std::size_t count) { return {detail::feed_of({}, nullptr, count)}; }

detail::Input<detail::LineAccess> file_lines(std::filesystem::path path) {
  return {{detail::SourceSpec{1, [path = std::move(path)](std::size_t) { return Source{Reader(path)}; }}}};
}

detail::Input<detail::ChunkAccess> chunks(std::size_t sources, std::function<Source(std::size_t)> open) {
  return chunks(sources, std::move(open), {});
}

detail::Input<detail::ChunkAccess> chunks(std::size_t sources, std::function<Source(std::size_t)> open,
                                          const SourceOptions& options) {
  return {{detail::SourceSpec{sources, std::move(open), options.overlap}}};
}

detail::Input<detail::ChunkAccess> chunks(Source source) {
  return chunks(1, [only = std::make_shared<Source>(std::move(source)),
                    taken = std::make_shared<std::atomic<bool>>()](std::size_t) {
    if (taken->exchange(true)) throw Error("a source can be read by only one job");
    return std::move(*only);
  });
}

}  // namespace octad
