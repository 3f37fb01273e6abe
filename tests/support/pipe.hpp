#pragma once

#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace octad::test {

class Pipe {
 public:
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) throw std::runtime_error("cannot make a pipe");
    reading_ = detail::Descriptor(ends[0], "pipe");
    writing_ = detail::Descriptor(ends[1], "pipe");
  }

  [[nodiscard]] int descriptor() const { return reading_.get(); }
  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(descriptor()); }

  void write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t written = ::write(writing_.get(), bytes.data(), bytes.size());
      if (written < 0) throw std::runtime_error("cannot write to a pipe");
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
  }

  void close() { writing_ = {}; }

 private:
  detail::Descriptor reading_;
  detail::Descriptor writing_;
};

}  // namespace octad::test
