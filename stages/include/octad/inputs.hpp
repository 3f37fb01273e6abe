// What a job can read. An lvalue is borrowed until the job ends, and an rvalue is moved into the job.
//
//     octad::run(runtime, job, octad::indices(1000));
//     octad::run(runtime, job, octad::concat(octad::text_lines(text), octad::file_lines("more.txt")));
#pragma once

#include <concepts>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <memory>
#include <octad/detail/access.hpp>
#include <octad/detail/job_traits.hpp>
#include <octad/detail/out_of_memory.hpp>
#include <octad/result.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace octad {

namespace detail {

// These are compiled in the library, to keep vectors and variants out of the user's build.
std::vector<FeedSpec> feed_of(MemorySpec spec, const void* data, std::size_t count);
std::vector<FeedSpec> feed_of(const std::shared_ptr<const ResultData>& result, const RecordType& pair);
std::vector<FeedSpec> joined(const std::vector<FeedSpec>& first, const std::vector<FeedSpec>& second);

template <class Range>
concept Contiguous = std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range>;

template <Contiguous Range>
std::vector<FeedSpec> feed_of(Range&& range, std::size_t elements_per_item) {
  using T = std::ranges::range_value_t<Range>;
  MemorySpec spec{.element_size = sizeof(T),
                  .elements_per_item = elements_per_item,
                  .stageable = is_value<T> && alignof(T) <= max_record_alignment};
  if constexpr (std::ranges::borrowed_range<Range>) {
    return feed_of(std::move(spec), std::ranges::data(range), std::ranges::size(range));
  } else {
    const auto owned = std::make_shared<std::remove_cvref_t<Range>>(std::forward<Range>(range));
    spec.owner = owned;
    return feed_of(std::move(spec), std::ranges::data(*owned), std::ranges::size(*owned));
  }
}

template <Contiguous Range>
Input<ElementAccess<std::ranges::range_value_t<Range>>> to_input(Range&& range) {
  return {feed_of(std::forward<Range>(range), 1)};
}

template <std::ranges::random_access_range Range>
  requires(std::ranges::sized_range<Range> && !Contiguous<Range>)
Input<IteratorAccess<std::ranges::iterator_t<Range>>> to_input(Range&& range) {
  struct Held {
    explicit Held(Range&& given) : range(std::forward<Range>(given)) {}

    Range range;  // A reference, for an lvalue.
    std::ranges::iterator_t<Range> first = std::ranges::begin(range);
  };
  const auto held = std::make_shared<Held>(std::forward<Range>(range));
  return {feed_of({.owner = held}, &held->first, static_cast<std::size_t>(std::ranges::size(held->range)))};
}

template <class Key, class Value>
Input<ElementAccess<Pair<Key, Value>>> to_input(const Result<Key, Value>& result) {
  return {feed_of(shared_data_of(result), {.size = sizeof(Pair<Key, Value>), .stageable = is_value<Value>})};
}

template <class... Access>
Input<Access...> to_input(Input<Access...> input) {
  return input;
}

template <class T>
auto checked_input(T&& input) {
  if constexpr (requires { to_input(std::forward<T>(input)); }) {
    return as_library([&] { return to_input(std::forward<T>(input)); });
  } else {
    static_assert(
        never<T>,
        "octad: an input is a sized random-access range such as a std::vector, a Result, or what indices, blocks, "
        "text_lines, file_lines, chunks or concat returns");
    return Input<>{};
  }
}

template <class... A, class... B>
Input<A..., B...> operator+(const Input<A...>& a, const Input<B...>& b) {
  return {joined(a.feeds, b.feeds)};
}

Input<LineAccess> lines_in(std::string_view text, std::shared_ptr<const void> owner);

}  // namespace detail

/// The numbers from 0 up to `count`.
detail::Input<detail::IndexAccess> indices(std::size_t count);

/// The elements of `range`, as `std::span`s of up to `size`.
template <detail::Contiguous Range>
detail::Input<detail::BlockAccess<std::ranges::range_value_t<Range>>> blocks(Range&& range, std::size_t size) {
  return {detail::feed_of(std::forward<Range>(range), size)};
}

/// The lines of `text`, as `std::string_view`s without their "\n" or "\r\n".
inline detail::Input<detail::LineAccess> text_lines(std::string_view text) { return detail::lines_in(text, nullptr); }

template <std::same_as<std::string> Temporary>
detail::Input<detail::LineAccess> text_lines(Temporary&& text) {
  const auto owned = std::make_shared<const std::string>(std::forward<Temporary>(text));
  return detail::lines_in(*owned, owned);
}

/// The lines of a file or a pipe, which is opened when the job comes to it.
detail::Input<detail::LineAccess> file_lines(std::filesystem::path path);

/// The `Chunk`s of `sources` sources in turn. A worker calls `open` for each when the job comes to it.
detail::Input<detail::ChunkAccess> chunks(std::size_t sources, std::function<Source(std::size_t)> open);
detail::Input<detail::ChunkAccess> chunks(std::size_t sources, std::function<Source(std::size_t)> open,
                                          const SourceOptions& options);

/// The `Chunk`s of one source, which only one job can read.
detail::Input<detail::ChunkAccess> chunks(Source source);

/// The items of each input in turn. `map` is overloaded where their types differ.
template <class First, class... Rest>
auto concat(First&& first, Rest&&... rest) {
  return (detail::checked_input(std::forward<First>(first)) + ... + detail::checked_input(std::forward<Rest>(rest)));
}

}  // namespace octad
