#include "jobs/groupby/query.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace octad::apps {
namespace {

/// Each may take two parts, whose numbers must fit a tag.
constexpr std::size_t max_measures = 0x7FFF;

/// Returns the index of the element that projects to `wanted`, after appending `item` if there is none.
template <class T>
std::size_t place_of(std::vector<T>& all, const auto& wanted, auto projection, T item) {
  const auto place = static_cast<std::size_t>(std::ranges::find(all, wanted, projection) - all.begin());
  if (place == max_measures) throw std::invalid_argument("that is too many columns");
  if (place == all.size()) all.push_back(std::move(item));
  return place;
}

}  // namespace

void Query::add_key(const std::string& name) { keys.push_back(place_of(names, name, std::identity{}, name)); }

bool Query::keeps_values() const { return std::ranges::any_of(numeric, &Measure::needs_values); }

bool Query::needs_extremes() const { return std::ranges::any_of(numeric, &Measure::needs_extremes); }

std::vector<Query::Lane> Query::lanes() const {
  const bool folds = !keeps_values();
  std::vector<Lane> all;
  for (std::size_t measure = 0; measure != numeric.size(); ++measure) {
    all.push_back({measure, Lane::Kind::units});
    if (folds && numeric[measure].needs_squares)
      all.insert(all.end(), {{measure, Lane::Kind::low_squares}, {measure, Lane::Kind::high_squares}});
  }
  return all;
}

std::size_t Query::number_parts(std::size_t width) const {
  return width == 0 ? 1 : (lanes().size() + width - 1) / width;
}

void Query::add_aggregate(Function function, const std::string& name) {
  if (function == Function::count) return aggregates.push_back({function, 0, "count"});

  const std::size_t column = place_of(names, name, std::identity{}, name);
  std::vector<Measure>& measures = function == Function::distinct ? counted : numeric;
  const std::size_t measure = place_of(measures, column, &Measure::column, Measure{column});
  measures[measure].needs_extremes |= function == Function::min || function == Function::max;
  measures[measure].needs_squares |= function == Function::stddev;
  measures[measure].needs_values |= function == Function::median;
  aggregates.push_back(
      {function, measure, fmt::format("{}({})", function_names.at(static_cast<std::size_t>(function)), name)});
}

}  // namespace octad::apps
