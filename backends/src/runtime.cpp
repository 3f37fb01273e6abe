#include <octad/runtime.hpp>

#include "engine.hpp"

namespace octad {

Runtime::Runtime(const RuntimeOptions& options) : engine_(std::make_unique<detail::Engine>(options)) {}

Runtime::~Runtime() = default;

unsigned Runtime::workers() const { return engine_->scheduler()->workers(); }

RuntimeInfo Runtime::info() const { return engine_->info(); }

}  // namespace octad
