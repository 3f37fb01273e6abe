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
      peers_(network.ranks() - 1) {}

void NetworkLoop::run() noexcept {
  Backoff backoff;
  for (bool has_failed = false; finals_sent_ != peers_ || finals_received_ != peers_ || !transfers_.idle();) {
    try {
      const bool sent = send();
      if (receive() || sent) {
        outbox_.wake_workers();
        backoff.reset();
      } else {
        outbox_.await_workers(may_be_bottleneck() ? backoff.pause() : tuning::relaxed_network_pause);
      }
    } catch (...) {
      // A second failure means that there is no memory even to receive messages and drop them.
      if (std::exchange(has_failed, true)) network_.abort();
      job_.scheduler().stop(job_, std::current_exception());
    }
  }
}

bool NetworkLoop::may_be_bottleneck() const {
  return transfers_.receiving() != 0 || !outbox_.may_put() || map_ends_sent_ != 0 || job_.stopped();
}

bool NetworkLoop::send() {
  std::vector<Outbox::Addressed> messages = outbox_.collect();
  if (job_.stopped()) {
    if (finals_sent_ == 0) transfers_.cancel_unstarted_sends();
    send_final(Message::Kind::failed);
  } else {
    for (auto& [to, message] : messages) {
      if (message->trailer().kind == Message::Kind::map_ended) ++map_ends_sent_;
      transfers_.send(to, std::move(message));
    }
    if (map_ends_sent_ == peers_ && map_ends_received_ == peers_) send_final(Message::Kind::done);
  }
  const std::size_t freed = transfers_.progress_sends();
  if (finals_sent_ == 0) outbox_.release_outgoing(freed);
  return freed != 0 || !messages.empty();
}

void NetworkLoop::send_final(Message::Kind kind) {
  if (finals_sent_ == peers_) return;
  const auto message = std::make_shared<const Message>(Memory{job_.budget().get()}, Message::Trailer{kind});
  for (; finals_sent_ != peers_; ++finals_sent_)
    transfers_.send((network_.rank() + 1 + finals_sent_) % network_.ranks(), message);
}

bool NetworkLoop::receive() {
  bool moved = false;
  while (job_.stopped() ? transfers_.receiving() == 0 : outbox_.may_receive()) {
    const std::size_t footprint = transfers_.start_receive();
    if (footprint == 0) break;
    outbox_.add_incoming(footprint);
    moved = true;
  }
  while (std::optional<Transfers::Incoming> incoming = transfers_.take_received()) {
    dispatch(std::move(*incoming));  // NOLINT(bugprone-unchecked-optional-access): the loop has checked.
    moved = true;
  }
  return moved;
}

void NetworkLoop::dispatch(Transfers::Incoming incoming) {
  const Message::Kind kind = incoming.message.trailer().kind;
  if (kind == Message::Kind::map_ended) ++map_ends_received_;
  if (kind == Message::Kind::failed && !job_.stopped()) {
    stopped_by_peer_ = true;
    job_.scheduler().cancel(job_);
  }
  if (kind == Message::Kind::done || kind == Message::Kind::failed) {
    ++finals_received_;
    outbox_.release_incoming(incoming.message.footprint());
  } else if (!job_.stopped()) {
    exchange_.deliver(std::move(incoming));
  }
}

}  // namespace octad::detail
