#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <octad/source.hpp>
#include <string>
#include <thread>

namespace octad::apps {

/// Reads a stream ahead on a thread of its own, and hands over its lines as they arrive: many at a time while the
/// stream is fast, and one by one while it is slow.
class LineBatches {
 public:
  /// A line of more than `longest` bytes is handed over in parts.
  LineBatches(std::function<Reader()> open, std::size_t longest);
  LineBatches(const LineBatches&) = delete;
  LineBatches& operator=(const LineBatches&) = delete;
  ~LineBatches();

  /// Waits for at least one line, and sets `lines` to all that have come. Returns false at the end.
  bool next(std::string& lines);

 private:
  class Shared;

  std::shared_ptr<Shared> shared_;
  std::thread thread_;
};

}  // namespace octad::apps
