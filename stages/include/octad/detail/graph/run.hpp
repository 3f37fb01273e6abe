#pragma once

#include <memory>
#include <octad/detail/graph/shape.hpp>
#include <octad/detail/out_of_memory.hpp>
#include <octad/runtime.hpp>
#include <octad/stream_options.hpp>
#include <span>

namespace octad::detail::graph {

/// The compiled part of a `stream::Runner`, with its item types erased. Spans hold bytes, and sizes count items.
class Run {
 public:
  Run(Runtime& runtime, const Shape& shape, const stream::Options& options);
  Run(Run&& other) noexcept;
  Run& operator=(Run&& other) noexcept;
  ~Run();

  std::size_t push(std::span<const std::byte> input, std::span<std::byte> output);
  [[nodiscard]] std::size_t output_size(std::size_t input_size) const;
  void restart();
  [[nodiscard]] stream::Mapping mapping() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace octad::detail::graph
