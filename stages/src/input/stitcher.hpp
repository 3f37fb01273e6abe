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
    std::size_t guessed_start = 0;  ///< If a record starts here, whole ones go on to `guessed_end`. 0 is no guess.
    std::size_t guessed_end = 0;
  };

  struct Stitched {
    Chunk chunk;
    Buffer overflow;  ///< Holds the chunk if it did not fit the block's headroom.
  };

  /// It takes the source's splitter.
  Stitcher(Source& source, std::size_t index, const JobConfig& config);

  /// The longest input record that a job with this memory bound accepts.
  static std::size_t longest_record(std::size_t memory);

  /// If the source has a parallel splitter, this splits a block from its first newline on, so that `stitch` has only
  /// to check that a record ends there. Any thread may call it at any time.
  void guess_ends(Block& block) const;
  /// The chunk is empty while a record goes on.
  Stitched stitch(const Block& block, Memory memory);
  [[nodiscard]] std::size_t carried() const { return carried_; }

 private:
  [[nodiscard]] std::size_t whole_records(std::string_view bytes, const Block& block) const;
  [[nodiscard]] std::size_t split(std::string_view bytes) const;
  [[noreturn]] void refuse(std::string_view before) const;
  [[nodiscard]] std::string_view carry() const { return {carry_.as<char>(), carried_}; }
  void append_to_carry(std::string_view bytes, Memory memory);

  std::string name_;
  std::size_t source_;
  Splitter splitter_;
  bool guesses_;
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
