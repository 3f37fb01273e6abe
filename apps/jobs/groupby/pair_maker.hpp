#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/csv/data_scanner.hpp"
#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"

namespace octad::apps {

/// One part's pairs for a batch of rows. The keys are padded, as a `PaddedView` must be.
struct PairBatch {
  template <std::size_t... lane>
  [[nodiscard, gnu::always_inline]] auto units_at([[maybe_unused]] std::size_t row,
                                                  std::index_sequence<lane...> /*lanes*/) const {
    return std::array<std::int64_t, sizeof...(lane)>{lanes[lane][row]...};
  }

  std::size_t size;
  const std::string_view* keys;
  std::array<const std::int64_t*, max_lanes> lanes;
};

/// Turns the rows of one chunk into pairs of `width` lanes, column by column.
class PairMaker {
 public:
  PairMaker(const Query& query, std::size_t width, std::string_view chunk);

  [[nodiscard]] std::size_t parts() const { return number_parts_ + query_.counted.size(); }
  /// Must be called for a batch's parts in turn. The pairs are valid until the next call.
  PairBatch make(DataScanner& rows, std::size_t part, std::uint32_t section);

 private:
  void join_groups(DataScanner& rows);
  PairBatch make_numbers(DataScanner& rows, Tag tag);
  PairBatch make_distinct(DataScanner& rows, Tag tag);
  const std::int64_t* read_lane(DataScanner& rows, const Query::Lane& lane, std::size_t place);
  char* write_cell(char* out, std::string_view cell) const;

  const Query& query_;
  std::vector<Query::Lane> lanes_;
  std::size_t width_;
  std::size_t number_parts_;
  bool escapes_;

  std::vector<TextColumn> key_cells_;
  TextColumn groups_;
  TextColumn keys_;
  std::string group_bytes_;
  std::string key_bytes_;
  std::array<NumberColumn, max_lanes> measures_;  // The last few that were read, each at its number modulo their count.
  std::array<std::array<std::int64_t, RowBatch::most>, max_lanes> squares_;
};

}  // namespace octad::apps
