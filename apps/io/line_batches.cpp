#include "io/line_batches.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

namespace octad::apps {

class LineBatches::Shared {
 public:
  void read_all(const std::function<Reader()>& open, std::size_t longest) {
    std::exception_ptr error;
    try {
      Reader reader = open();
      std::vector<char> buffer(read_bytes);
      while (const std::size_t count = reader.read(buffer)) {
        if (!add({buffer.data(), count}, longest)) return;
      }
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (!error) whole_ = bytes_.size();
    error_ = std::move(error);
    ended_ = true;
    changed_.notify_all();
  }

  bool take(std::string& lines) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return whole_ != 0 || ended_; });
    if (whole_ == 0 && error_) std::rethrow_exception(error_);
    lines.assign(bytes_, whole_);
    lines.swap(bytes_);
    lines.resize(std::exchange(whole_, 0));
    changed_.notify_all();
    return !lines.empty();
  }

  /// Returns whether the thread has done all its reading.
  bool end() {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    return std::exchange(ended_, true);
  }

 private:
  static constexpr std::size_t read_bytes = std::size_t{64} << 10;
  static constexpr std::size_t batch_bytes = std::size_t{2} << 20;

  bool add(std::string_view more, std::size_t longest) {
    std::unique_lock lock(mutex_);
    if (const std::size_t lines = whole_lines(more); lines != 0) whole_ = bytes_.size() + lines;
    bytes_ += more;
    if (bytes_.size() - whole_ > longest) whole_ = bytes_.size();
    changed_.notify_all();
    changed_.wait(lock, [this] { return whole_ < batch_bytes || ended_; });
    return !ended_;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string bytes_;
  std::size_t whole_ = 0;  // So many of the bytes are whole lines.
  std::exception_ptr error_;
  bool ended_ = false;
};

LineBatches::LineBatches(std::function<Reader()> open, std::size_t longest)
    : shared_(std::make_shared<Shared>()),
      thread_([shared = shared_, open = std::move(open), longest] { shared->read_all(open, longest); }) {}

// A command that fails must not wait for a stalled stream, and is about to exit.
LineBatches::~LineBatches() { shared_->end() ? thread_.join() : thread_.detach(); }

bool LineBatches::next(std::string& lines) { return shared_->take(lines); }

}  // namespace octad::apps
