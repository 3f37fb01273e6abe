#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "cluster/message.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// The queue of messages from a job's workers to its network loop. It also bounds the memory that messages take in each
/// direction.
class Outbox {
 public:
  struct Addressed {
    unsigned to = 0;
    std::shared_ptr<const Message> message;
  };

  explicit Outbox(std::size_t limit) : limit_(limit) {}

  // The workers call these.

  void put(unsigned to, std::shared_ptr<const Message> message) {
    const std::lock_guard lock(mutex_);
    outgoing_bytes_ += message->footprint();
    outgoing_.push_back({to, std::move(message)});
    for_network_.notify_one();
  }
  [[nodiscard]] bool may_put() const { return outgoing_bytes_ <= limit_; }
  void release_incoming(std::size_t footprint) {
    if (incoming_bytes_.fetch_sub(footprint) > limit_) for_network_.notify_one();
  }
  /// Waits for the network loop to make progress. A wake-up may be missed, so neither side waits without a time limit.
  void await_network(Duration most) {
    std::unique_lock lock(mutex_);
    for_workers_.wait_for(lock, most);
  }

  // The network loop calls these.

  std::vector<Addressed> collect() {
    const std::lock_guard lock(mutex_);
    return std::exchange(outgoing_, {});
  }
  void release_outgoing(std::size_t footprint) { outgoing_bytes_ -= footprint; }
  [[nodiscard]] bool may_receive() const { return incoming_bytes_ <= limit_; }
  void add_incoming(std::size_t footprint) { incoming_bytes_ += footprint; }
  void wake_workers() { for_workers_.notify_all(); }
  void await_workers(Duration most) {
    std::unique_lock lock(mutex_);
    if (outgoing_.empty()) for_network_.wait_for(lock, most);
  }

 private:
  std::size_t limit_;
  std::mutex mutex_;
  std::condition_variable for_network_;
  std::condition_variable for_workers_;
  std::vector<Addressed> outgoing_;
  std::atomic<std::size_t> outgoing_bytes_ = 0;
  std::atomic<std::size_t> incoming_bytes_ = 0;
};

}  // namespace octad::detail
