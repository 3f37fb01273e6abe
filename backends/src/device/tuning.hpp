// Tuning constants for every kind of device. They are judgements: none has been tuned on a GPU.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// Unless the kernel's occupancy is known, a full grid has this many blocks for each multiprocessor: enough threads to
/// hide the latency of a table's probes.
inline constexpr unsigned blocks_per_multiprocessor = 4;
/// Device buffers that jobs have returned are kept for later jobs. Above this total, they are all freed as soon as a
/// request fits none of them.
inline constexpr std::size_t kept_device_bytes = 1024 * MiB;

}  // namespace octad::detail::tuning
