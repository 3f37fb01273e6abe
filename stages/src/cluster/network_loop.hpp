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
  [[nodiscard]] bool gave_way() const { return gave_way_; }
  [[nodiscard]] std::uint64_t sent_bytes() const { return transfers_.sent_bytes(); }

 private:
  /// Whether the network may be what holds a rank up.
  [[nodiscard]] bool is_awaited() const;
  bool send();
  void say_last(Message::Kind kind);
  bool receive();
  void pass_on(Transfers::Incoming incoming);

  Network& network_;
  Job& job_;
  Exchange& exchange_;
  Outbox& outbox_;
  Transfers transfers_;
  unsigned others_;
  unsigned told_of_map_ = 0;
  unsigned mapped_ = 0;
  unsigned told_last_ = 0;
  unsigned ended_ = 0;
  bool gave_way_ = false;
};

}  // namespace octad::detail
