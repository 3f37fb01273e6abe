#pragma once

#include <unistd.h>

#include <cerrno>
#include <octad/error.hpp>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace octad::detail {

[[noreturn]] inline void throw_errno(std::string_view subject) {
  const int code = errno;
  throw Error(std::string(subject) + ": " + std::generic_category().message(code));
}

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Takes the result of a system call, and throws if that failed. Making the `subject` must not throw.
  Descriptor(int descriptor, std::string_view subject) : descriptor_(descriptor) {
    if (descriptor < 0) throw_errno(subject);
  }
  Descriptor(Descriptor&& other) noexcept : descriptor_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Descriptor() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_ = -1;
};

}  // namespace octad::detail
