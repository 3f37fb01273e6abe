#include "io/filters/frames.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace octad::apps {
namespace {

class FrameSource {
 public:
  FrameSource(Reader from, FrameFormat format, FrameWorkers workers, std::size_t memory)
      : from_(std::move(from)),
        format_(std::move(format)),
        workers_(std::move(workers)),
        most_batch_bytes_(std::min(workers_.count * longest_frame, memory / (2 + most_growth))),
        batch_bytes_(std::min(workers_.count * 4 * least_task_bytes, most_batch_bytes_)) {}

  std::size_t read(std::span<char> buffer) {
    while (unread_.empty() && !in_series_) {
      next_ == unpacked_ ? unpack_batch() : void(unread_ = tasks_[next_++].text);
    }
    if (in_series_) return in_series_->read(buffer);
    const std::size_t bytes = unread_.copy(buffer.data(), buffer.size());
    unread_.remove_prefix(bytes);
    return bytes;
  }

 private:
  static constexpr std::size_t least_task_bytes = std::size_t{32} << 10;
  static constexpr std::size_t longest_frame = std::size_t{8} << 20;
  /// The text of a batch may be this many times the largest batch. Half goes to the tasks by size, and half equally.
  static constexpr std::size_t most_growth = 16;

  struct Task {
    std::span<char> frames;
    std::string text;
    bool succeeded = false;
  };

  void unpack_batch() {
    std::size_t count = cut_batch();
    // The batch grows for long frames, but not beyond what would show that the first is too long.
    while (count < workers_.count && batch_.size() == batch_bytes_ && batch_bytes_ < most_batch_bytes_ &&
           (count != 0 || batch_bytes_ < longest_frame)) {
      batch_bytes_ = std::min(2 * batch_bytes_, most_batch_bytes_);
      count = cut_batch();
    }
    if (count == 1) count = 0;  // Read in series, its text can be mapped while more is unpacked.
    workers_.for_each(count, [&](std::size_t task) { unpack(tasks_[task], count); });
    std::size_t used = 0;
    for (next_ = unpacked_ = 0; unpacked_ != count && tasks_[unpacked_].succeeded; ++unpacked_)
      used += tasks_[unpacked_].frames.size();
    for (std::span<char> rest(batch_.data(), used); !rest.empty();) {
      const std::size_t bytes = from_.read(rest);
      if (bytes == 0) throw Error(from_.name() + ": the file was cut short while it was being read");
      rest = rest.subspan(bytes);
    }
    if (unpacked_ != 0) return;
    tasks_ = {};
    std::string().swap(batch_);
    in_series_ = filtered(std::move(from_), format_.make_filter());
  }

  std::size_t cut_batch() {
    batch_ = from_.peek(batch_bytes_);
    std::size_t count = 0;
    for (std::size_t first = 0, last = 0;; first = last, ++count) {
      for (std::size_t frame = 1; frame != 0 && last - first < least_task_bytes; last += frame)
        frame = format_.frame_size(std::string_view(batch_).substr(last));
      if (last == first) return count;
      if (count == tasks_.size()) tasks_.emplace_back();
      tasks_[count].frames = std::span(batch_).subspan(first, last - first);
    }
  }

  void unpack(Task& task, std::size_t count) const {
    const std::size_t most = most_growth * (task.frames.size() + most_batch_bytes_ / count) / 2;
    const std::unique_ptr<Filter> filter = format_.make_filter();
    std::span<char> in = task.frames;
    std::size_t size = 0;
    task.succeeded = false;
    if (task.text.capacity() > most) std::string().swap(task.text);
    try {
      for (bool goes_on = true; goes_on;) {
        if (size == most) return;
        if (size == task.text.size()) task.text.resize(std::min(std::max(size + size / 2, 2 * in.size()) + 1, most));
        std::span<char> room = std::span(task.text).first(std::min(task.text.size(), most)).subspan(size);
        const std::size_t before = in.size();
        filter->convert(in, room);
        const auto now = static_cast<std::size_t>(room.data() - task.text.data());
        goes_on = std::exchange(size, now) != now || in.size() != before;
      }
      filter->check_end(in.size());
    } catch (const std::runtime_error&) {
      return;  // The error comes again, in its turn, when these frames are read in series.
    }
    task.text.resize(size);
    task.succeeded = true;
  }

  Reader from_;
  FrameFormat format_;
  FrameWorkers workers_;
  std::size_t most_batch_bytes_;
  std::size_t batch_bytes_;

  std::string batch_;
  std::vector<Task> tasks_;
  std::size_t unpacked_ = 0;  // The tasks that have text to be read, and the first of those that has not been begun.
  std::size_t next_ = 0;
  std::string_view unread_;
  std::optional<Reader> in_series_;
};

}  // namespace

Reader unpacked_by_frames(Reader from, FrameFormat format, FrameWorkers workers, std::size_t memory) {
  std::string name = from.name();
  auto source = std::make_shared<FrameSource>(std::move(from), std::move(format), std::move(workers), memory);
  return {std::move(name), [source](std::span<char> buffer) { return source->read(buffer); }};
}

}  // namespace octad::apps
