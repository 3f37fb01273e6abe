#include <mutex>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <octad/handle.hpp>
#include <utility>

#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

void wait_for(Call& call) {
  Scheduler::wait(call);
  Call::Observers* const observers = call.observers_if_any();
  if (observers == nullptr) return;
  if (const std::unique_lock at_once(observers->reporting, std::try_to_lock); at_once) return;
  const HandlerQueue::Pause pause;  // The last report may be waiting for its turn.
  const std::lock_guard after_last_report(observers->reporting);
}

Call& required(const std::shared_ptr<Call>& call) {
  if (!call) throw Error("this handle is empty: it was moved from, or never given work");
  call->fork_guard().require_parent();
  return *call;
}

// A report is left out while another one of the same call is waiting.
void report_later(const std::shared_ptr<Call>& call, Duration interval, const std::function<void(double)>& report) {
  std::recursive_mutex& reporting = call->observers().reporting;
  const auto report_now = [weak = std::weak_ptr(call), &reporting, interval, report] {
    const std::shared_ptr<Call> watched = weak.lock();
    if (!watched) return;
    if (const std::unique_lock lock(reporting, std::try_to_lock); lock && !watched->done()) report(watched->progress());
    try {
      report_later(watched, interval, report);
    } catch (const std::bad_alloc&) {
      return;  // The reports end; the work can do without them.
    }
  };
  call->with_scheduler([&](Scheduler& scheduler) { scheduler.handlers().after(interval, report_now); });
}

}  // namespace

HandleBase& HandleBase::operator=(HandleBase&& other) noexcept {
  HandleBase replaced(std::move(other));
  std::swap(call_, replaced.call_);
  return *this;
}

HandleBase::~HandleBase() {
  if (!call_ || call_->fork_guard().in_child()) return;
  cancel();
  wait_for(*call_);
}

bool HandleBase::done() const { return !call_ || call_->done() || call_->fork_guard().in_child(); }

double HandleBase::progress() const {
  if (!call_) return 0;
  return call_->done() && !call_->error() ? 1 : call_->progress();
}

void HandleBase::cancel() {
  if (!done()) call_->with_scheduler([this](Scheduler& scheduler) { scheduler.cancel(*call_); });
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is released.
void HandleBase::on_progress(std::chrono::milliseconds interval, std::function<void(double)> report) {
  required(call_);
  as_library([&] { report_later(call_, interval, report); });
}

HandleBase::operator Event() const& {
  Event event;
  event.call_ = call_;
  return event;
}

HandleBase::operator Event() const&& { return *this; }

void HandleBase::wait_for_value(bool has_value) {
  Call& call = required(call_);
  as_library([&] {
    wait_for(call);
    if (call.error()) std::rethrow_exception(call.error());
  });
  require_value(has_value);
}

void HandleBase::require_value(bool has_value) const {
  required(call_);
  if (!has_value) throw Error("get() has already given up this handle's value");
}

void when_done(HandleBase& handle, std::function<void()> handler) {
  Call& call = required(handle.call_);
  Scheduler::when_done(call, call.scheduler().handlers().prepare(std::move(handler)));
}

}  // namespace octad::detail
