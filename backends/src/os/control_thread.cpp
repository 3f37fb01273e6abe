#include "os/control_thread.hpp"

#include <sys/epoll.h>

#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "os/descriptor.hpp"
#include "support/thread.hpp"

namespace octad::detail {

namespace asio = boost::asio;

// Posting allocates, but cancelling a wait does not. So what must not fail to be posted waits for a timer that never
// expires, and is posted by cancelling that.
constexpr auto end_of_time = asio::steady_timer::time_point::max();

struct ControlThread::Loop {
  Loop() {
    running.async_wait([this](const auto& /*error*/) { io.stop(); });
  }

  asio::io_context io{1};
  // This timer keeps the loop running. It also makes Asio open its descriptors now, where a failure can be reported.
  asio::steady_timer running{io, end_of_time};
};

// Asio makes a descriptor that it waits on non-blocking, which would break the other users of an inherited pipe or
// terminal. So it waits on an epoll instance that holds the descriptor.
class ControlThread::EpollWatch final : public Watch, public std::enable_shared_from_this<EpollWatch> {
 public:
  explicit EpollWatch(std::shared_ptr<Loop> loop) : loop_(std::move(loop)), epoll_(loop_->io) {
    Descriptor epoll(epoll_create1(EPOLL_CLOEXEC), "cannot wait for a pipe");
    boost::system::error_code error;
    epoll_.assign(epoll.get(), error);
    if (error) throw Error("cannot wait for a pipe: " + error.message());
    epoll.release();
  }

  void when_readable(int descriptor, Handler handler) override {
    if (abandoned_) return asio::post(loop_->io, std::move(handler));
    epoll_event event{.events = EPOLLIN, .data = {}};
    if (epoll_ctl(epoll_.native_handle(), EPOLL_CTL_ADD, descriptor, &event) != 0)
      throw_errno("cannot wait for a pipe");
    epoll_.async_wait(asio::posix::descriptor_base::wait_read,
                      [self = shared_from_this(), descriptor, handler = std::move(handler)](const auto& /*error*/) {
                        epoll_ctl(self->epoll_.native_handle(), EPOLL_CTL_DEL, descriptor, nullptr);
                        handler();
                      });
  }

  void prepare_to_abandon(ControlThread& control) {
    post_abandonment_ = control.prepare([weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self) return;
      self->abandoned_ = true;
      self->epoll_.cancel();
    });
  }

  void abandon() noexcept override { post_abandonment_(); }

 private:
  std::shared_ptr<Loop> loop_;
  asio::posix::stream_descriptor epoll_;
  Handler post_abandonment_;
  bool abandoned_ = false;
};

std::shared_ptr<ControlThread::Loop> ControlThread::loop() {
  const std::lock_guard lock(mutex_);
  if (loop_ || stopped_) return loop_;
  try {
    errno = 0;
    auto loop = std::make_shared<Loop>();
    // Asio does not check that epoll took its own descriptors, without which nothing could wake the thread.
    if (errno == ENOSPC || errno == ENOMEM) throw_errno("cannot start the control thread");
    thread_ = start_thread("octad-control", [loop] { loop->io.run(); });
    loop_ = std::move(loop);
  } catch (const boost::system::system_error& error) {
    throw Error(std::string("cannot start the control thread: ") + error.what());
  }
  return loop_;
}

void ControlThread::stop() {
  std::shared_ptr<Loop> loop;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    loop = std::move(loop_);
  }
  if (!loop) return;
  loop->running.cancel();
  thread_.join();
}

void ControlThread::post(Handler handler) {
  if (const auto running = loop()) asio::post(running->io, std::move(handler));
}

ControlThread::Handler ControlThread::prepare(Handler handler) {
  struct Prepared {
    explicit Prepared(std::shared_ptr<Loop> running) : loop(std::move(running)), timer(loop->io, end_of_time) {}

    std::shared_ptr<Loop> loop;
    asio::steady_timer timer;
  };
  auto running = loop();
  if (!running) return [] {};
  const auto prepared = std::make_shared<Prepared>(std::move(running));
  const auto posted = std::make_shared<bool>(false);  // Destroying the timer cancels it too.
  prepared->timer.async_wait([posted, handler = std::move(handler)](const auto& /*error*/) {
    if (*posted) handler();
  });
  return [prepared, posted] {
    if (*posted) return;
    *posted = true;
    prepared->timer.cancel();
  };
}

void ControlThread::after(Duration delay, Handler handler) {
  const auto running = loop();
  if (!running) return;
  auto timer = std::make_shared<asio::steady_timer>(running->io, delay);
  timer->async_wait([timer, handler = std::move(handler)](const auto& /*error*/) { handler(); });
}

std::shared_ptr<ControlThread::Watch> ControlThread::make_watch() {
  auto watch = std::make_shared<EpollWatch>(loop());
  watch->prepare_to_abandon(*this);
  return watch;
}

}  // namespace octad::detail
