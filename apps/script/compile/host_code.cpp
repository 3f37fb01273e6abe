#include "script/compile/host_code.hpp"

#include <fmt/format.h>

#include <string_view>

#include "script/interpret/shared_library.hpp"

namespace octad::script {

namespace {

// Two of GCC's passes are turned off. Partial redundancy elimination would move code into branches, which then cannot
// be vectorised, and the kernels already have a version for strides of 1.
constexpr std::string_view gcc_passes =
    R"(#pragma GCC optimize("no-tree-pre,no-version-loops-for-strides,fp-contract=off")
#define FUNCTION static inline __attribute__((always_inline))
)";

}  // namespace

HostCode::HostCode() : preamble(gcc_passes) {
  for (const char* const name : {"ceil", "copysign", "fabs", "floor", "sqrt", "trunc"})
    preamble += fmt::format("#define {0} __builtin_{0}\n", name);

  const SharedLibrary vector_math{"libmvec.so.1"};
  const auto declare = [&](std::string_view name, bool wants_vectors) {
    const bool is_binary = name == "atan2" || name == "hypot" || name == "pow";
    const std::string symbol = fmt::format("_ZGVbN2{}_{}", is_binary ? "vv" : "v", name);
    const bool in_vectors = wants_vectors && vector_math.find<void()>(symbol.c_str()) != nullptr;
    has_vectors |= in_vectors;
    preamble += fmt::format("extern \"C\" __attribute__(({}const, nothrow)) double {}(double{});\n",
                            in_vectors ? "simd(\"notinbranch\"), " : "", name, is_binary ? ", double" : "");
  };
  for (const char* const name : {"acos", "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cos", "cosh", "erf",
                                 "exp", "expm1", "log", "log1p", "pow", "sin", "sinh", "tan", "tanh"})
    declare(name, true);
  // These stay scalar, since scripts count on log10(1000) being 3, and the vector forms promise only to be close.
  for (const char* const name : {"hypot", "log10", "log2"}) declare(name, false);
  // The C library's vector tan falls back to scalar code beyond 2^18, and is then three times as slow as this quotient.
  if (has_vectors) preamble += "#define tan(x) (sin(x) / cos(x))\n";
}

// None of these options changes a result. -ffast-math would, and for the whole process.
std::string HostCode::options_for(const Kernel& kernel) const {
  return fmt::format("{} -march=native -w -fno-builtin -ffp-contract=off -fno-math-errno -fno-trapping-math {}",
                     kernel.is_long ? "-O1" : "-O3 -fopenmp-simd", has_vectors ? "-lmvec -lm" : "-lm");
}

}  // namespace octad::script
