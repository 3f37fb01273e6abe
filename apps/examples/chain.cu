#include <iostream>
#include <numeric>
#include <octad/cuda.cuh>

// Counts the numbers whose squares leave each remainder.
struct Roots {
  using Key = std::uint32_t;
  using Value = std::uint32_t;

  OCTAD_FN static void map(std::uint32_t number, auto& emit) { emit(number * number % 5040, 1); }
  static constexpr auto combine = octad::native::sum;
};

// Counts the remainders that have each number of roots.
struct Census {
  using Key = std::uint32_t;
  using Value = std::uint32_t;

  OCTAD_FN static void map(const octad::Pair<Key, Value>& roots, auto& emit) { emit(roots.value, 1); }
  static constexpr auto combine = octad::native::sum;
};

int main() {
  std::vector<std::uint32_t> numbers(5040);
  std::iota(numbers.begin(), numbers.end(), 0);

  octad::Runtime runtime;
  const auto kept = octad::keep_on_devices(runtime, numbers);  // Later jobs would find them on the GPU.
  const auto roots = octad::run_on_device(runtime, octad::with_cuda(Roots{}), numbers);
  for (const auto& [count, squares] : octad::run(runtime, octad::with_cuda(Census{}), roots, {.sorted = true})) {
    std::cout << squares << " squares have " << count << " roots\n";
  }
}
