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

void Transfers::cancel_unstarted_sends() {
  for (auto& [to, queue] : queues_) unsent_ -= std::erase_if(queue, [](const Outgoing& one) { return !one.pending; });
}

std::size_t Transfers::progress_sends() {
  std::size_t freed = 0;
  for (auto& [to, queue] : queues_) {
    for (; !queue.empty() && queue.front().pending && queue.front().pending->done(); queue.pop_front()) {
      freed += queue.front().message->footprint();
      sent_bytes_ += queue.front().message->bytes().size();
      --unsent_;
    }
    for (std::size_t index = 0; index < std::min<std::size_t>(queue.size(), 2); ++index) {
      if (!queue[index].pending) queue[index].pending = network_.send(to, queue[index].message->bytes());
    }
  }
  return freed;
}

std::size_t Transfers::start_receive(std::optional<unsigned> from) {
  const std::optional<Network::Arrival> arrival = network_.probe(from);
  if (!arrival) return 0;
  std::list<Incoming> one;
  one.push_back({arrival->from, Message::for_receiving(memory_, arrival->bytes)});
  one.back().pending = network_.receive(arrival->from, one.back().message.bytes());
  receiving_.splice(receiving_.end(), one);
  return receiving_.back().message.footprint();
}

std::optional<Transfers::Incoming> Transfers::take_received() {
  if (receiving_.empty() || !receiving_.front().pending->done()) return std::nullopt;
  Incoming first = std::move(receiving_.front());
  receiving_.pop_front();
  return first;
}

}  // namespace octad::detail
