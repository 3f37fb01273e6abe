#pragma once

#include <octad/runtime.hpp>
#include <vector>

namespace octad::detail {

/// The CPUs that this thread may use, with those of a core, a cache and a package side by side.
std::vector<unsigned> allowed_cpus();

/// Gives process `index` its share of the `cpus`, which it and the other `sharers` may all use.
RuntimeOptions with_share_of(const std::vector<unsigned>& cpus, unsigned index, unsigned sharers,
                             RuntimeOptions options);

}  // namespace octad::detail
