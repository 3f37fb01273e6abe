#include "jobs/groupby/measures.hpp"

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "formats/csv/decimal.hpp"
#include "formats/csv/matrix.hpp"

namespace octad::apps {
namespace {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr std::int64_t exact_in_double = std::int64_t{1} << 53;

/// Turns numbers of any scale into integers, in a unit of which all of one group's numbers are multiples.
class CommonUnit {
 public:
  explicit CommonUnit(const std::vector<Measures::Part>& parts) {
    for (const Measures::Part& part : parts) {
      if (part.scale >= Number::first_binary_scale) binary_places_ = std::max(binary_places_, -exponent_of(part.scale));
    }
  }

  [[nodiscard]] Integer one() const { return Integer(billion) << binary_places_; }

  [[nodiscard]] Integer size_of(std::uint16_t scale) const {
    if (scale >= Number::first_binary_scale) return Integer(billion) << (binary_places_ + exponent_of(scale));
    return scale > Number::usual_scale ? one() : one() / powers_of_ten.at(scale);
  }

  [[nodiscard]] Integer sum(std::uint16_t scale, __int128_t units, std::uint64_t count = 1) const {
    return (Integer(units) + offset_of(scale) * count) * size_of(scale);
  }

  [[nodiscard]] Integer squares(const Measures::Part& part) const {
    const Integer offset = offset_of(part.scale);
    const Integer of_units = Integer(part.low_squares) + (Integer(-part.high_squares) << 63);
    const Integer size = size_of(part.scale);
    return (of_units + 2 * offset * Integer(part.numbers.sum()) + offset * offset * part.count) * size * size;
  }

 private:
  static int exponent_of(std::uint16_t scale) { return 8 * (scale - Number::first_binary_scale) - 1074; }
  static Integer offset_of(std::uint16_t scale) { return Integer(scale == Number::high_scale ? 1 : 0) << 63; }

  int binary_places_ = 0;
};

/// Divides to 64 bits, and sets the last one if there is a remainder, so that rounding the result to a double is
/// correct.
long double quotient(const Integer& numerator, const Integer& denominator) {
  if (numerator <= 0) return numerator == 0 ? 0 : -quotient(-numerator, denominator);
  const int shift = 63 - static_cast<int>(msb(numerator)) + static_cast<int>(msb(denominator));
  Integer whole;
  Integer rest;
  divide_qr(numerator << std::max(shift, 0), denominator << std::max(-shift, 0), whole, rest);
  return std::ldexp(static_cast<long double>(static_cast<std::uint64_t>(whole) | (rest != 0 ? 1U : 0U)), -shift);
}

}  // namespace

void Measures::clear() {
  parts_.clear();
  count_ = 0;
}

void Measures::add(Query::Lane::Kind kind, std::uint16_t scale, std::uint64_t count, const Summary& summary) {
  if (scale == Number::missing_scale) return;
  Part& own = part(scale);
  if (kind == Query::Lane::Kind::units) {
    own.numbers += summary;
    own.count += count;
    count_ += count;
  } else {
    (kind == Query::Lane::Kind::low_squares ? own.low_squares : own.high_squares) += summary.sum();
  }
}

void Measures::add(const Run& run, bool with_squares) {
  if (run.size() == 0) return;
  Part sums = part(run.scale);
  for (std::size_t index = 0; index != run.size(); ++index) {
    sums.numbers += Summary::of(run[index].units);
    if (!with_squares) continue;
    const auto [low, high] = square_of(run[index].units);
    sums.low_squares += low;
    sums.high_squares += high;
  }
  sums.count += run.size();
  part(run.scale) = sums;
  count_ += run.size();
}

Measures::Part& Measures::part(std::uint16_t scale) {
  const auto found = std::ranges::find(parts_, scale, &Part::scale);
  if (found != parts_.end()) return *found;
  parts_.emplace_back().scale = scale;  // Copying a `Part` from the stack would stall on the stores that built it.
  return parts_.back();
}

// Dividing two integers that doubles hold exactly rounds correctly, so most results need no big integers.
char* Measures::write_quickly(char* out, Function function) const {
  if (count_ <= (function == Function::stddev ? 1 : 0)) return out;
  if (parts_.size() != 1 || parts_[0].scale != Number::usual_scale || function == Function::stddev) return nullptr;
  const Summary& numbers = parts_[0].numbers;
  const __int128_t wide = function == Function::min      ? numbers.least
                          : function == Function::max    ? numbers.most
                          : function == Function::median ? __int128_t{middles_[0].units} + middles_[1].units
                                                         : numbers.sum();
  const std::uint64_t divisor = function == Function::mean ? count_ : function == Function::median ? 2 : 1;
  const auto units = static_cast<std::int64_t>(wide);
  if (units == wide && divisor == 1 && is_shortest_form(units)) return write_decimal(out, units);
  if (wide > exact_in_double || wide < -exact_in_double || divisor > exact_in_double / billion) return nullptr;
  if (const auto count = static_cast<std::int64_t>(divisor); units % count == 0 && is_shortest_form(units / count))
    return write_decimal(out, units / count);
  return write_double(out, static_cast<double>(units) / static_cast<double>(divisor * billion));
}

void Measures::append_slowly(std::string& text, Function function) const {
  const CommonUnit unit(parts_);
  Integer sum;
  Integer squares;
  std::vector<Integer> extremes;
  for (const Part& part : parts_) {
    sum += unit.sum(part.scale, part.numbers.sum(), part.count);
    if (function == Function::stddev) squares += unit.squares(part);
    if (function == Function::min) extremes.push_back(unit.sum(part.scale, part.numbers.least));
    if (function == Function::max) extremes.push_back(unit.sum(part.scale, part.numbers.most));
  }
  const auto append = [&](long double number) { append_double(text, static_cast<double>(number)); };
  if (function == Function::mean) return append(quotient(sum, unit.one() * count_));
  if (function == Function::stddev) {
    return append(std::sqrt(quotient(squares * count_ - sum * sum, unit.one() * unit.one() * count_ * (count_ - 1))));
  }
  if (function == Function::median) {
    return append(
        quotient(unit.sum(middles_[0].scale, middles_[0].units) + unit.sum(middles_[1].scale, middles_[1].units),
                 2 * unit.one()));
  }
  if (!extremes.empty()) sum = function == Function::min ? std::ranges::min(extremes) : std::ranges::max(extremes);
  const auto may_be_whole = [](const Part& part) {
    return part.scale == 0 || part.scale == Number::usual_scale || part.scale == Number::high_scale;
  };
  const bool is_whole = std::ranges::all_of(parts_, may_be_whole) && sum % unit.one() == 0;
  is_whole ? void(text += (sum / unit.one()).str()) : append(quotient(sum, unit.one()));
}

}  // namespace octad::apps
