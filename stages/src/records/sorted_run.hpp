#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "records/chain.hpp"
#include "trace/timeline.hpp"

namespace octad::detail {

/// Records in key order, with access by position.
class SortedRun {
 public:
  SortedRun() = default;
  SortedRun(Chain records, std::size_t record_size, Milestone producer)
      : records_(std::move(records)), record_size_(record_size), producer_(producer) {
    std::size_t end = 0;
    for (const Page& page : records_.pages) page_ends_.push_back(end += page.records().count);
  }

  [[nodiscard]] std::size_t count() const { return records_.count; }
  [[nodiscard]] std::size_t bytes() const { return records_.bytes; }
  [[nodiscard]] Milestone producer() const { return producer_; }
  Chain release() && { return std::move(records_); }

  const std::byte* operator[](std::size_t index) const { return rest_of_page(index).data; }

  [[nodiscard]] Slices slices(std::size_t first, std::size_t last) const {
    Slices slices;
    for (; first < last; first += slices.back().records.count) {
      const Records rest = rest_of_page(first);
      slices.push_back({{rest.data, std::min(rest.count, last - first)}});
    }
    return slices;
  }

 private:
  [[nodiscard]] Records rest_of_page(std::size_t index) const {
    const auto end = std::ranges::upper_bound(page_ends_, index);
    const Records page = records_.pages[static_cast<std::size_t>(end - page_ends_.begin())].records();
    return {page.data + (page.count - (*end - index)) * record_size_, *end - index};
  }

  Chain records_;
  std::size_t record_size_ = 0;
  Milestone producer_{};
  std::vector<std::size_t> page_ends_;
};

/// The first position in [first, last) for which `before` is false, which it is for all later ones.
std::size_t first_not(std::size_t first, std::size_t last, auto before) {
  while (first < last) {
    const std::size_t middle = first + (last - first) / 2;
    before(middle) ? first = middle + 1 : last = middle;
  }
  return first;
}

}  // namespace octad::detail
