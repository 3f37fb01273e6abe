#include "cluster/courier.hpp"

#include <utility>

#include "cluster/patience.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

Courier::Courier(Network& network, Job& job, Exchange& exchange)
    : network_(network),
      job_(job),
      exchange_(exchange),
      mailbox_(exchange.mailbox()),
      post_(network, {job.budget().get()}),
      others_(network.ranks() - 1) {}

void Courier::run() noexcept {
  Patience patience;
  for (bool has_failed = false; told_last_ != others_ || ended_ != others_ || !post_.idle();) {
    try {
      const bool sent = send();
      if (receive() || sent) {
        mailbox_.wake_workers();
        patience.renew();
      } else {
        mailbox_.await_workers(is_awaited() ? patience.pause() : tuning::easy_network_pause);
      }
    } catch (...) {
      if (std::exchange(has_failed, true)) network_.abort();  // It has no memory even to drop what arrives.
      job_.scheduler().stop(job_, std::current_exception());
    }
  }
}

bool Courier::is_awaited() const {
  return post_.arriving() != 0 || !mailbox_.may_put() || told_of_map_ != 0 || job_.stopped();
}

bool Courier::send() {
  std::vector<Mailbox::Addressed> letters = mailbox_.collect();
  if (job_.stopped()) {
    if (told_last_ == 0) post_.withdraw();
    say_last(Letter::Kind::failed);
  } else {
    for (auto& [to, letter] : letters) {
      if (letter->label().kind == Letter::Kind::mapped) ++told_of_map_;
      post_.send(to, std::move(letter));
    }
    if (told_of_map_ == others_ && mapped_ == others_) say_last(Letter::Kind::done);
  }
  const std::size_t freed = post_.move_on();
  if (told_last_ == 0) mailbox_.left(freed);
  return freed != 0 || !letters.empty();
}

void Courier::say_last(Letter::Kind kind) {
  if (told_last_ == others_) return;
  const auto letter = std::make_shared<const Letter>(Memory{job_.budget().get()}, Letter::Label{kind});
  for (; told_last_ != others_; ++told_last_) post_.send((network_.rank() + 1 + told_last_) % network_.ranks(), letter);
}

bool Courier::receive() {
  bool moved = false;
  while (job_.stopped() ? post_.arriving() == 0 : mailbox_.may_arrive()) {
    const std::size_t footprint = post_.listen();
    if (footprint == 0) break;
    mailbox_.arrives(footprint);
    moved = true;
  }
  while (std::optional<Post::Incoming> incoming = post_.take()) {
    pass_on(std::move(*incoming));  // NOLINT(bugprone-unchecked-optional-access): the loop has checked.
    moved = true;
  }
  return moved;
}

void Courier::pass_on(Post::Incoming incoming) {
  const Letter::Kind kind = incoming.letter.label().kind;
  if (kind == Letter::Kind::mapped) ++mapped_;
  if (kind == Letter::Kind::failed && !job_.stopped()) {
    gave_way_ = true;
    job_.scheduler().cancel(job_);
  }
  if (kind == Letter::Kind::done || kind == Letter::Kind::failed) {
    ++ended_;
    mailbox_.opened(incoming.letter.footprint());
  } else if (!job_.stopped()) {
    exchange_.deliver(std::move(incoming));
  }
}

}  // namespace octad::detail
