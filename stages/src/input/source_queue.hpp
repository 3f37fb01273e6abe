#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <octad/source.hpp>

#include "input/byte_source.hpp"
#include "input/stitcher.hpp"
#include "job/job_config.hpp"
#include "trace/timeline.hpp"

namespace octad::detail {

struct StitchQueue;

struct OpenSource {
  [[nodiscard]] ByteSource& bytes() { return source_of(reader); }

  Reader reader;
  Stitcher stitcher;
  std::size_t index = 0;
  std::size_t reader_bytes = 0;  ///< The memory that its reader holds.
  std::shared_ptr<StitchQueue> unstitched;
  Milestone last_read{};  ///< Of a source that is read in order.

  // The feed's lock guards these.
  std::size_t counted_bytes = 0;  ///< What the queue takes it to hold.
  bool ended = false;
};

/// Decides which of a feed's sources to read next, and when to open another. The feed's lock guards it.
///
/// Sources that overlap are opened while a worker would otherwise have nothing to read. The *first* source that has not
/// ended never waits for a later one, and an error is that of the earliest source, as it is when they do not overlap.
class SourceQueue {
 public:
  SourceQueue(const SourceSpec& spec, const JobConfig& config);

  [[nodiscard]] bool can_open() const;
  /// Returns the index of the source to open. It is then passed to `add`, or to `fail`.
  std::size_t begin_to_open();
  void add(std::shared_ptr<OpenSource> source);

  /// The source to read next, or null. The reference lasts until the queue changes.
  [[nodiscard]] const std::shared_ptr<OpenSource>& next() const;
  /// A source that must be read in order is taken out while a read lasts.
  void take_out(const OpenSource& source);
  void put_back(std::shared_ptr<OpenSource> source);
  /// Notes the bytes of a long record that `source` has gathered so far.
  void count_carry(OpenSource& source, std::size_t bytes);
  /// Says that the last read of `source` has begun, or if it is read in order, ended.
  void end(OpenSource& source);
  /// Gives up this source and the later ones. `opened` is null if it could not be opened.
  void fail(std::size_t index, OpenSource* opened, std::exception_ptr error);

  [[nodiscard]] bool is_given_up(const OpenSource& source) const { return source.index >= wanted_; }
  [[nodiscard]] bool all_ended() const { return first_ >= wanted_; }
  [[nodiscard]] const std::exception_ptr& error() const { return error_; }
  /// The fraction of the sources that has been read, when that of `source` is known best.
  [[nodiscard]] double fraction_read(OpenSource& source) const;

 private:
  void note_end(std::size_t index);
  [[nodiscard]] bool is_crowded() const { return held_bytes_ > most_held_bytes_; }

  std::size_t sources_;
  std::size_t wanted_;  // The sources before the earliest that has failed.
  std::size_t most_open_;
  std::size_t most_held_bytes_;

  std::size_t first_ = 0;
  std::deque<bool> has_ended_;  // For each source from the first on that has been opened, or is being opened.
  std::size_t open_ = 0;        // Those of them that have not ended.
  std::size_t held_bytes_ = 0;
  std::deque<std::shared_ptr<OpenSource>> readable_;
  std::exception_ptr error_;
};

}  // namespace octad::detail
