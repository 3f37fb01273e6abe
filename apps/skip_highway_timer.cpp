// When Highway 1.0's shared library is loaded, it measures the clock for its own benchmarks, which octad never runs.
// That takes 3 to 5 ms, over a third of a short command, so the program overrides the function that measures. The
// override is not in the octad library, which leaves that choice to each program.
#include <cstdint>

namespace hwy::platform {

// NOLINTNEXTLINE(readability-identifier-naming)
[[gnu::weak, gnu::visibility("default")]] std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
