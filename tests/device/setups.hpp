#pragma once

#include <functional>

#include "support/setups.hpp"

namespace octad::test {

/// Shrinks the batches and pools too, so that a few thousand records fill them many times.
void shrink_for_devices(Runtime& runtime);

/// Calls `check` for several seeds × ordinary and tiny buffers × devices alone or with the CPU × the groupings × sorted
/// or not. On the simulator, the seed also settles the order of threads and streams, and the number of devices.
void for_each_device_setup(const std::function<void(Setup&)>& check, Backend device = Backend::cuda);

}  // namespace octad::test
