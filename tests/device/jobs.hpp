// Jobs of each shape that a device treats in its own way.
#pragma once

#include <algorithm>
#include <cstdint>
#include <octad/octad.hpp>
#include <span>
#include <string_view>
#include <tuple>

namespace octad::test {

/// Each item emits several pairs, so an arena fills in the middle of an item.
struct Sums {
  using Item = std::uint32_t;
  using Key = std::uint64_t;
  using Value = std::uint64_t;
  OCTAD_FN void map(Item item, auto& emit) const {
    for (Item pair = 0; pair < item % 5; ++pair) emit(item + pair * spread, item);
  }
  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }

  Key spread = 1;
};

/// Its `combine` is one that a device has an instruction for.
template <auto operation, class V, class K = std::uint64_t>
struct Declared {
  using Key = K;
  using Value = V;
  OCTAD_FN void map(const Pair<Key, Value>& pair, auto& emit) const {
    emit(modulus != 0 ? static_cast<Key>(pair.key % modulus) : pair.key, pair.value);
  }
  static constexpr auto combine = operation;

  Key modulus = 0;
};

/// Its keys fit a word without being one, and its values are of a size that no atomic has.
struct SmallPairs {
  using Key = std::pair<std::uint8_t, float>;
  using Value = std::uint16_t;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) {
    emit({static_cast<std::uint8_t>(item % 3), static_cast<float>(item >> 1) * -0.5F}, static_cast<Value>(item));
  }
  OCTAD_FN static Value combine(Value a, Value b) { return a ^ b; }
};

/// Counts what stands before each comma, with std::string_view's own searches and comparisons.
struct Fields {
  using Key = std::string_view;
  using Value = std::uint32_t;
  OCTAD_FN static void map(std::string_view line, auto& emit) {
    for (std::size_t comma = line.find(','); !line.starts_with("#"); comma = line.find(',')) {
      emit(line.substr(0, comma), 1);
      if (comma == std::string_view::npos) return;
      line.remove_prefix(comma + 1);
    }
  }
  OCTAD_FN static void map(const Pair<Key, Value>& pair, auto& emit) {
    emit(pair.key.substr(0, pair.key.size() / 2), pair.value);
  }
  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }
};

/// This job's key points at a temporary, and its value is too large for one atomic.
struct Spans {
  struct Value {
    auto operator<=>(const Value&) const = default;
    std::int64_t least = INT64_MAX;
    std::int64_t most = INT64_MIN;
    std::int64_t count = 0;
  };
  using Key = std::pair<std::string_view, std::int16_t>;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) {
    std::array<char, 24> letters{};
    letters.fill(static_cast<char>('a' + item % 3));
    std::copy_n("xyz", item % 4, letters.begin());
    emit({{letters.data(), item % letters.size()}, static_cast<std::int16_t>(item % 7 - 3)}, Value{item, item, 1});
  }
  OCTAD_FN static Value combine(Value a, Value b) {
    return {std::min(a.least, b.least), std::max(a.most, b.most), a.count + b.count};
  }
};

/// This job has no `combine`. Its key has its own order and hash, and its values are strings.
struct Lists {
  struct Key {
    auto operator<=>(const Key&) const = default;
    std::array<std::uint8_t, 3> tag;
    std::uint32_t size;
  };
  using Value = std::string_view;
  using Output = std::string_view;
  OCTAD_FN static void map(std::string_view text, auto& emit) {
    for (std::size_t cut = 0; cut <= text.size(); cut += 40) {
      emit({{1, static_cast<std::uint8_t>(cut), 2}, static_cast<std::uint32_t>(text.size())}, text.substr(cut));
    }
  }
  OCTAD_FN static std::size_t hash(const Key& key) { return key.size * 256 + key.tag[1]; }
  OCTAD_FN static void reduce(const Key& /*key*/, std::span<const Value> values, auto& out) {
    for (const Value value : values) out(value);
  }
};

struct Negatives {
  using Key = double;
  using Value = std::uint32_t;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) { emit(item % 2 == 0 ? item / -4.0 : item / 4.0, item); }
};

/// This job has no value, so its record ends in an empty member.
struct Keys {
  struct Value {};
  using Key = std::uint64_t;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) { emit(item * 0x9E3779B97F4A7C15, Value{}); }
};

struct Fractions {
  using Key = std::uint32_t;
  using Value = ExactSum;
  OCTAD_FN static void map(std::uint32_t item, auto& emit) { emit(item % 50, 1.0 / (item + 3) * 0.7 - 0.1); }
  OCTAD_FN static void add(ExactSum& total, double term) { total += term; }
  OCTAD_FN static ExactSum combine(ExactSum a, const ExactSum& b) { return a += b; }
  static double reduce(Key /*key*/, std::span<const ExactSum> total) { return total[0].value(); }
};

/// Looks each number up in side data, and adds it to a dense key.
struct Weights {
  struct Value {
    auto operator<=>(const Value&) const = default;
    std::uint64_t sum;
    std::uint64_t count;
  };
  using Key = int;
  OCTAD_FN void map(std::size_t index, auto& emit) const {
    emit(keys[index % keys.size()], weights[index % weights.size()]);
  }
  OCTAD_FN void map(std::span<const std::uint16_t> block, auto& emit) const {
    for (const std::uint16_t number : block) map(number + block.size(), emit);
  }
  OCTAD_FN static void add(Value& total, std::uint8_t weight) { total = {total.sum + weight, total.count + 1}; }
  OCTAD_FN static Value combine(Value a, Value b) { return {a.sum + b.sum, a.count + b.count}; }
  static std::size_t key_range() { return 100; }
  auto side_data() { return std::tie(keys, weights); }

  std::span<const int> keys;
  std::span<const std::uint8_t> weights;
};

}  // namespace octad::test
