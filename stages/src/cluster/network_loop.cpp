#include "cluster/network_loop.hpp"

#include <utility>

#include "cluster/backoff.hpp"
#include "cluster/tuning.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

NetworkLoop::NetworkLoop(Network& network, Job& job, Exchange& exchange)
    : network_(network),
      job_(job),
      exchange_(exchange),
      outbox_(exchange.outbox()),
      transfers_(network, {job.budget().get()}),
      others_(network.ranks() - 1) {}

void NetworkLoop::run() noexcept {
  Backoff backoff;
  for (bool has_failed = false; told_last_ != others_ || ended_ != others_ || !transfers_.idle();) {
    try {
      const bool sent = send();
      if (receive() || sent) {
        outbox_.wake_workers();
        backoff.renew();
      } else {
        outbox_.await_workers(is_awaited() ? backoff.pause() : tuning::easy_network_pause);
      }
    } catch (...) {
      if (std::exchange(has_failed, true)) network_.abort();  // It has no memory even to drop what arrives.
      job_.scheduler().stop(job_, std::current_exception());
    }
  }
}

bool NetworkLoop::is_awaited() const {
  return transfers_.arriving() != 0 || !outbox_.may_put() || told_of_map_ != 0 || job_.stopped();
}

bool NetworkLoop::send() {
  std::vector<Outbox::Addressed> letters = outbox_.collect();
  if (job_.stopped()) {
    if (told_last_ == 0) transfers_.withdraw();
    say_last(Message::Kind::failed);
  } else {
    for (auto& [to, message] : letters) {
      if (message->label().kind == Message::Kind::mapped) ++told_of_map_;
      transfers_.send(to, std::move(message));
    }
    if (told_of_map_ == others_ && mapped_ == others_) say_last(Message::Kind::done);
  }
  const std::size_t freed = transfers_.move_on();
  if (told_last_ == 0) outbox_.left(freed);
  return freed != 0 || !letters.empty();
}

void NetworkLoop::say_last(Message::Kind kind) {
  if (told_last_ == others_) return;
  const auto message = std::make_shared<const Message>(Memory{job_.budget().get()}, Message::Label{kind});
  for (; told_last_ != others_; ++told_last_)
    transfers_.send((network_.rank() + 1 + told_last_) % network_.ranks(), message);
}

bool NetworkLoop::receive() {
  bool moved = false;
  while (job_.stopped() ? transfers_.arriving() == 0 : outbox_.may_arrive()) {
    const std::size_t footprint = transfers_.listen();
    if (footprint == 0) break;
    outbox_.arrives(footprint);
    moved = true;
  }
  while (std::optional<Transfers::Incoming> incoming = transfers_.take()) {
    pass_on(std::move(*incoming));  // NOLINT(bugprone-unchecked-optional-access): the loop has checked.
    moved = true;
  }
  return moved;
}

void NetworkLoop::pass_on(Transfers::Incoming incoming) {
  const Message::Kind kind = incoming.message.label().kind;
  if (kind == Message::Kind::mapped) ++mapped_;
  if (kind == Message::Kind::failed && !job_.stopped()) {
    gave_way_ = true;
    job_.scheduler().cancel(job_);
  }
  if (kind == Message::Kind::done || kind == Message::Kind::failed) {
    ++ended_;
    outbox_.opened(incoming.message.footprint());
  } else if (!job_.stopped()) {
    exchange_.deliver(std::move(incoming));
  }
}

}  // namespace octad::detail
