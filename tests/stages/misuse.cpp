// Jobs that must not compile. The build picks one with MISUSE, and expects a single error that says what to do.
#include <octad/octad.hpp>
#include <string>

namespace {

struct Proper {
  using Key = int;
  using Value = int;
  static void map(std::size_t /*index*/, auto& /*emit*/) {}
};

struct OwningKey : Proper {
  using Key = std::string;
};

struct OwningValue : Proper {
  using Value = std::string;
};

struct MutableCombine : Proper {
  int combine(int a, int b) { return calls++, a + b; }
  int calls = 0;
};

struct WrongItem : Proper {
  static void map(std::string_view /*line*/, auto& /*emit*/) {}
};

}  // namespace

void misuse(octad::Runtime& runtime) { octad::run(runtime, MISUSE{}, octad::indices(1)); }
