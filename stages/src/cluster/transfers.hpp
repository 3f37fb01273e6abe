#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>

#include "cluster/message.hpp"
#include "mpi/network.hpp"

namespace octad::detail {

/// The messages that are on their way to or from this rank. Those for one rank go in order and two at a time, so that
/// the next is on offer while one is moving. If a call throws, no message is lost.
class Transfers {
 public:
  struct Incoming {
    unsigned from = 0;
    Message message;
    Network::Pending pending{};
  };

  Transfers(Network& network, Memory memory) : network_(network), memory_(memory) {}
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  /// Aborts the cluster if a transfer is unfinished, since the network would go on using its memory.
  ~Transfers();

  void send(unsigned to, std::shared_ptr<const Message> message);
  /// Drops the messages that have not yet been handed to the network.
  void cancel_unstarted_sends();
  /// Retires the sends that have finished and starts the next ones. Returns the footprint of those that it retired.
  std::size_t progress_sends();

  /// Starts to receive a message if one is waiting, and returns its footprint. Returns 0 if none is.
  std::size_t start_receive(std::optional<unsigned> from = std::nullopt);
  /// Returns the message that began to arrive first, if it is complete.
  std::optional<Incoming> take_received();

  [[nodiscard]] std::size_t unsent() const { return unsent_; }
  [[nodiscard]] std::size_t receiving() const { return receiving_.size(); }
  [[nodiscard]] bool idle() const { return unsent_ == 0 && receiving_.empty(); }
  [[nodiscard]] std::uint64_t sent_bytes() const { return sent_bytes_; }

 private:
  struct Outgoing {
    std::shared_ptr<const Message> message;
    Network::Pending pending{};
  };

  Network& network_;
  Memory memory_;
  std::map<unsigned, std::deque<Outgoing>> queues_;
  std::size_t unsent_ = 0;
  std::uint64_t sent_bytes_ = 0;
  std::list<Incoming> receiving_;
};

}  // namespace octad::detail
