#include <iostream>
#include <octad/opencl.hpp>

// NOLINTBEGIN(modernize-*): it is C.
// clang-format off

// Adds up the lengths of the lines that start with each byte.
OCTAD_PORTABLE_JOB(Initials,
  typedef Bytes Item;
  typedef char Key;
  typedef ulong Value;

  OCTAD_MAP(Item line) {
    if (size_of(line) > 0) emit((Key)byte_at(line, 0), size_of(line));
  }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);

// clang-format on
// NOLINTEND(modernize-*)

int main() {
  octad::Runtime runtime;
  const auto job = octad::with_opencl(Initials{});
  const octad::RunOptions options{.sorted = true, .backend = octad::Backend::opencl};
  for (const auto& [initial, bytes] : octad::run(runtime, job, octad::file_lines("/dev/stdin"), options)) {
    std::cout << initial << ' ' << bytes << '\n';
  }
}
