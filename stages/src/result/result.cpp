#include <algorithm>
#include <octad/error.hpp>
#include <octad/result.hpp>
#include <string>

#include "result/result_file.hpp"

namespace octad::detail {

void turn_to(const ResultPage& page) { page.file->turn_to(page); }

const ResultData& ResultData::none() {
  static const ResultData empty;
  return empty;
}

std::span<const ResultPage> ResultData::pages_of(std::size_t partition) const {
  if (partition >= stats.partitions) {
    throw Error("there is no partition " + std::to_string(partition) + " among " + std::to_string(stats.partitions));
  }
  return std::ranges::equal_range(pages(), partition, {}, &ResultPage::partition);
}

}  // namespace octad::detail
