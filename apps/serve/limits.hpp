#pragma once

#include <chrono>
#include <cstddef>

namespace octad::apps::serving {

inline constexpr std::size_t script_bytes = std::size_t{1} << 20;
/// More text would only choke a browser.
inline constexpr std::size_t text_bytes = std::size_t{1} << 20;
inline constexpr std::size_t report_bytes = std::size_t{16} << 20;
/// What a run may hold beside its matrices: the program, BLAS, and a device's driver and compiler.
inline constexpr std::size_t spare_memory = std::size_t{512} << 20;
/// Each takes all the cores, and may take all its memory.
inline constexpr std::size_t runs_at_once = 4;

inline constexpr std::chrono::milliseconds check_interval{50};
/// For a client to send its request, or to take what is written to it.
inline constexpr std::chrono::seconds client_timeout{30};

}  // namespace octad::apps::serving
