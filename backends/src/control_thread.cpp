#include "control_thread.hpp"

#include <sys/epoll.h>

#include <utility>
// Asio 1.74 needs <utility> first.
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include "descriptor.hpp"
#include "thread.hpp"

namespace octad::detail {

namespace asio = boost::asio;

struct ControlThread::Loop {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> busy{io.get_executor()};
  asio::steady_timer first_timer{io};  // Makes Asio open its descriptors now, where a failure can be reported.
};

// Asio makes a descriptor that it waits on non-blocking, which would break the other users of an inherited pipe or
// terminal. So it waits on an epoll instance that holds the descriptor.
class ControlThread::EpollWatch final : public Watch, public std::enable_shared_from_this<EpollWatch> {
 public:
  explicit EpollWatch(std::shared_ptr<Loop> loop) : loop_(std::move(loop)), epoll_(loop_->io) {
    Descriptor epoll(epoll_create1(EPOLL_CLOEXEC), "cannot wait for a pipe");
    epoll_.assign(epoll.get());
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

  void abandon() override {
    asio::post(loop_->io, [self = shared_from_this()] {
      self->abandoned_ = true;
      self->epoll_.cancel();
    });
  }

 private:
  std::shared_ptr<Loop> loop_;
  asio::posix::stream_descriptor epoll_;
  bool abandoned_ = false;
};

std::shared_ptr<ControlThread::Loop> ControlThread::loop() {
  const std::lock_guard lock(mutex_);
  if (loop_ || stopped_) return loop_;
  try {
    auto loop = std::make_shared<Loop>();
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
  asio::post(loop->io, [&io = loop->io] { io.stop(); });
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();  // A completion handler is destroying the runtime.
  } else {
    thread_.join();
  }
}

void ControlThread::post(Handler handler) {
  if (const auto running = loop()) asio::post(running->io, std::move(handler));
}

void ControlThread::after(Duration delay, Handler handler) {
  const auto running = loop();
  if (!running) return;
  auto timer = std::make_shared<asio::steady_timer>(running->io, delay);
  timer->async_wait([timer, handler = std::move(handler)](const auto& /*error*/) { handler(); });
}

std::shared_ptr<ControlThread::Watch> ControlThread::make_watch() { return std::make_shared<EpollWatch>(loop()); }

}  // namespace octad::detail
