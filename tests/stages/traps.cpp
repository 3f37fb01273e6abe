// Code that compiles and then goes wrong. TRAP chooses a piece, which must get a warning; without it, none may come.
#include <functional>
#include <octad/octad.hpp>
#include <vector>

int main() {
  octad::Runtime runtime;
  const auto emit_one = [](std::size_t, auto& emit) { emit(1, 2); };
#if TRAP == 1
  const auto second = octad::spawn(runtime, [] {}, {.after = {octad::spawn(runtime, [] {})}});
#elif TRAP == 2
  const auto all = octad::submit(runtime, octad::map_group<int, int>(emit_one, [](int, auto values) { return values; }),
                                 octad::indices(3));
#elif TRAP == 3
  return octad::parallel_reduce(
      runtime, 9, 0, [](std::size_t index) { return index; }, std::plus<>{});
#else
  const auto copy = [](int, auto values) { return std::vector(values.begin(), values.end()); };
  const auto first = octad::submit(runtime, octad::map_group<int, int>(emit_one, copy), octad::indices(3));
  const auto second = octad::spawn(runtime, [] {}, {.after = {first}});
  return octad::parallel_reduce(
             runtime, 9, 0.0F, [](std::size_t index) { return index; }, std::plus<>{}) > 0;
#endif
}
