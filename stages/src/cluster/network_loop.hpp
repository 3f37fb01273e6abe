#pragma once

#include <memory>

#include "cluster/exchange.hpp"
#include "cluster/transfers.hpp"
#include "mpi/network.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// Sends and receives a job's messages, on the thread that started the job. Each rank's final message to each other
/// rank says whether it failed. All messages are received even after a failure, so that none is left for the next job.
class NetworkLoop {
 public:
  NetworkLoop(Network& network, Job& job, Exchange& exchange);

  /// Returns once all ranks have mapped their input, or have stopped. The caller must hold the job until then.
  void run() noexcept;

  /// Whether the job was cancelled because another rank failed.
  [[nodiscard]] bool stopped_by_peer() const { return stopped_by_peer_; }
  [[nodiscard]] std::uint64_t sent_bytes() const { return transfers_.sent_bytes(); }

 private:
  /// Whether a rank may be waiting for the network, which is then polled more often.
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
