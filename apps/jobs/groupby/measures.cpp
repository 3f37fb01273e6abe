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
    return scale == Number::high_scale ? one() : one() / powers_of_ten.at(scale);
  }

  [[nodiscard]] Integer sum(std::uint16_t scale, __int128_t units, std::uint64_t count = 1) const {
    return (Integer(units) + offset_of(scale) * count) * size_of(scale);
  }

  [[nodiscard]] Integer squares(const Measures::Part& part) const {
    const Integer offset = offset_of(part.scale);
    const Integer of_units = Integer(part.low_squares) + (Integer(-part.high_squares) << 63);
    const Integer size = size_of(part.scale);
    return (of_units + 2 * offset * Integer(part.numbers.sum()) + offset * offset * part.numbers.count) * size * size;
  }

 private:
  static int exponent_of(std::uint16_t scale) { return 8 * (scale - Number::first_binary_scale) - 1074; }
  static Integer offset_of(std::uint16_t scale) { return scale == Number::high_scale ? Integer(1) << 63 : 0; }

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
  count_ = values_seen_ = 0;
}

void Measures::add(const Detail& detail, const Summary& summary, std::uint64_t rows) {
  if (detail.kind == Detail::Kind::value) {
    if (values_seen_ <= (count_ - 1) / 2) middles_[0] = detail.number;
    if (values_seen_ <= count_ / 2) middles_[1] = detail.number;
    values_seen_ += rows;
  } else if (detail.kind == Detail::Kind::low_squares) {
    part(detail.number.scale).low_squares = summary.sum();
  } else if (detail.kind == Detail::Kind::high_squares) {
    part(detail.number.scale).high_squares = summary.sum();
  } else if (summary.count != 0) {
    parts_.push_back({detail.number.scale, summary});
    count_ += summary.count;
  }
}

Measures::Part& Measures::part(std::uint16_t scale) { return *std::ranges::find(parts_, scale, &Part::scale); }

bool Measures::is_whole() const {
  return std::ranges::all_of(parts_, [](const Part& part) {
    const Summary& numbers = part.numbers;
    if (part.scale != Number::usual_scale) return part.scale == 0 || part.scale == Number::high_scale;
    return numbers.sum() % billion == 0 && numbers.least % billion == 0 && numbers.most % billion == 0;
  });
}

// Dividing two integers that doubles hold exactly rounds correctly, so most results need no big integers.
char* Measures::write_quickly(char* out, Function function) const {
  if (count_ <= (function == Function::stddev ? 1 : 0)) return out;
  if (parts_.size() != 1 || parts_[0].scale != Number::usual_scale || function > Function::max) return nullptr;
  const Summary& numbers = parts_[0].numbers;
  const __int128_t wide = function == Function::min   ? numbers.least
                          : function == Function::max ? numbers.most
                                                      : numbers.sum();
  const std::uint64_t divisor = function == Function::mean ? count_ : 1;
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
    sum += unit.sum(part.scale, part.numbers.sum(), part.numbers.count);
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
  is_whole() ? void(text += (sum / unit.one()).str()) : append(quotient(sum, unit.one()));
}

}  // namespace octad::apps
