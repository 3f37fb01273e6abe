#pragma once

#include <functional>

#include "support/setups.hpp"

namespace octad::test {

/// Does what `shrink` does, and also shrinks the batches and arenas, so that a few thousand records fill them many
/// times.
void shrink_for_devices(Runtime& runtime);

/// Calls `check` for each combination of several seeds, devices alone or with the CPU, grouping, and sorted or not. The
/// seed decides between ordinary and tiny buffers. On the simulator it also decides the order of threads and streams,
/// and the number of devices.
void for_each_device_setup(const std::function<void(Setup&)>& check, Backend device = Backend::cuda);

/// Calls `check` for each grouping, with a number of items that gives every thread of the device several, and with
/// batches large enough for that. Under hash grouping it does so again with an arena that those items fill.
void for_each_full_device(const std::function<void(Setup&, std::size_t items)>& check, Backend device = Backend::cuda);

}  // namespace octad::test
