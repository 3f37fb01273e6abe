#pragma once

#include <memory>

#include "cluster/exchange.hpp"
#include "cluster/transfers.hpp"
#include "mpi/network.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// Works the network for a job, on the thread that started it. Each rank's last letter to each other says whether it
/// failed, and all letters are received even then, so none is left for the next job.
class NetworkLoop {
 public:
  NetworkLoop(Network& network, Job& job, Exchange& exchange);

  /// While the job is held. Returns once all ranks have mapped their input, or have stopped.
  void run() noexcept;

  /// Whether the job was stopped for another rank's sake.
  [[nodiscard]] bool stopped_by_peer() const { return stopped_by_peer_; }
  [[nodiscard]] std::uint64_t sent_bytes() const { return transfers_.sent_bytes(); }

 private:
  /// Whether the network may be what holds a rank up.
  [[nodiscard]] bool may_be_bottleneck() const;
  bool send();
  void send_final(Message::Kind kind);
  bool receive();
  void dispatch(Transfers::Incoming incoming);

  Network& network_;
  Job& job_;
  Exchange& exchange_;
  Outbox& outbox_;
  Transfers transfers_;
  unsigned peers_;
  unsigned map_ends_sent_ = 0;
  unsigned map_ends_received_ = 0;
  unsigned finals_sent_ = 0;
  unsigned finals_received_ = 0;
  bool stopped_by_peer_ = false;
};

}  // namespace octad::detail
