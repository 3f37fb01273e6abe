// A job with `using Item` maps the items of a chunk rather than the chunk: its lines, or its fixed-size records.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <octad/detail/job_traits.hpp>
#include <octad/error.hpp>
#include <octad/lines.hpp>
#include <octad/source.hpp>
#include <string>

namespace octad::detail {

template <class Job>
concept HasItem = std::is_trivially_copyable_v<typename Job::Item>;
template <class Job>
concept HasLineItems = std::is_same_v<typename Job::Item, std::string_view>;

/// Returns the bytes of the chunk's items, after the job's `prepare` if it has one.
template <HasItem Job>
std::string_view prepared(const Job& job, const Chunk& chunk, [[maybe_unused]] std::string& storage) {
  std::string_view bytes = chunk.bytes;
  if constexpr (Has_prepare<Job>) bytes = job.prepare(chunk, storage);
  if (!HasLineItems<Job> && bytes.size() % sizeof(typename Job::Item) != 0) {
    throw Error("the input is not a whole number of " + std::to_string(sizeof(typename Job::Item)) + "-byte items");
  }
  return bytes;
}

template <HasItem Job>
[[gnu::always_inline]] inline void map_items_of(const Job& job, const Chunk& chunk, auto& emit) {
  std::string storage;
  const std::string_view bytes = prepared(job, chunk, storage);
  if constexpr (HasLineItems<Job>) {
    for_each_line_while(
        bytes, [&](std::string_view line) __attribute__((always_inline)) { job.map(line, emit); }, [] { return true; });
  } else {
    std::array<char, sizeof(typename Job::Item)> aligned;
    for (std::size_t at = 0; at < bytes.size(); at += aligned.size()) {
      std::memcpy(aligned.data(), bytes.data() + at, aligned.size());
      job.map(std::bit_cast<typename Job::Item>(aligned), emit);
    }
  }
}

}  // namespace octad::detail
