// These are libFuzzer's entry points. libFuzzer ignores arguments with two dashes, so --NAME chooses the target.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "fuzz/targets.hpp"

namespace octad::fuzz {
namespace {

struct Target {
  const char* name;
  void (*run)(std::string_view);
};

constexpr std::array targets{
    Target{"automaton", fuzz_automaton}, Target{"html", fuzz_html},       Target{"image", fuzz_image},
    Target{"input", fuzz_input},         Target{"layout", fuzz_layout},   Target{"log", fuzz_log},
    Target{"number", fuzz_number},       Target{"options", fuzz_options}, Target{"query", fuzz_query},
    Target{"rows", fuzz_rows},           Target{"script", fuzz_script},   Target{"sort_keys", fuzz_sort_keys},
    Target{"trace", fuzz_trace},         Target{"utf8", fuzz_utf8},       Target{"words", fuzz_words}};

const Target* chosen = nullptr;

}  // namespace

void broken(const char* promise) {
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

// NOLINTBEGIN(readability-identifier-naming,readability-non-const-parameter)
/// If no target is chosen, this lists the targets and exits.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const char* const argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
    for (const Target& target : targets) {
      if (argument == std::string("--") + target.name) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  for (const Target& target : targets) std::puts(target.name);
  std::exit(*count == 1 ? 0 : 2);  // NOLINT(concurrency-mt-unsafe)
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  chosen->run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming,readability-non-const-parameter)

}  // namespace octad::fuzz
