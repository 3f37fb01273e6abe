// Arrays that several jobs read on a device, and that should be sent there only once.
//
//     const auto kept = octad::keep_on_devices(runtime, points);
//     for (int round = 0; round < 20; ++round) centres = moved(octad::run(runtime, Nearest{centres}, points, on_gpu));
#pragma once

#include <cstddef>
#include <memory>
#include <octad/inputs.hpp>
#include <octad/runtime.hpp>
#include <span>

namespace octad {

namespace detail {
std::shared_ptr<const void> keep_bytes(Runtime& runtime, std::span<const std::byte> bytes);
}

/// For as long as the returned object or a copy of it lives, `array` must not change, and each device keeps the copy
/// that it is sent when a job first needs it as side data or as input.
template <detail::Contiguous Array>
[[nodiscard]] std::shared_ptr<const void> keep_on_devices(Runtime& runtime, const Array& array) {
  return detail::keep_bytes(runtime, std::as_bytes(std::span(array)));
}

template <detail::Contiguous Array>
  requires(!std::ranges::borrowed_range<Array>)
void keep_on_devices(Runtime& runtime, const Array&& array) = delete;

}  // namespace octad
