#include "jobs/linreg.hpp"

#include <bit>

namespace octad::apps {

void Moments::sum_in_vectors(Item cells, std::array<double, keys>& sums) const {
  using Two [[gnu::vector_size(2 * sizeof(double))]] = double;
  constexpr std::uintptr_t prefetch_bytes = 4096;
  const Two centre{origin[0], origin[1]};
  Two plain{};
  Two squares{};
  Two products{};
  for (std::size_t at = 0; at < cells.size(); at += 4) {
    __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(&cells[at]) + prefetch_bytes));
    const Two first = Two{cells[at], cells[at + 1]} - centre;
    const Two second = Two{cells[at + 2], cells[at + 3]} - centre;
    plain += first + second;
    squares += first * first + second * second;
    products += Two{first[0], second[0]} * Two{first[1], second[1]};
  }
  sums = {plain[0], plain[1], squares[0], products[0] + products[1], squares[1]};
}

}  // namespace octad::apps
