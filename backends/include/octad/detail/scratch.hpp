#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace octad {

class Runtime;

namespace detail {

/// Uninitialised bytes from the runtime's own allocator, which has mapped pages to spare once a job has freed some.
class Scratch {
 public:
  /// It may take more than it is asked for.
  Scratch(Runtime& runtime, std::size_t bytes);

  [[nodiscard]] std::span<char> bytes() const { return bytes_; }

 private:
  std::shared_ptr<void> owner_;
  std::span<char> bytes_;
};

}  // namespace detail
}  // namespace octad
