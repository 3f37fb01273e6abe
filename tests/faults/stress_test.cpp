// Random calls, nested, failed and cancelled at random. $OCTAD_STRESS_SECONDS says for how long. A seed fixes what is
// asked of the runtime, though not how its threads interleave.
#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <numeric>
#include <optional>
#include <thread>

#include "faults/injector.hpp"
#include "support/folder.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

struct Planned {};  // What user code throws on purpose.

/// What the calls on one runtime share.
class Round {
 public:
  Round(Runtime& used, const std::filesystem::path& numbers) : runtime(used), file(numbers), workers_(used.workers()) {}

  static constexpr std::size_t file_size = 3'000;  ///< Its lines count from 0.

  void expect(bool holds, const char* otherwise) {
    if (holds) return;
    const std::lock_guard lock(mutex_);
    findings_ += std::string(otherwise) + "; ";
  }
  [[nodiscard]] const std::string& findings() const { return findings_; }

  void pause_in_user_code() {
    expect(busy_.fetch_add(1, std::memory_order_relaxed) < workers_, "more threads than workers ran user code");
    std::this_thread::yield();
    busy_.fetch_sub(1, std::memory_order_relaxed);
  }

  Runtime& runtime;
  const std::filesystem::path& file;

 private:
  unsigned workers_;
  std::atomic<unsigned> busy_ = 0;
  std::mutex mutex_;
  std::string findings_;
};

/// One random call: what it does, what befalls it, and a check of how it ends.
class Trial {
 public:
  /// `threatened` says that a call around this one may be stopped, which would cancel it.
  Trial(Round& round, std::uint64_t seed, unsigned depth, bool threatened)
      : round_(round),
        random_(seed),
        depth_(depth),
        size_(1 + below(1 + below(most_items >> (2 * depth)))),
        throws_(below(6) == 0),
        cancels_(below(5) == 0),
        threatened_(threatened),
        priority_(static_cast<int>(below(5)) - 2),
        nested_seed_(random_()) {}

  void perform() {
    constexpr std::array kinds{&Trial::sum,   &Trial::group, &Trial::read,   &Trial::loop,  &Trial::fold, &Trial::order,
                               &Trial::chain, &Trial::halve, &Trial::gather, &Trial::relay, &Trial::pipe, &Trial::scan};
    try {
      round_.expect((this->*kinds.at(below(kinds.size())))(), "a wrong answer");
      round_.expect(!thrown_, "an exception was lost");
    } catch (const Planned&) {
      round_.expect(thrown_, "another call's exception");
    } catch (const Cancelled&) {
      round_.expect(cancels_ || threatened_, "cancelled for no reason");
    } catch (const std::exception& error) {
      round_.expect(false, error.what());
    }
  }

 private:
  static constexpr std::size_t most_items = 16'000;
  static constexpr unsigned max_depth = 3;

  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// The user code of every kind of call passes through here once for each item.
  void visit(std::size_t item) {
    if (item % 512 == 0) round_.pause_in_user_code();
    if (depth_ < max_depth && (item == nested_seed_ % (2 * size_) || item == (nested_seed_ >> 32) % (2 * size_))) {
      Trial(round_, nested_seed_ + item, depth_ + 1, threatened_ || throws_ || cancels_).perform();
    }
    if (throws_ && item == (nested_seed_ >> 16) % size_) {
      thrown_ = true;
      throw Planned{};
    }
  }

  RunOptions options() {
    return {.grouping = static_cast<Grouping>(below(3)),
            .sorted = below(2) == 0,
            .stable = below(3) == 0,
            .partitions = below(3) == 0 ? below(40) : 0,
            .priority = priority_,
            .max_workers = static_cast<unsigned>(below(3) == 0 ? below(5) : 0),
            .memory = below(2) == 0 ? std::size_t{64 * 1024} << below(1 + below(10)) : 0,
            .trace = below(8) == 0};
  }

