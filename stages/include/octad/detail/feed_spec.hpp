// How an input describes itself to the map stage, and how the stage hands a part of it back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

namespace octad {

struct Source;

namespace detail {

class DeviceEvent;
struct ResultPage;

/// Items that are in memory, or that need none, as indices do.
struct MemorySpec {
  struct Segment {
    const std::byte* data = nullptr;
    std::size_t count = 0;
    const ResultPage* spilled = nullptr;  ///< Set if the segment is a page of a result on disk.
  };

  std::vector<Segment> segments{};
  std::size_t element_size = 0;
  std::size_t elements_per_item = 1;
  bool stageable = false;  ///< The elements can be copied as bytes.
  bool lines = false;      ///< The elements are the bytes of a text, whose lines are the items.
  std::shared_ptr<const void> owner{};
  bool is_shared = false;  ///< Whether the ranks of a cluster all have this input, and each maps a share of it.
  unsigned share = 0;      ///< Which of the `shares` this rank maps.
  unsigned shares = 1;
  /// Set if the elements are in a GPU's memory, where they are ready once this has been reached.
  std::shared_ptr<const DeviceEvent> on_device{};
};

/// Sources that are opened as the job comes to them.
struct SourceSpec {
  std::size_t sources = 0;
  std::function<Source(std::size_t)> open{};
  bool overlap = false;
  bool is_shared = false;
};

using FeedSpec = std::variant<MemorySpec, SourceSpec>;

/// The part of an input that one call of the map kernel works on.
struct InputRange {
  const std::byte* data = nullptr;
  std::size_t count = 0;    ///< The number of elements, or for a text or a chunk, of bytes.
  std::uint64_t first = 0;  ///< The first element's index, or the first byte's offset.
  std::size_t elements_per_item = 1;
  std::size_t source = 0;
  std::uint64_t line = 0;
};

/// A job's input. Each feed has an `Access` type, which turns its input ranges into items.
template <class... Access>
struct Input {
  std::vector<FeedSpec> feeds;
};

}  // namespace detail
}  // namespace octad
