#include <octad/detail/scratch.hpp>

#include "runtime/engine.hpp"

namespace octad::detail {

Scratch::Scratch(Runtime& runtime, std::size_t bytes) {
  struct Held {
    Held(Engine& engine, const Worker& worker, std::size_t size)
        : budget(engine.allocators()), buffer({&budget, worker.node, worker.id}, size) {}

    Budget budget;
    Buffer buffer;
  };
  Engine& engine = engine_of(runtime);
  const auto held = std::make_shared<Held>(engine, engine.scheduler()->home_seat().worker, bytes);
  owner_ = held;
  bytes_ = {held->buffer.as<char>(), held->buffer.size()};
}

}  // namespace octad::detail
