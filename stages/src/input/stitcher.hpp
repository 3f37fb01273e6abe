#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/source.hpp>
#include <span>
#include <string>
#include <string_view>

#include "input/byte_source.hpp"
#include "job/job_config.hpp"
#include "memory/budget.hpp"

namespace octad::detail {

/// Turns a source's blocks, which end anywhere, into chunks of whole records. It takes the blocks in order, and puts
/// what was left of one in front of the next. That is a few bytes' work, so reading and mapping stay parallel.
class Stitcher {
 public:
  /// Beyond this, a record is taken for a mistake: a file without line ends would otherwise fill the memory.
  static constexpr std::size_t max_record = 256 * MiB;

  struct Block {
    std::span<char> bytes;
    std::size_t headroom = 0;  ///< The free bytes just before `bytes`.
    std::size_t newlines = 0;
    bool last = false;
  };

  struct Stitched {
    Chunk chunk;
    Buffer overflow;  ///< Holds the chunk if it did not fit the block's headroom.
  };

  Stitcher(const ByteSource& bytes, std::size_t source, Splitter splitter, const JobConfig& config);

  /// The longest input record that a job with this memory bound accepts.
  static std::size_t longest_record(std::size_t memory);

  /// The chunk is empty while a record goes on.
  Stitched stitch(const Block& block, Memory memory);

 private:
  [[nodiscard]] std::size_t whole_records(std::string_view bytes, bool last) const;
  [[nodiscard]] std::size_t split(std::string_view bytes) const;
  [[noreturn]] void refuse(std::string_view before) const;
  [[nodiscard]] std::string_view carry() const { return {carry_.as<char>(), carried_}; }
  void append_to_carry(std::string_view bytes, Memory memory);

  std::string name_;
  std::size_t source_;
  Splitter splitter_;
  bool strict_;
  std::size_t limit_;
  Buffer carry_;
  std::size_t carried_ = 0;
  std::size_t searched_ = 0;  // How long the carry was when the splitter last saw it.
  std::uint64_t offset_;      // The carry's offset in the source.
  std::uint64_t line_;        // The carry's line number.
  std::uint64_t newlines_;
};

}  // namespace octad::detail
