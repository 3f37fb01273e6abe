#include <chrono>
#include <octad/trace.hpp>
#include <ostream>
#include <string>

#include "trace/timeline.hpp"

namespace octad {
namespace {

using detail::Duration;
using detail::Timeline;
using std::to_string;

// The number is built from integers, so that no locale can change the decimal point.
std::string microseconds(Duration time) {
  const auto nanoseconds = std::chrono::nanoseconds(time).count();
  return to_string(nanoseconds / 1000) + "." + to_string(1000 + nanoseconds % 1000).substr(1);
}

std::string list(const std::vector<detail::UnitId>& ids) {
  std::string text = "[";
  for (const detail::UnitId id : ids) text.append(text.size() > 1 ? "," : "").append(to_string(id));
  return text + "]";
}

std::string event_head(std::string_view name, std::string_view phase, unsigned thread) {
  std::string head = R"({"name":")";
  return head.append(name).append(R"(","ph":")").append(phase).append(R"(","pid":1,"tid":)").append(to_string(thread));
}

std::string members(detail::HalfId half) {
  return R"("area":)" + to_string(half.area) + R"(,"half":)" + to_string(half.half);
}

std::string thread_name(const Timeline& timeline, unsigned thread) {
  std::string name = thread == timeline.workers ? "control" : "worker " + to_string(thread);
  if (thread > timeline.workers) name = "stream " + to_string(thread - timeline.workers - 1);
  return event_head("thread_name", "M", thread) + R"(,"args":{"name":")" + name + R"("}})";
}

std::string event(const Timeline& timeline, const detail::UnitEvent& unit) {
  std::string text = event_head(name_of(unit.kind), "X", unit.worker);
  text += R"(,"ts":)" + microseconds(unit.start - timeline.start) + R"(,"dur":)" + microseconds(unit.end - unit.start);
  text += R"(,"args":{"id":)" + to_string(unit.id) + R"(,"after":)" + list(unit.after);
  text += R"(,"ready":)" + microseconds(unit.ready - timeline.start);
  text += R"(,"level":)" + to_string(static_cast<int>(unit.level)) + R"(,"bytes":)" + to_string(unit.bytes);
  if (unit.partition) text += R"(,"partition":)" + to_string(*unit.partition);
  if (unit.half) text.append(",").append(members(*unit.half));
  return text + "}}";
}

// A read is a begin and an end event, so that every "X" event is a unit.
std::string event(const Timeline& timeline, const detail::ReadEvent& read) {
  return event_head("read", "B", read.thread) + R"(,"ts":)" + microseconds(read.start - timeline.start) +
         R"(,"args":{)" + members(read.half) + R"(,"bytes":)" + to_string(read.bytes) + "}},\n" +
         event_head("read", "E", read.thread) + R"(,"ts":)" + microseconds(read.end - timeline.start) + "}";
}

}  // namespace

void Trace::write(std::ostream& out) const {
  const Timeline none;
  const Timeline& timeline = timeline_ ? *timeline_ : none;
  out << R"({"traceEvents":[)" << '\n' << thread_name(timeline, timeline.workers);
  for (unsigned worker = 0; worker < timeline.workers; ++worker) out << ",\n" << thread_name(timeline, worker);
  for (unsigned stream = 1; stream <= timeline.streams; ++stream)
    out << ",\n" << thread_name(timeline, timeline.workers + stream);
  for (const auto& unit : timeline.units) out << ",\n" << event(timeline, unit);
  for (const auto& read : timeline.reads) out << ",\n" << event(timeline, read);
  out << "\n],\n"
      << R"("joins":[)";
  const char* separator = "\n";
  for (const auto& join : timeline.joins) {
    out << std::exchange(separator, ",\n") << R"({"id":)" << to_string(join.id) << R"(,"after":)" << list(join.after)
        << '}';
  }
  out << "\n],\n"
      << R"("otherData":{"workers":)" << to_string(timeline.workers) << R"(,"streams":)" << to_string(timeline.streams)
      << R"(,"microseconds":)" << microseconds(timeline.end - timeline.start) << R"(,"locks":[)";
  for (std::size_t lock = 0; lock < timeline.locks.size(); ++lock) {
    out << (lock == 0 ? "\n" : ",\n") << R"({"name":")" << detail::shared_lock_names[lock] << R"(","microseconds":)"
        << microseconds(timeline.locks[lock].held) << R"(,"acquisitions":)"
        << to_string(timeline.locks[lock].acquisitions) << '}';
  }
  out << "]}}\n";
}

}  // namespace octad
