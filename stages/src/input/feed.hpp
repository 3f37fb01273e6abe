#pragma once

#include <cstddef>
#include <cstdint>

#include "input/map_sink.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// A feed's job, and its place there.
struct FeedPlace {
  Job& job;
  const JobConfig& config;
  Progress& progress;
  std::size_t mappers;  ///< The first `config.width` are workers', and the rest are for device streams.
  std::size_t index;    ///< The feed's position among the job's `feeds`.
  std::size_t feeds;
};

/// One of a job's inputs, as the map stage sees it. All of the stage's mappers take input ranges from it.
class Feed {
 public:
  enum class Step {
    mapped,
    mapped_last,
    exhausted,  ///< Nothing was left to map.
    parked      ///< Nothing can be mapped yet. The feed will make the mapper ready again.
  };

  explicit Feed(const FeedPlace& place) : place_(place) {}
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  virtual ~Feed() = default;

  /// Gives `sink` one unit's worth of input.
  virtual Step map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) = 0;
  /// See `Call::interrupt`.
  virtual void interrupt() {}

 protected:
  [[nodiscard]] Job& job() const { return place_.job; }
  [[nodiscard]] const JobConfig& config() const { return place_.config; }
  [[nodiscard]] std::size_t index() const { return place_.index; }
  /// Notes that this fraction of the feed has been mapped.
  void report(double fraction) const {
    place_.progress.set_mapped((static_cast<double>(place_.index) + fraction) / static_cast<double>(place_.feeds));
  }

 private:
  FeedPlace place_;
};

}  // namespace octad::detail
