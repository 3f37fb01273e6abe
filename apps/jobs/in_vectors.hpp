#pragma once

#include <cstdint>
#include <octad/octad.hpp>

namespace octad::apps {

/// Wraps a portable job that emits at most one pair for each index. On the CPU, the job's own `map` runs as compiled
/// for the widest vector instructions that the machine has.
template <class Portable>
struct InVectors : Portable {
  using Emitted = Pair<typename Portable::Key, typename Portable::Value>;

  void map_on_cpu(std::uint64_t index, auto& emit) const {
    if (Emitted pair; map_in_vectors(index, pair)) emit(pair.key, pair.value);
  }

  bool map_in_vectors(std::uint64_t index, Emitted& pair) const;
};

}  // namespace octad::apps
