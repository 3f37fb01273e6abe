#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <octad/handle.hpp>
#include <utility>

#include "api/submission.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {
namespace {

bool inherited(const Submission& submission) { return submission.call->scheduler().fork_guard().in_child(); }

void wait_for(Submission& submission) {
  submission.call->scheduler().wait(*submission.call);
  const std::lock_guard after_last_report(submission.reporting);
}

Submission& required(const std::shared_ptr<Submission>& submission) {
  if (!submission) throw Error("this handle is empty: it was moved from, or never given work");
  submission->call->scheduler().fork_guard().require_parent();
  return *submission;
}

void report_later(const std::shared_ptr<Submission>& submission, Duration interval,
                  std::function<void(double)> report) {
  submission->control->after(interval, [weak = std::weak_ptr(submission), interval, report = std::move(report)] {
    const std::shared_ptr<Submission> watched = weak.lock();
    if (!watched) return;
    const std::lock_guard lock(watched->reporting);
    if (watched->call->done()) return;
    report(watched->call->progress());
    try {
      report_later(watched, interval, report);
    } catch (const std::bad_alloc&) {
      return;  // The reports end; the work can do without them.
    }
  });
}

}  // namespace

HandleBase& HandleBase::operator=(HandleBase&& other) noexcept {
  HandleBase replaced(std::move(other));
  std::swap(submission_, replaced.submission_);
  return *this;
}

HandleBase::~HandleBase() {
  if (!submission_ || inherited(*submission_)) return;
  cancel();
  wait_for(*submission_);
}

bool HandleBase::done() const { return !submission_ || submission_->call->done() || inherited(*submission_); }

double HandleBase::progress() const {
  if (!submission_) return 0;
  const Call& call = *submission_->call;
  return call.done() && !call.error() ? 1 : call.progress();
}

void HandleBase::cancel() {
  if (!done()) submission_->call->scheduler().cancel(*submission_->call);
}

void HandleBase::on_progress(std::chrono::milliseconds interval, std::function<void(double)> report) {
  required(submission_);
  as_library([&] { report_later(submission_, interval, std::move(report)); });
}

HandleBase::operator Event() const {
  Event event;
  event.submission_ = submission_;
  return event;
}

void HandleBase::wait_for_value(bool has_value) {
  Submission& submission = required(submission_);
  as_library([&] {
    wait_for(submission);
    if (submission.call->error()) std::rethrow_exception(submission.call->error());
  });
  if (!has_value) throw Error("get() has already given up this handle's value");
}

void when_done(HandleBase& handle, std::function<void()> handler) {
  const Submission& submission = required(handle.submission_);
  submission.call->scheduler().when_done(*submission.call, submission.control->prepare(std::move(handler)));
}

}  // namespace octad::detail
