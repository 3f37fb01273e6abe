#pragma once

#include <chrono>
#include <cstddef>

namespace octad::apps::serving {

inline constexpr std::size_t script_bytes = std::size_t{1} << 20;
/// A run may print this much. More text would only choke a browser.
inline constexpr std::size_t text_bytes = std::size_t{1} << 20;
inline constexpr std::size_t report_bytes = std::size_t{16} << 20;
/// A run may hold this much beside its matrices, for the program, BLAS, and a device's driver and compiler.
inline constexpr std::size_t spare_memory = std::size_t{512} << 20;
/// Few runs are allowed at once, since each uses all the cores and may take all the memory that it is allowed.
inline constexpr std::size_t runs_at_once = 4;

inline constexpr std::chrono::milliseconds check_interval{50};
/// A client has this long to send its request, or to read the end of the reply.
inline constexpr std::chrono::seconds client_timeout{30};

}  // namespace octad::apps::serving
