// Portable jobs, which are written once in the subset of C that C++, CUDA and OpenCL share. Such a job runs on the CPU
// as it is, and on devices through `with_cuda` or `with_opencl`.
//
//     OCTAD_PORTABLE_JOB(LineLengths,
//       typedef Bytes Item;
//       typedef ulong Key;
//       typedef uint Value;
//       OCTAD_MAP(Item line) { emit(size_of(line), 1); }
//       OCTAD_COMBINE(Value a, Value b) { return a + b; }
//     );
//
//     octad::Runtime runtime;
//     const auto counts = octad::run(runtime, LineLengths{}, octad::file_lines("log.txt"));
#pragma once

#include <cstdint>
#include <octad/detail/host_device.hpp>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

namespace octad::detail {

/// The types and functions that the text of a portable job may use, besides C itself.
struct PortableWords {
  using uchar = std::uint8_t;
  using ushort = std::uint16_t;
  using uint = std::uint32_t;
  using ulong = std::uint64_t;
  using Bytes = std::string_view;
  using Nothing = std::monostate;

  OCTAD_FN static Nothing nothing() { return {}; }
  OCTAD_FN static ulong size_of(Bytes bytes) { return bytes.size(); }
  OCTAD_FN static uchar byte_at(Bytes bytes, ulong index) { return static_cast<uchar>(bytes[index]); }
  OCTAD_FN static Bytes slice(Bytes bytes, ulong first, ulong last) { return {bytes.data() + first, last - first}; }
};

}  // namespace octad::detail

/// Defines an ordinary job struct that also carries its own source as `text`, from which OpenCL's kernels are built.
#define OCTAD_PORTABLE_JOB(Name, ...)                      \
  struct Name : ::octad::detail::PortableWords {           \
    using OctadPortablePart = Name;                        \
    static constexpr std::string_view text = #__VA_ARGS__; \
    __VA_ARGS__                                            \
  }

// The parts of a job's text that C++ and C spell differently.
#define OCTAD_MAP(...) OCTAD_FN void map(__VA_ARGS__, [[maybe_unused]] auto& emit) const
#define OCTAD_COMBINE(...) [[nodiscard]] OCTAD_FN Value combine(__VA_ARGS__) const
#define OCTAD_FUNCTION OCTAD_FN static
#define OCTAD_PARAMETERS(...) __VA_ARGS__
#define OCTAD_ARRAY(Type) std::span<const Type>
#define OCTAD_SIDE_DATA(...) \
  auto side_data() { return std::tie(__VA_ARGS__); }
#define OCTAD_PAIR(First, Second) std::pair<First, Second>
