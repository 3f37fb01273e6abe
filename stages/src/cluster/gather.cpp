#include <exception>
#include <octad/cluster.hpp>
#include <utility>

#include "cluster/patience.hpp"
#include "cluster/post.hpp"
#include "cluster/team.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {
namespace {

/// The ranks take turns to send their pairs. After a failure the turns go on, so that no letter is left over.
class Gathering {
 public:
  Gathering(Team& team, const RowType& pair, const PieceConsumer& consumer, unsigned to)
      : team_(team),
        pair_(pair),
        consumer_(consumer),
        to_(to),
        budget_(std::make_shared<Budget>(engine_of(team.runtime()).buffer_pools())),
        post_(team.network(), memory()),
        last_(std::make_shared<const Letter>(memory(), Letter::Label{Letter::Kind::done})) {}

  void run(const std::shared_ptr<const ResultData>& own) {
    try {
      for (unsigned turn = 0; turn < team_.ranks(); ++turn) {
        if (turn == team_.rank()) send(own);
        if (turn != team_.rank() && receives(team_.rank())) receive(turn);
      }
    } catch (...) {
      team_.network().abort();
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  struct PieceMemory {
    std::shared_ptr<Budget> budget;  // First, so that it outlives the pairs.
    Chain pairs;
  };

  [[nodiscard]] Memory memory() const { return {budget_.get()}; }
  [[nodiscard]] bool receives(unsigned rank) const { return to_ == Cluster::everyone || to_ == rank; }

  void attempt(FunctionRef<void()> step) noexcept {
    try {
      if (!failure_) team_.alone(step);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void send(const std::shared_ptr<const ResultData>& own) {
    if (own && to_ != team_.rank()) attempt([&] { send_pages(own->pages()); });
    send_to_others(last_, 0);
    if (own && own->size != 0 && receives(team_.rank())) attempt([&] { consumer_(own); });
  }

  void send_pages(std::span<const ResultPage> pages) {
    ChainWriter piece(memory(), pair_);
    for (const ResultPage& page : pages) {
      if (page.file != nullptr) turn_to(page);
      piece.write({page.data, page.count});
      if (piece.bytes() < tuning::gathered_piece_bytes && &page != &pages.back()) continue;
      send_to_others(std::make_shared<const Letter>(memory(), Letter::Label{}, piece.take(), pair_), 1);
    }
  }

  /// Returns once only so many letters are still leaving.
  void send_to_others(const std::shared_ptr<const Letter>& letter, std::size_t left_leaving) {
    std::size_t copies = 0;
    for (unsigned other = 0; other < team_.ranks(); ++other) {
      if (other == team_.rank() || !receives(other)) continue;
      post_.send(other, letter);
      ++copies;
    }
    for (const Patience patience; post_.move_on(), post_.unsent() > left_leaving * copies;) patience.wait();
  }

  void receive(unsigned from) {
    for (Patience patience;;) {
      if (post_.arriving() < 2) post_.listen(from);
      std::optional<Post::Incoming> incoming = post_.take();
      if (!incoming) {
        patience.wait();
        continue;
      }
      if (incoming->letter.label().kind == Letter::Kind::done) return;
      attempt([&] { consumer_(piece_of(std::move(incoming->letter))); });
      patience.renew();
    }
  }

  [[nodiscard]] std::shared_ptr<const ResultData> piece_of(Letter letter) const {
    auto held = std::make_shared<PieceMemory>(PieceMemory{budget_, std::move(letter).open(pair_)});
    auto piece = std::make_shared<ResultData>();
    piece->size = held->pairs.rows;
    piece->pages_and_end = {{held->pairs.pages.front().data(), piece->size}, {}};
    piece->stats.partitions = 1;
    piece->memory = std::move(held);
    return piece;
  }

  Team& team_;
  RowType pair_;
  const PieceConsumer& consumer_;
  unsigned to_;
  std::shared_ptr<Budget> budget_;
  Post post_;
  std::shared_ptr<const Letter> last_;
  std::exception_ptr failure_;
};

}  // namespace

void gather_result(Cluster& cluster, const std::shared_ptr<const ResultData>& result, const RowType& pair,
                   const PieceConsumer& consumer, unsigned to) {
  Team& team = team_of(cluster);
  team.together([&] {
    if (to >= team.ranks() && to != Cluster::everyone)
      throw Error("there is no rank " + std::to_string(to) + " among " + std::to_string(team.ranks()));
    if (team.ranks() == 1) return result && result->size != 0 ? team.alone([&] { consumer(result); }) : void();
    Gathering gathering(team, pair, consumer, to);
    const std::vector<std::size_t> traits{to, pair.size};
    for (const auto& others : team.pool(traits)) {
      if (others != traits) throw Error("the ranks differ in what they gather, or where");
    }
    gathering.run(result);
  });
}

}  // namespace octad::detail
