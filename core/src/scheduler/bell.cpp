#include "scheduler/bell.hpp"

#include <array>
#include <bit>
#include <limits>

#include "scheduler/spin.hpp"
#include "support/futex.hpp"

namespace octad::detail {
namespace {

constinit std::array<Bell, std::numeric_limits<BellSet>::digits> all_bells;
constinit std::atomic<unsigned> bells_given_out = 0;

}  // namespace

Bell& Bell::of_this_thread() {
  thread_local Bell& own = all_bells[bells_given_out++ % all_bells.size()];
  return own;
}

BellSet Bell::bit() const { return BellSet{1} << (this - all_bells.data()); }

void Bell::ring_each(BellSet bells) {
  for (; bells != 0; bells &= bells - 1) {
    Bell& bell = all_bells[static_cast<std::size_t>(std::countr_zero(bells))];
    ++bell.rings_;
    if (bell.sleepers_.load() != 0) futex_wake(bell.rings_);
  }
}

bool Bell::spin(std::uint32_t seen) const {
  return spin_until([&] { return rings() != seen; });
}

void Bell::sleep(std::uint32_t seen) {
  ++sleepers_;
  while (rings() == seen) futex_wait(rings_, seen);
  --sleepers_;
}

}  // namespace octad::detail
