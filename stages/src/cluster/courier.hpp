#pragma once

#include <memory>

#include "cluster/exchange.hpp"
#include "cluster/post.hpp"
#include "mpi/network.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// Works the network for a job, on the thread that started it. Each rank's last letter to each other says whether it
/// failed, and all letters are received even then, so none is left for the next job.
class Courier {
 public:
  Courier(Network& network, Job& job, Exchange& exchange);

  /// While the job is held. Returns once all ranks have mapped their input, or have stopped.
  void run() noexcept;

  /// Whether the job was stopped for another rank's sake.
  [[nodiscard]] bool gave_way() const { return gave_way_; }
  [[nodiscard]] std::uint64_t sent_bytes() const { return post_.sent_bytes(); }

 private:
  /// Whether the network may be what holds a rank up.
  [[nodiscard]] bool is_awaited() const;
  bool send();
  void say_last(Letter::Kind kind);
  bool receive();
  void pass_on(Post::Incoming incoming);

  Network& network_;
  Job& job_;
  Exchange& exchange_;
  Mailbox& mailbox_;
  Post post_;
  unsigned others_;
  unsigned told_of_map_ = 0;
  unsigned mapped_ = 0;
  unsigned told_last_ = 0;
  unsigned ended_ = 0;
  bool gave_way_ = false;
};

}  // namespace octad::detail
