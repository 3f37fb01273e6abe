#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <octad/source.hpp>
#include <span>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace octad::detail {

/// The file, pipe or function behind a `Reader`.
class ByteSource {
 public:
  enum class Kind {
    file,      ///< Its size is known, so any thread can read any part.
    plain,     ///< Read in order, and never waits for a writer: a small file, or one under /proc.
    polled,    ///< Read in order, when it is ready: a pipe, a socket or a terminal.
    function,  ///< The user's code.
  };

  struct Filled {
    std::size_t bytes = 0;
    bool ended = false;
  };

  struct Extent {
    std::uint64_t offset = 0;
    Filled filled;
  };

  /// Where a job begins to read, as a `Chunk` counts.
  struct Origin {
    std::uint64_t offset = 0;
    std::uint64_t line = 1;
  };

  explicit ByteSource(const std::filesystem::path& path);
  ByteSource(std::string name, int descriptor);
  ByteSource(std::string name, Reader::Function function);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  std::string_view peek(std::size_t bytes);
  std::size_t read(std::span<char> buffer);

  /// Whether a read would wait for a writer.
  [[nodiscard]] bool would_wait() const;
  /// Reads until `buffer` is full, the source ends, or a read would wait.
  Filled fill(std::span<char> buffer);

  // The next bytes of a `file` are claimed by one thread at a time, and any number of threads then read their claims.
  Extent claim(std::size_t bytes);
  void read_at(std::uint64_t offset, std::span<char> buffer) const;
  /// Moves the descriptor to the end, where whoever shares it should find it.
  void leave_consumed() const;
  /// The fraction of a `file` that has been claimed. It is 0 for the other kinds.
  [[nodiscard]] double fraction_read() const;

  // The following let the ranks of a cluster share a `file` that they can all open. Offsets count from the next byte.
  /// The bytes that are left, or 0 if the source cannot be shared.
  [[nodiscard]] std::uint64_t shareable_bytes() const {
    return kind_ == Kind::file && by_path_ ? size_ - position_ : 0;
  }
  void peek_at(std::uint64_t offset, std::span<char> buffer) const { read_at(position_ + offset, buffer); }
  void keep_only(Origin first, std::uint64_t last);
  [[nodiscard]] Origin origin() const { return origin_; }

 private:
  void inspect();
  std::size_t read_next(std::span<char> buffer);
  [[nodiscard]] bool poll(int milliseconds) const;

  std::string name_;
  Kind kind_ = Kind::function;
  Descriptor owned_;
  int descriptor_ = -1;
  bool by_path_ = false;
  Origin origin_;
  Reader::Function function_;
  std::uint64_t position_ = 0;
  std::uint64_t size_ = 0;  // The file's size when it was opened. What is added later is not read.
  std::string peeked_;
  std::size_t unread_ = 0;  // How many bytes at the end of `peeked_` have not been read.
  bool ended_ = false;
};

}  // namespace octad::detail
