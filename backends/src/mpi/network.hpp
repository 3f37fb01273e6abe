#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>

namespace octad::detail {

/// What a cluster needs of its transport. Only one thread may call it, and no call blocks. A broken link ends every
/// rank.
class Network {
 public:
  /// A non-blocking operation. Its buffers are in use until it is done.
  class Transfer {
   public:
    virtual ~Transfer() = default;
    /// Tests for completion, which also lets the transfer make progress.
    virtual bool done() = 0;
  };
  using Pending = std::unique_ptr<Transfer>;

  struct Arrival {
    unsigned from = 0;
    std::size_t bytes = 0;
  };

  virtual ~Network() = default;

  [[nodiscard]] virtual unsigned rank() const = 0;
  [[nodiscard]] virtual unsigned ranks() const = 0;
  /// A number that is equal on all the ranks of one machine.
  [[nodiscard]] virtual unsigned node() const = 0;

  /// Collects every rank's `own` bytes into `all`, in the order of the ranks. Each rank must give the same number of
  /// bytes.
  virtual Pending all_gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;
  /// Starts a send, which is not done until the other rank has begun to `receive`. So messages cannot collect in the
  /// transport's buffers, outside the memory bound.
  virtual Pending send(unsigned to, std::span<const std::byte> message) = 0;
  /// Describes the next waiting message from rank `from`, or from any rank. Each rank's messages arrive in order.
  virtual std::optional<Arrival> probe(std::optional<unsigned> from) = 0;
  virtual Pending receive(unsigned from, std::span<std::byte> message) = 0;

  /// Ends every rank. It is the last resort of a rank that can no longer tell the others about its failure.
  [[noreturn]] void abort() noexcept {
    end_ranks();
    std::abort();
  }

 private:
  virtual void end_ranks() noexcept = 0;
};

}  // namespace octad::detail
