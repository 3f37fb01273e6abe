#pragma once

#include <cstddef>
#include <cstdint>

#include "input/map_sink.hpp"
#include "job/job_context.hpp"

namespace octad::detail {

/// One of a job's inputs, as the map stage sees it. The stage has a mapper for each worker and stream; a mapper is
/// one unit, which makes itself ready again until the feeds run out.
class Feed {
 public:
  enum class Step {
    mapped,
    mapped_last,
    exhausted,
    parked  ///< The feed will make the mapper ready again.
  };

  Feed(JobContext& context, std::size_t index, std::size_t feeds) : context_(context), index_(index), feeds_(feeds) {}
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  /// Maps one unit's worth.
  virtual Step map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) = 0;
  /// See `Call::interrupt`.
  virtual void interrupt() {}

 protected:
  [[nodiscard]] JobContext& context() const { return context_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  void report(double fraction) const {
    context_.progress.set_mapped((static_cast<double>(index_) + fraction) / static_cast<double>(feeds_));
  }

 private:
  JobContext& context_;
  std::size_t index_;
  std::size_t feeds_;
};

}  // namespace octad::detail
