#include <exception>
#include <octad/cluster.hpp>
#include <utility>

#include "cluster/backoff.hpp"
#include "cluster/communicator.hpp"
#include "cluster/transfers.hpp"
#include "cluster/tuning.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {
namespace {

/// One call of `gather`, in which the ranks take turns to send their pairs. After a failure the turns go on, so that no
/// message is left in the network.
class Gathering {
 public:
  Gathering(Communicator& communicator, const RecordType& pair, const PieceConsumer& consumer, unsigned to)
      : communicator_(communicator),
        pair_(pair),
        consumer_(consumer),
        to_(to),
        budget_(std::make_shared<Budget>(engine_of(communicator.runtime()).allocators())),
        transfers_(communicator.network(), memory()),
        done_message_(std::make_shared<const Message>(memory(), Message::Trailer{Message::Kind::done})) {}

  void run(const std::shared_ptr<const ResultData>& own) {
    try {
      for (unsigned turn = 0; turn < communicator_.ranks(); ++turn) {
        if (turn == communicator_.rank()) send(own);
        if (turn != communicator_.rank() && receives(communicator_.rank())) receive(turn);
      }
    } catch (...) {
      communicator_.network().abort();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct PieceMemory {
    std::shared_ptr<Budget> budget;  // This comes first, so that it outlives the pairs.
    Chain pairs;
  };

  [[nodiscard]] Memory memory() const { return {budget_.get()}; }
  [[nodiscard]] bool receives(unsigned rank) const { return to_ == Cluster::everyone || to_ == rank; }

  void attempt(FunctionRef<void()> step) noexcept {
    try {
      if (!failure_) communicator_.run_alone(step);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void send(const std::shared_ptr<const ResultData>& own) {
    if (own && to_ != communicator_.rank()) attempt([&] { send_pages(own->pages()); });
    send_to_others(done_message_, 0);
    if (own && own->size != 0 && receives(communicator_.rank())) attempt([&] { consumer_(own); });
  }

  void send_pages(std::span<const ResultPage> pages) {
    ChainWriter piece(memory(), pair_);
    for (const ResultPage& page : pages) {
      if (page.file != nullptr) turn_to(page);
      piece.write({page.data, page.count});
      if (piece.bytes() < tuning::gathered_piece_bytes && &page != &pages.back()) continue;
      send_to_others(std::make_shared<const Message>(memory(), Message::Trailer{}, piece.take(), pair_), 1);
    }
  }

  /// Sends `message` to every other rank that receives, and waits until at most `most_in_flight` messages to each are
  /// unfinished, on average.
  void send_to_others(const std::shared_ptr<const Message>& message, std::size_t most_in_flight) {
    std::size_t copies = 0;
    for (unsigned other = 0; other < communicator_.ranks(); ++other) {
      if (other == communicator_.rank() || !receives(other)) continue;
      transfers_.send(other, message);
      ++copies;
    }
    for (const Backoff backoff; transfers_.progress_sends(), transfers_.unsent() > most_in_flight * copies;)
      backoff.wait();
  }

  void receive(unsigned from) {
    for (Backoff backoff;;) {
      if (transfers_.receiving() < 2) transfers_.start_receive(from);
      std::optional<Transfers::Incoming> incoming = transfers_.take_received();
      if (!incoming) {
        backoff.wait();
        continue;
      }
      if (incoming->message.trailer().kind == Message::Kind::done) return;
      attempt([&] { consumer_(piece_of(std::move(incoming->message))); });
      backoff.reset();
    }
  }

  [[nodiscard]] std::shared_ptr<const ResultData> piece_of(Message message) const {
    auto held = std::make_shared<PieceMemory>(PieceMemory{budget_, std::move(message).into_records(pair_)});
    auto piece = std::make_shared<ResultData>();
    piece->size = held->pairs.count;
    piece->pages_and_end = {{held->pairs.pages.front().data(), piece->size}, {}};
    piece->stats.partitions = 1;
    piece->memory = std::move(held);
    return piece;
  }

  Communicator& communicator_;
  RecordType pair_;
  const PieceConsumer& consumer_;
  unsigned to_;
  std::shared_ptr<Budget> budget_;
  Transfers transfers_;
  std::shared_ptr<const Message> done_message_;
  std::exception_ptr failure_;
};

}  // namespace

void gather_result(Cluster& cluster, const std::shared_ptr<const ResultData>& result, const RecordType& pair,
                   const PieceConsumer& consumer, unsigned to) {
  Communicator& communicator = communicator_of(cluster);
  communicator.together([&] {
    if (to >= communicator.ranks() && to != Cluster::everyone)
      throw Error("there is no rank " + std::to_string(to) + " among " + std::to_string(communicator.ranks()));
    if (communicator.ranks() == 1)
      return result && result->size != 0 ? communicator.run_alone([&] { consumer(result); }) : void();
    Gathering gathering(communicator, pair, consumer, to);
    const std::vector<std::size_t> traits{to, pair.size};
    for (const auto& others : communicator.all_gather(traits)) {
      if (others != traits) throw Error("the ranks differ in what they gather, or where");
    }
    gathering.run(result);
  });
}

}  // namespace octad::detail
