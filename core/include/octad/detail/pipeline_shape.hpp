#pragma once

#include <cstddef>
#include <octad/detail/function_ref.hpp>

namespace octad::detail {

struct PipelineShape {
  std::size_t passes;
  std::size_t stages;
  std::size_t areas;           ///< The most passes in flight.
  bool starts_serial = false;  ///< Serial and parallel stages alternate.
};

struct PipelineStep {
  std::size_t area;
  std::size_t pass;
  std::size_t stage;
};

/// Runs one stage of one pass. A serial first stage returns false if there is no such pass, which ends the input.
using PipelineStage = FunctionRef<bool(const PipelineStep&)>;

}  // namespace octad::detail
