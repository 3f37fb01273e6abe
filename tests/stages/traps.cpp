// Code that compiles and then goes wrong. TRAP chooses a piece, which must get a warning; without it, none may come.
#include <functional>
#include <octad/octad.hpp>
#include <vector>

struct Narrowing {
  using Key = int;
  using Value = long;

  static void map(std::size_t /*index*/, auto& emit) { emit(1, 2); }
  static Value combine(Value a, Value b) { return a + b; }
  std::optional<short> narrow(const Value& value) { return ++calls, static_cast<short>(value); }
  static Value widen(short value) { return value; }

  int calls = 0;
};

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
#elif TRAP == 4
  return octad::run(runtime, Narrowing{}, octad::indices(3)).empty();
#else
  const auto copy = [](int, auto values) { return std::vector(values.begin(), values.end()); };
  const auto first = octad::submit(runtime, octad::map_group<int, int>(emit_one, copy), octad::indices(3));
  const auto second = octad::spawn(runtime, [] {}, {.after = {first}});
  return octad::parallel_reduce(
             runtime, 9, 0.0F, [](std::size_t index) { return index; }, std::plus<>{}) > 0;
#endif
}