  template <class T>
  T finish(Handle<T> handle) {
    if (below(8) == 0) handle.on_progress(std::chrono::milliseconds(1), [](double) {});
    if (!cancels_) return handle.get();
    std::this_thread::sleep_for(std::chrono::microseconds(below(1 + below(2'000))));
    if (below(2) == 0) throw Cancelled();  // Drops the handle.
    handle.cancel();
    return handle.get();
  }

  auto launch(const auto& job, const auto& input, const RunOptions& chosen) {
    if (!cancels_ && below(2) == 0) return run(round_.runtime, job, input, chosen);
    return finish(submit(round_.runtime, job, input, chosen));
  }

  /// Loops and sorts are cancelled through a task.
  void launch(const std::function<void()>& call) {
    if (!cancels_ && below(2) == 0) return call();
    finish(spawn(round_.runtime, call, {.priority = priority_}));
  }

  bool sum() {
    const std::size_t keys = 1 + below(size_);
    const auto map = [this, keys](std::size_t item, auto& emit) {
      visit(item);
      emit(item % keys, item);
    };
    const RunOptions chosen = options();
    const auto result = launch(map_reduce<std::size_t, std::size_t>(map, std::plus<>{}), indices(size_), chosen);
    std::vector<std::size_t> missing(keys);
    for (std::size_t item = 0; item < size_; ++item) missing[item % keys] += item;
    std::size_t place = 0;
    for (const auto& [key, total] : result) {
      if (key >= keys || std::exchange(missing[key], ~std::size_t{0}) != total) return false;
      if (chosen.sorted && key != place) return false;
      ++place;
    }
    return place == keys;
  }

  bool group() {
    const std::size_t keys = size_ / (1 + below(50)) + 1;
    const RunOptions chosen = options();
    const auto map = [this, keys](std::size_t item, auto& emit) {
      visit(item);
      emit(std::string(item % keys % 40, 'p') + std::to_string(item % keys), item);
    };
    const auto reduce = [stable = chosen.stable](std::string_view /*key*/, std::span<const std::size_t> items) {
      return stable && !std::ranges::is_sorted(items) ? 0 : items.size();
    };
    const auto result = launch(map_group<std::string_view, std::size_t>(map, reduce), indices(size_), chosen);
    std::size_t items = 0;
    std::string previous;
    for (const auto& [key, count] : result) {
      if (chosen.sorted && key <= previous) return false;
      previous = key;
      items += count;
    }
    return items == size_ && result.size() == std::min(keys, size_);
  }

  bool read() {
    const auto map = [this](std::string_view line, auto& emit) {
      const std::size_t item = std::stoul(std::string(line));
      visit(item);
      emit(item, line);
    };
    const auto result = launch(map_only<std::size_t, std::string_view>(map), file_lines(round_.file), options());
    std::vector<bool> seen(Round::file_size);
    for (const auto& [item, line] : result) seen.at(item) = line == std::to_string(item);
    return result.size() == seen.size() && std::find(seen.begin(), seen.end(), false) == seen.end();
  }

  bool loop() {
    std::vector<int> visits(size_);
    const LoopOptions chosen{.grain = below(2) * below(300), .priority = priority_};
    const auto body = [&](std::size_t item) {
      visit(item);
      ++visits[item];
    };
    launch([&] { parallel_for(round_.runtime, size_, body, chosen); });
    return std::ranges::all_of(visits, [](int count) { return count == 1; });
  }

  bool fold() {
    std::size_t total = 0;
    const auto term = [this](std::size_t item) {
      visit(item);
      return item;
    };
    launch([&] { total = parallel_reduce(round_.runtime, size_, std::size_t{0}, term, std::plus<>{}); });
    return total == size_ * (size_ - 1) / 2;
  }

  bool order() {
    std::vector<std::size_t> expected(size_);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<std::size_t> items = expected;
    std::shuffle(items.begin(), items.end(), random_);
    std::atomic<std::size_t> comparisons = 0;
    const auto less = [&, stride = 1 + below(12)](std::size_t a, std::size_t b) {
      const std::size_t number = comparisons.fetch_add(1, std::memory_order_relaxed);
      if (number % stride == 0) visit(number / stride);
      return a < b;
    };
    const SortOptions chosen{.priority = priority_, .max_workers = static_cast<unsigned>(below(4))};
    const std::size_t how = below(4);
    const auto call = [&] {
      if (how == 0) sort(round_.runtime, items, chosen);
      if (how == 1) sort(round_.runtime, items, less, chosen);
      if (how == 2) stable_sort(round_.runtime, items, less, chosen);
      if (how == 3) stable_sort_by_key(round_.runtime, items, std::identity{}, chosen);
    };
    try {
      launch(call);
    } catch (...) {
      std::ranges::sort(items);
      round_.expect(items == expected, "a sort that stopped lost an element");
      throw;
    }
    return items == expected;
  }

  // Each task comes after the one before, and after one more.
  bool chain() {
    size_ = 1 + size_ % 12;
    std::size_t finished = 0;
    std::vector<Handle<void>> tasks;
    for (std::size_t item = 0; item < size_; ++item) {
      TaskOptions chosen{.priority = static_cast<int>(below(5)) - 2};
      if (item != 0) chosen.after = {tasks.back(), tasks[below(item)]};
      const auto task = [this, item, &finished] {
        visit(item);
        round_.expect(finished++ == item, "a task ran out of turn");
      };
      tasks.push_back(spawn(round_.runtime, task, chosen));
    }
    if (cancels_) tasks[below(size_)].cancel();
    try {
      tasks.back().get();
    } catch (const Cancelled&) {
      for (Handle<void>& task : tasks) task.get();  // The first that failed says why.
    }
    return finished == size_;
  }

  /// Visits the items from `first` up to `last` in a recursion, each of whose levels forks in a way of its own.
  void split(std::size_t first, std::size_t last, PerWorker<std::size_t>& visited) {
    if (last - first == 1) return visit(first), void(visited.get() += first + 1);
    const std::size_t choice = (nested_seed_ + first * 31 + last) * 0x9E3779B97F4A7C15 >> 40;
    const std::size_t middle = first + 1 + choice % (last - first - 1);
    const auto left = [&] { split(first, middle, visited); };
    const auto right = [&] { split(middle, last, visited); };
    if (choice % 4 < 2) return sections(round_.runtime, left, right);
    if (choice % 4 == 2) {
      const LoopOptions chosen{.priority = choice % 64 == 2 ? 1 : -2};
      return parallel_for(
          round_.runtime, 2, [&](std::size_t half) { half == 0 ? left() : right(); }, chosen);
    }
    TaskGroup group(round_.runtime, {.priority = -2});
    group.run(left);
    choice % 8 == 3 ? group.run(right) : right();
    group.wait();
  }

  bool halve() {
    PerWorker<std::size_t> visited(round_.runtime);
    launch([&] { sections(round_.runtime, [&] { split(0, size_, visited); }); });
    return std::accumulate(visited.begin(), visited.end(), std::size_t{0}) == size_ * (size_ + 1) / 2;
  }

  // A group's functions add more, like the nodes of a heap.
  bool gather() {
    std::vector<int> visits(size_);
    std::function<void(std::size_t)> add;
    TaskGroup group(round_.runtime, {.priority = priority_});
    add = [&](std::size_t item) {
      if (item >= size_) return;
      group.run([&, item] { visit(item), ++visits[item], add(2 * item + 1), add(2 * item + 2); });
    };
    add(0);
    if (cancels_ && below(2) == 0) throw Cancelled();  // Drops the group.
    if (cancels_) group.cancel();
    group.wait();
    return std::ranges::all_of(visits, [](int count) { return count == 1; });
  }

  bool relay() {
    size_ = 1 + size_ % 12;
    const auto source = [this](std::size_t item) {
      return spawn(round_.runtime, [this, item] { return visit(item), item; }, {.priority = priority_});
    };
    auto total = source(0);
    for (std::size_t item = 1; item < size_; ++item)
      total = then(round_.runtime, std::plus<>{}, std::move(total), source(item));
    return finish(std::move(total)) == size_ * (size_ - 1) / 2;
  }

  bool pipe() {
    std::size_t produced = 0;
    std::size_t consumed = 0;
    const auto produce = [&] { return produced != size_ ? std::optional(produced++) : std::nullopt; };
    const auto transform = [this](std::size_t item) { return visit(item), item; };
    const auto consume = [&](std::size_t item) { round_.expect(item == consumed++, "an item came out of turn"); };
    launch([&, most = 1 + below(20)] { ordered_pipeline(round_.runtime, most, produce, transform, consume); });
    return consumed == size_;
  }

  bool scan() {
    std::vector<std::size_t> totals(size_);
    const auto terms = std::views::iota(std::size_t{0}, size_) |
                       std::views::transform([this](std::size_t item) { return visit(item), item; });
    launch([&] { inclusive_scan(round_.runtime, terms, totals, std::plus<>{}); });
    return totals.back() == size_ * (size_ - 1) / 2;
  }

  Round& round_;
  std::mt19937_64 random_;
  unsigned depth_;
  std::size_t size_;
  bool throws_;
  bool cancels_;
  bool threatened_;
  int priority_;
  std::uint64_t nested_seed_;
  std::atomic<bool> thrown_ = false;
};

std::string findings_of_round(std::uint64_t seed, const std::filesystem::path& numbers) {
  std::mt19937_64 random(seed);
  const Jitter jitter(seed, std::array{0U, 4U, 32U, 256U}.at(random() % 4));
  const auto workers = static_cast<unsigned>(1 + random() % (1U << random() % 7));
  const std::size_t staging = random() % 4;
  std::optional<Runtime> runtime;
  runtime.emplace(RuntimeOptions{.workers = workers, .local_store = staging == 0 ? 64 * 1024U : 0});
  if (staging > 1) shrink(*runtime);
  Round round(*runtime, numbers);

  std::vector<std::thread> clients(1 + random() % 4);
  for (std::thread& client : clients) {
    client = std::thread([&round, first = random()] {
      for (std::uint64_t call = 0; call < 3; ++call) Trial(round, first + call, 0, false).perform();
    });
  }
  // These may still be running when the runtime is destroyed.
  std::vector<Handle<void>> stragglers(random() % 4);
  for (Handle<void>& straggler : stragglers) {
    straggler = spawn(*runtime, [&round, own = random()] { Trial(round, own, 0, true).perform(); }, {.priority = -2});
  }
  for (std::thread& client : clients) client.join();
  runtime.reset();
  for (const Handle<void>& straggler : stragglers) round.expect(straggler.done(), "a task outlived its runtime");
  return round.findings();
}

TEST_CASE("random calls end with the right answer, their own exception, or a cancellation that was asked for") {
  const char* const asked = std::getenv("OCTAD_STRESS_SECONDS");  // NOLINT(concurrency-mt-unsafe)
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(asked != nullptr ? std::stoi(asked) : 3);
  const Folder folder;
  std::string lines;
  for (std::size_t line = 0; line < Round::file_size; ++line) lines += std::to_string(line) + "\n";
  const std::filesystem::path numbers = folder.write("numbers", lines);

  for (std::uint64_t seed = first_seed(); std::chrono::steady_clock::now() < end; ++seed) {
    CAPTURE(seed);
    const std::string findings = findings_of_round(seed, numbers);
    CAPTURE(findings);
    REQUIRE(findings.empty());
  }
}

}  // namespace
}  // namespace octad::test
