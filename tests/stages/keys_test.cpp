#include <cmath>
#include <limits>

#include "support/model.hpp"

namespace octad::test {
namespace {

TEST_CASE("both zeros are one key, and all NaNs are one key that is ordered last") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto job = map_reduce<double, int>([](double key, auto& emit) { emit(key, 1); }, std::plus<>{});
  Runtime runtime;
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const std::vector keys{-nan, infinity, -0.0, 0.0, -1.5, nan, -infinity, std::nan("7")};
    auto pairs = pairs_of(run(runtime, job, keys, {.grouping = grouping, .sorted = true}));
    REQUIRE(pairs.size() == 5);
    CHECK(std::isnan(pairs[4].first));
    CHECK(pairs[4].second == 3);
    CHECK_FALSE(std::signbit(pairs[4].first));
    CHECK_FALSE(std::signbit(pairs[2].first));
    pairs.pop_back();
    CHECK((pairs == decltype(pairs){{-infinity, 1}, {-1.5, 1}, {0.0, 2}, {infinity, 1}}));
  }
}

constexpr auto count_strings = [](const std::string& key, auto& emit) { emit(key, 1); };
const auto string_counts = map_reduce<std::string_view, int>(count_strings, std::plus<>{});

TEST_CASE("keys of megabytes that differ only at the end are told apart") {
  const std::string prefix(3'000'000, 'x');
  const std::vector keys{prefix + "b", prefix, prefix + "a", prefix + "b", std::string()};
  Runtime runtime;
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    const auto pairs = pairs_of(run(runtime, string_counts, keys, {.grouping = grouping, .sorted = true}));
    CHECK((pairs == decltype(pairs){{"", 1}, {prefix, 1}, {prefix + "a", 1}, {prefix + "b", 2}}));
  }
}

TEST_CASE("a padded key is the same as a plain one, whatever follows it") {
  std::string letters = "..abcdefghijklmnopqrstuvwxyz";
  letters[0] = '\xFF';
  letters[1] = '\0';
  const auto job = map_reduce<std::string_view, int>(
      [&](std::size_t size, auto& emit) {
        const std::string_view key = std::string_view(letters).substr(0, size);
        std::vector<char> padded(std::max(size, PaddedView::min_readable), '\xFF');
        std::ranges::copy(key, padded.begin());
        emit(PaddedView({padded.data(), size}), 1);
        emit(key, 2);
      },
      std::plus<>{});
  Runtime runtime;
  const auto pairs = pairs_of(run(runtime, job, indices(letters.size()), {.sorted = true}));
  REQUIRE(pairs.size() == letters.size());
  for (std::size_t size = 0; size < pairs.size(); ++size) CHECK(pairs[size] == std::pair(letters.substr(0, size), 3));
}

TEST_CASE("a record that does not fit a local store is an error") {
  Runtime runtime({.local_store = 65'536});
  CHECK_THROWS_WITH_AS(run(runtime, string_counts, std::vector{std::string(20'000, 'x')}),
                       doctest::Contains("does not fit its buffer of 8192 bytes in the local store"), Error);
}

TEST_CASE("a result outlives its input and its runtime") {
  Result<std::string_view, int> result;
  CHECK(result.empty());
  {
    Runtime runtime;
    result = run(runtime, string_counts, std::vector<std::string>(3, std::string(40, 'k')));
  }
  CHECK((pairs_of(result) == std::vector{std::pair(std::string(40, 'k'), 3)}));
}

TEST_CASE("a stored string equals, orders and reads back as its bytes do") {
  for (std::size_t i = 0; i < 200; ++i) {
    for (std::size_t j = 0; j < 200; ++j) {
      const std::string a = string_for(i);
      const std::string b = string_for(j);
      REQUIRE(detail::Text(a).view() == a);
      REQUIRE((detail::Text(a) == detail::Text(b)) == (a == b));
      REQUIRE((detail::Text(a) < detail::Text(b)) == (a < b));
    }
  }
}

}  // namespace
}  // namespace octad::test
