#include "opencl/primitives.hpp"

#include <algorithm>
#include <string_view>

#include "device/tuning.hpp"
#include "opencl/tuning.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {
namespace {

constexpr std::string_view primitives_source =
#include "primitives.cl.text"
    ;

/// With digits this narrow, a thread's counts stay in its registers. A 64-bit key then takes an odd number of passes,
/// so the sort ends in `to`.
constexpr std::uint32_t digit_bits = 5;
constexpr std::uint32_t radix = 1U << digit_bits;
static_assert(divide_up(64, digit_bits) % 2 == 1);

}  // namespace

Primitives::Primitives(OpenClDevice& device, DeviceQueue& queue)
    : queue_(queue),
      most_groups_(device.multiprocessors() * tuning::blocks_per_multiprocessor),
      program_(device.build_for_group(
          std::min(device.limits().group_threads, tuning::primitive_group_threads),
          "#define DIGIT_BITS " + std::to_string(digit_bits) + '\n' + std::string(primitives_source))) {}

std::size_t Primitives::scratch_bytes() const {
  return sizeof(std::uint32_t) * radix * program_.threads * most_groups_;
}

void Primitives::radix_sort(SortArrays from, SortArrays to, std::uint32_t count, std::byte* scratch) const {
  const std::uint32_t groups = groups_for(count);
  for (std::uint32_t shift = 0; shift < 64; shift += digit_bits) {
    launch("count_digits", groups, {from.digits, count, shift, scratch});
    launch("sum_totals", 1, {scratch, radix * program_.threads * groups});
    launch("scatter_digits", groups, {from.digits, from.entries, count, shift, scratch, to.digits, to.entries});
    std::swap(from, to);
  }
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernels write to it.
void Primitives::running_sum(std::uint32_t* numbers, std::uint32_t count, std::byte* scratch) const {
  const std::uint32_t groups = groups_for(count);
  launch("total_ranges", groups, {numbers, count, scratch});
  launch("sum_totals", 1, {scratch, program_.threads * groups});
  launch("sum_ranges", groups, {numbers, count, scratch});
}

// Each thread writes `radix` counts, so its range must be several times as long to be worth that.
std::uint32_t Primitives::groups_for(std::uint32_t count) const {
  return std::min(count / (4 * radix * program_.threads) + 1, most_groups_);
}

void Primitives::launch(const char* kernel, std::uint32_t groups,
                        std::initializer_list<KernelArgument> arguments) const {
  program_.module->run(queue_, kernel, groups, program_.threads, arguments);
}

}  // namespace octad::detail
