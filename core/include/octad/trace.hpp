// A job's timeline.
//
//     std::ofstream file("trace.json");
//     octad::run(runtime, job, input, {.trace = true}).trace().write(file);
#pragma once

#include <iosfwd>
#include <memory>
#include <utility>

namespace octad {

namespace detail {
struct Timeline;
}

/// The units of a job that ran with `RunOptions::trace`; otherwise empty.
class Trace {
 public:
  Trace() = default;
  explicit Trace(std::shared_ptr<const detail::Timeline> timeline) : timeline_(std::move(timeline)) {}

  /// Writes Chrome trace JSON, which Perfetto opens.
  void write(std::ostream& out) const;

 private:
  friend const detail::Timeline* timeline_of(const Trace& trace) { return trace.timeline_.get(); }

  std::shared_ptr<const detail::Timeline> timeline_;
};

}  // namespace octad
