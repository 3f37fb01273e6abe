#include "cluster/transfers.hpp"

#include <algorithm>
#include <utility>

namespace octad::detail {

Transfers::~Transfers() {
  if (!idle()) network_.abort();
}

void Transfers::send(unsigned to, std::shared_ptr<const Message> message) {
  queues_[to].push_back({std::move(message)});
  ++unsent_;
}

void Transfers::withdraw() {
  for (auto& [to, queue] : queues_) unsent_ -= std::erase_if(queue, [](const Outgoing& one) { return !one.pending; });
}

std::size_t Transfers::move_on() {
  std::size_t freed = 0;
  for (auto& [to, queue] : queues_) {
    for (; !queue.empty() && queue.front().pending && queue.front().pending->done(); queue.pop_front()) {
      freed += queue.front().message->footprint();
      sent_bytes_ += queue.front().message->message().size();
      --unsent_;
    }
    for (std::size_t half = 0; half < std::min<std::size_t>(queue.size(), 2); ++half) {
      if (!queue[half].pending) queue[half].pending = network_.send(to, queue[half].message->message());
    }
  }
  return freed;
}

std::size_t Transfers::listen(std::optional<unsigned> from) {
  const std::optional<Network::Arrival> arrival = network_.probe(from);
  if (!arrival) return 0;
  std::list<Incoming> one;
  one.push_back({arrival->from, Message::blank(memory_, arrival->bytes)});
  one.back().pending = network_.receive(arrival->from, one.back().message.message());
  arriving_.splice(arriving_.end(), one);
  return arriving_.back().message.footprint();
}

std::optional<Transfers::Incoming> Transfers::take() {
  if (arriving_.empty() || !arriving_.front().pending->done()) return std::nullopt;
  Incoming first = std::move(arriving_.front());
  arriving_.pop_front();
  return first;
}

}  // namespace octad::detail
