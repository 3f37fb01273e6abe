// Host code that the CUDA and OpenCL programs of a job share.
#pragma once

#include <octad/detail/device/items.hpp>
#include <octad/detail/device/node.hpp>
#include <octad/detail/device/program.hpp>
#include <tuple>

namespace octad::detail {

template <class Job>
void for_each_side_span(Job& job, [[maybe_unused]] auto visit) {
  if constexpr (Has_side_data<Job>) std::apply([&](auto&... spans) { (visit(spans), ...); }, job.side_data());
}

template <class Job>
std::vector<std::span<const std::byte>> side_data_of(Job job) {
  std::vector<std::span<const std::byte>> all;
  for_each_side_span(job, [&]<class Span>(Span& span) {
    static_assert(
        std::is_same_v<Span, std::span<const typename Span::value_type>> && is_plain_item<typename Span::value_type>,
        "octad: `side_data()` must tie members of type std::span<const T>, for a trivially copyable T");
    all.push_back(std::as_bytes(span));
  });
  return all;
}

/// Calls `visit` with the `Access` of the feed that has this index.
template <class... Access>
void with_feed(std::size_t feed, auto visit) {
  std::size_t index = 0;
  ((index++ == feed ? void(visit(Access{})) : void()), ...);
}

}  // namespace octad::detail
