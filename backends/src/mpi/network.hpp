#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>

namespace octad::detail {

/// What a cluster needs of its transport. One thread calls it, and nothing waits. A broken link ends every rank.
class Network {
 public:
  /// Its bytes are in use until it is done.
  class Transfer {
   public:
    virtual ~Transfer() = default;
    /// Also moves it on.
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
  /// The same for the ranks that share a machine.
  [[nodiscard]] virtual unsigned node() const = 0;

  /// Every rank gives as many bytes.
  virtual Pending all_gather(std::span<const std::byte> own, std::span<std::byte> all) = 0;
  /// It is not done before the other rank has begun to `receive`, so nothing piles up unseen.
  virtual Pending send(unsigned to, std::span<const std::byte> message) = 0;
  /// The next message of one rank, or of any. Those of a rank come in order.
  virtual std::optional<Arrival> probe(std::optional<unsigned> from) = 0;
  virtual Pending receive(unsigned from, std::span<std::byte> message) = 0;

  /// Ends every rank, for one that can no longer tell the others why.
  [[noreturn]] void abort() noexcept {
    end_ranks();
    std::abort();
  }

 private:
  virtual void end_ranks() noexcept = 0;
};

}  // namespace octad::detail
