#include <octad/detail/out_of_memory.hpp>
#include <octad/runtime.hpp>
#include <tuple>

#include "runtime/engine.hpp"

namespace octad {

Runtime::Runtime(const RuntimeOptions& options)
    : engine_(detail::as_library([&] { return std::make_unique<detail::Engine>(options); })) {}

Runtime::~Runtime() {
  if (engine_->scheduler()->fork_guard().in_child()) std::ignore = engine_.release();
}

unsigned Runtime::workers() const { return engine_->scheduler()->workers(); }

std::size_t Runtime::default_memory() const {
  engine_->scheduler()->fork_guard().require_parent();
  return detail::as_library([this] { return engine_->default_memory(); });
}

RuntimeInfo Runtime::info() const {
  engine_->scheduler()->fork_guard().require_parent();
  return detail::as_library([this] { return engine_->info(); });
}

}  // namespace octad
