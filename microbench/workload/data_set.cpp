#include "workload/data_set.hpp"

#include <algorithm>
#include <cmath>
#include <octad/detail/bytes.hpp>

#include "algorithms/sampling.hpp"

namespace octad::microbench {
namespace {

/// Draws Zipf-distributed ranks, counted from 0. It uses rejection-inversion (Hörmann and Derflinger, 1996), which
/// needs no table.
class Zipf {
 public:
  Zipf(std::uint64_t ranks, double exponent)
      : ranks_(static_cast<double>(ranks)), exponent_(exponent), low_(area(1.5) - 1), high_(area(ranks_ + 0.5)) {}

  std::uint64_t draw() {
    for (;;) {
      const double uniform = std::ldexp(static_cast<double>(detail::hash_word(++draws_, 1)), -64);
      const double drawn = low_ + uniform * (high_ - low_);
      const double rank = std::clamp(std::round(position_of(drawn)), 1.0, ranks_);
      if (drawn >= area(rank + 0.5) - std::pow(rank, -exponent_)) return static_cast<std::uint64_t>(rank) - 1;
    }
  }

 private:
  // `area` is the integral of x^-exponent from 1, and `position_of` is its inverse.
  [[nodiscard]] double area(double x) const {
    return exponent_ == 1 ? std::log(x) : std::expm1((1 - exponent_) * std::log(x)) / (1 - exponent_);
  }
  [[nodiscard]] double position_of(double part) const {
    return std::exp(exponent_ == 1 ? part : std::log1p(std::max((1 - exponent_) * part, -1.0)) / (1 - exponent_));
  }

  double ranks_;
  double exponent_;
  double low_;
  double high_;
  std::uint64_t draws_ = 0;
};

// The pairs are spread evenly over the records, and assigned to the groups in turn, a row of them at a time.
std::vector<Record> spread_records(const DataShape& shape) {
  std::vector<Record> records(shape.records());
  const std::uint64_t pairs = shape.pairs();
  const std::uint64_t groups = std::max<std::uint64_t>(shape.groups(), 1);
  const std::uint64_t row = shape.pairs_in_row();
  std::uint64_t assigned = 0;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto due = static_cast<std::uint64_t>(__uint128_t{pairs} * (i + 1) / records.size());
    const std::uint64_t more_in_row = std::min(row - 1 - assigned % row, due - assigned);
    records[i] = {assigned / row % groups | more_in_row << group_bits, static_cast<std::uint32_t>(due - assigned),
                  static_cast<std::uint32_t>(detail::hash_word(i, 0)) | 1};
    assigned = due;
  }
  return records;
}

void shuffle(std::vector<Record>& records) {
  for (std::size_t left = records.size(); left > 1; --left) {
    std::swap(records[left - 1], records[detail::random_below(left, left)]);
  }
}

// A record emits the keys of consecutive groups, so Zipf's law ranks runs of that many groups, not single groups.
void skew(std::vector<Record>& records, const DataShape& shape) {
  const auto run = static_cast<std::uint64_t>(std::ceil(shape.fan_out));
  Zipf zipf(std::max<std::uint64_t>(shape.groups() / run, 1), shape.skew);
  for (Record& record : records) {
    if (record.pairs != 0) record.first_group = zipf.draw() * run;
  }
}

// One record in a hundred changes places with another.
void displace_some(std::vector<Record>& records) {
  for (std::size_t swap = 0; swap < records.size() / 200; ++swap)
    std::swap(records[detail::random_below(records.size(), 2 * swap)],
              records[detail::random_below(records.size(), 2 * swap + 1)]);
}

Digest serial_digest(const std::vector<Record>& records, const DataShape& shape) {
  const std::uint64_t groups = shape.groups();
  const std::uint64_t multiplier = shape.key_multiplier();
  std::vector<std::uint64_t> totals(groups);
  for (const Record& record : records) {
    for_each_group(record, record.pairs, groups, shape.pairs_in_row(),
                   [&](std::uint64_t group) { totals[group] += record.payload; });
  }
  Digest digest;
  for (std::uint64_t group = 0; group < groups; ++group) {
    // No payload is 0, so a total of 0 means that the group got no pair.
    if (totals[group] != 0) digest.add({group * multiplier, group}, totals[group]);
  }
  return digest;
}

}  // namespace

void Digest::add(const SyntheticJob::Key& key, SyntheticJob::Value value) {
  ++groups;
  checksum += detail::hash_word(value, detail::hash_word(key.first, detail::hash_word(key.second, 1)));
}

DataSet::DataSet(const DataShape& wanted) : shape(wanted), records(spread_records(shape)) {
  if (shape.order == InputOrder::random) shuffle(records);
  if (shape.skew != 0 && shape.pairs() != 0) {
    skew(records, shape);
    if (shape.order != InputOrder::random) std::ranges::stable_sort(records, {}, &Record::first_group);
  }
  if (shape.order == InputOrder::nearly) displace_some(records);
  expected = serial_digest(records, shape);
}

}  // namespace octad::microbench
