#include "scheduler/handler_queue.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "scheduler/tuning.hpp"
#include "support/thread.hpp"

namespace octad::detail {

class HandlerQueue::State : public std::enable_shared_from_this<State> {
 public:
  using Agenda = std::multimap<Instant, Handler>;

  Agenda::node_type make_entry(Handler handler) {
    Agenda scratch;
    Agenda::node_type entry = scratch.extract(scratch.emplace(Instant{}, std::move(handler)));
    const std::lock_guard lock(mutex_);
    if (threads_.empty() && !stopped_) start();
    return entry;
  }

  void post(Agenda::node_type& entry, Duration delay) {
    const std::lock_guard lock(mutex_);
    if (stopped_) return;
    entry.key() = Clock::now() + delay;
    agenda_.insert(std::move(entry));
    for_idle_.notify_one();
  }

  void give_up_turn() {
    const std::lock_guard lock(mutex_);
    try {
      if (idle_ == 0 && !(stopped_ && agenda_.empty())) start();
    } catch (const std::exception&) {
      // Without another thread, the other handlers wait for this one.
    }
    quiet_until_ = Clock::now() + tuning::handler_pause;
    pass_turn();
  }

  // The handler that has the turn may be blocked on a lock that this one holds, so this does not wait for ever.
  void take_turn_back() {
    std::unique_lock lock(mutex_);
    ++resuming_;
    for_resuming_.wait_for(lock, tuning::handler_patience, [this] { return turns_ == 0; });
    --resuming_;
    ++turns_;
    quiet_until_ = {};
  }

  void stop() {
    Agenda dropped;
    std::unique_lock lock(mutex_);
    stopped_ = true;
    while (!agenda_.empty() && agenda_.rbegin()->first > Clock::now()) dropped.insert(agenda_.extract(--agenda_.end()));
    for_idle_.notify_all();
    while (!threads_.empty()) {
      std::thread thread = std::move(threads_.back());
      threads_.pop_back();
      lock.unlock();
      thread.get_id() == std::this_thread::get_id() ? thread.detach() : thread.join();
      lock.lock();
    }
  }

 private:
  void start() {
    threads_.reserve(threads_.size() + 1);
    threads_.push_back(start_thread("octad-handlers", [self = shared_from_this()] { self->serve(); }));
    ++idle_;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (!stopped_ || !agenda_.empty()) {
      if (turns_ != 0 || resuming_ != 0 || agenda_.empty()) {
        for_idle_.wait(lock);
      } else if (const Instant due = std::max(agenda_.begin()->first, stopped_ ? Instant{} : quiet_until_);
                 due > Clock::now()) {
        for_idle_.wait_until(lock, due);
      } else {
        run_first(lock);
      }
    }
    --idle_;
    for_idle_.notify_all();
  }

  void run_first(std::unique_lock<std::mutex>& lock) {
    Agenda::node_type entry = agenda_.extract(agenda_.begin());
    ++turns_;
    --idle_;
    lock.unlock();
    running = this;
    entry.mapped()();
    entry = {};
    running = nullptr;
    lock.lock();
    ++idle_;
    pass_turn();
  }

  // A handler whose wait is over comes before a new one.
  void pass_turn() {
    --turns_;
    (resuming_ != 0 ? for_resuming_ : for_idle_).notify_one();
  }

  std::mutex mutex_;
  std::condition_variable for_idle_;
  std::condition_variable for_resuming_;
  Agenda agenda_;
  std::vector<std::thread> threads_;
  unsigned idle_ = 0;      // Threads that are in no handler.
  unsigned resuming_ = 0;  // Handlers that want the turn back.
  unsigned turns_ = 0;     // Handlers that are running.
  Instant quiet_until_{};  // No handler starts before this, since one has only just begun to wait.
  bool stopped_ = false;
};

void HandlerQueue::Pause::begin() noexcept {
  running = nullptr;
  paused_->give_up_turn();
}

void HandlerQueue::Pause::end() noexcept {
  paused_->take_turn_back();
  running = paused_;
}

HandlerQueue::HandlerQueue() : state_(std::make_shared<State>()) {}

HandlerQueue::Handler HandlerQueue::prepare(Handler handler) {
  auto entry = std::make_shared<State::Agenda::node_type>(state_->make_entry(std::move(handler)));
  return [state = state_, entry = std::move(entry)] { state->post(*entry, {}); };
}

void HandlerQueue::after(Duration delay, Handler handler) {
  State::Agenda::node_type entry = state_->make_entry(std::move(handler));
  state_->post(entry, delay);
}

void HandlerQueue::stop() {
  const Pause pause;
  state_->stop();
}

}  // namespace octad::detail
