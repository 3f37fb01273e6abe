// As Highway 1.0's shared library loads, it measures the clock of its own benchmarks, which octad never runs. That
// takes 3 to 5 ms, over a third of a short command, so the program answers in its place. The library leaves that to its
// users.
#include <cstdint>

namespace hwy::platform {

// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::weak, gnu::visibility("default")]] std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
