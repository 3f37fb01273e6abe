#include "cluster/post.hpp"

#include <algorithm>
#include <utility>

namespace octad::detail {

Post::~Post() {
  if (!idle()) network_.abort();
}

void Post::send(unsigned to, std::shared_ptr<const Letter> letter) {
  queues_[to].push_back({std::move(letter)});
  ++unsent_;
}

void Post::withdraw() {
  for (auto& [to, queue] : queues_) unsent_ -= std::erase_if(queue, [](const Outgoing& one) { return !one.pending; });
}

std::size_t Post::move_on() {
  std::size_t freed = 0;
  for (auto& [to, queue] : queues_) {
    for (; !queue.empty() && queue.front().pending && queue.front().pending->done(); queue.pop_front()) {
      freed += queue.front().letter->footprint();
      sent_bytes_ += queue.front().letter->message().size();
      --unsent_;
    }
    for (std::size_t half = 0; half < std::min<std::size_t>(queue.size(), 2); ++half) {
      if (!queue[half].pending) queue[half].pending = network_.send(to, queue[half].letter->message());
    }
  }
  return freed;
}

std::size_t Post::listen(std::optional<unsigned> from) {
  const std::optional<Network::Arrival> arrival = network_.probe(from);
  if (!arrival) return 0;
  std::list<Incoming> one;
  one.push_back({arrival->from, Letter::blank(memory_, arrival->bytes)});
  one.back().pending = network_.receive(arrival->from, one.back().letter.message());
  arriving_.splice(arriving_.end(), one);
  return arriving_.back().letter.footprint();
}

std::optional<Post::Incoming> Post::take() {
  if (arriving_.empty() || !arriving_.front().pending->done()) return std::nullopt;
  Incoming first = std::move(arriving_.front());
  arriving_.pop_front();
  return first;
}

}  // namespace octad::detail
