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

/// The letters that are on their way to or from this rank. Those for one rank go in order, and two at a time: one is
/// offered while the other moves. If a call throws, nothing is lost.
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
  /// Ends the cluster if the network is still at work in its memory.
  ~Transfers();

  void send(unsigned to, std::shared_ptr<const Message> message);
  /// Takes back those that have not begun to leave.
  void cancel_unstarted_sends();
  /// Returns the footprint of those that have left since the last call.
  std::size_t progress_sends();

  /// Begins to receive a letter if one is waiting, and returns its footprint; else 0.
  std::size_t start_receive(std::optional<unsigned> from = std::nullopt);
  /// In the order in which they were begun.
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
