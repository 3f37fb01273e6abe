#include "algorithms/sampling.hpp"

namespace octad::detail {

void for_each_drawn(const Slices& slices, std::size_t record_size, std::size_t draws,
                    FunctionRef<void(const std::byte*)> visit) {
  const std::size_t count = count_in(slices);
  auto slice = slices.begin();
  for (std::size_t draw = 0, before = 0; draw < draws; ++draw) {
    const std::size_t position = draws <= count ? sample_position(count, draws, draw) : draw * count / draws;
    for (; position >= before + slice->records.count; ++slice) before += slice->records.count;
    visit(slice->records.data + (position - before) * record_size);
  }
}

}  // namespace octad::detail
