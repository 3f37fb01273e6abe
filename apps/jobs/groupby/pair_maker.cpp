#include "jobs/groupby/pair_maker.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace octad::apps {
namespace {

constexpr std::array<std::int64_t, RowBatch::most> no_numbers{};
constexpr std::array<const std::int64_t*, max_lanes> no_lanes{no_numbers.data(), no_numbers.data(), no_numbers.data()};

std::size_t bytes_in(const TextColumn& cells, std::size_t rows) {
  std::size_t bytes = 0;
  for (const std::string_view cell : std::span(cells).first(rows)) bytes += cell.size();
  return bytes;
}

/// Returns room for so many bytes, with padding after them.
char* room_in(std::string& storage, std::size_t bytes) {
  if (storage.size() < bytes + cell_padding) storage.resize(bytes + cell_padding);
  return storage.data();
}

// One copy of a fixed size is much quicker than one of the text's own size, which the CPU cannot predict.
[[gnu::always_inline]] inline char* copy_padded(char* out, std::string_view text) {
  constexpr std::size_t usual = 16;
  std::memcpy(out, text.data(), usual);
  if (text.size() > usual) std::memcpy(out + usual, text.data() + usual, text.size() - usual);
  return out + text.size();
}

}  // namespace

PairMaker::PairMaker(const Query& query, std::size_t width, std::string_view chunk)
    : query_(query),
      lanes_(query.lanes()),
      width_(width),
      number_parts_(query.number_parts(width)),
      escapes_(needs_escapes(chunk)),
      key_cells_(query.keys.size()) {}

PairBatch PairMaker::make(DataScanner& rows, std::size_t part, std::uint32_t section) {
  if (part == 0) join_groups(rows);
  const Tag tag{.part = static_cast<std::uint16_t>(part), .section = section};
  return part < number_parts_ ? make_numbers(rows, tag) : make_distinct(rows, tag);
}

[[gnu::always_inline]] inline char* PairMaker::write_cell(char* out, std::string_view cell) const {
  return escapes_ ? write_escaped(out, cell) : copy_padded(out, cell);
}

void PairMaker::join_groups(DataScanner& rows) {
  if (key_cells_.size() == 1 && !escapes_) return rows.read_text(query_.keys.front(), groups_);
  const std::size_t size = rows.size();
  std::size_t bytes = 0;
  for (std::size_t key = 0; key != key_cells_.size(); ++key) {
    rows.read_text(query_.keys[key], key_cells_[key]);
    bytes += size + bytes_in(key_cells_[key], size) * (escapes_ ? 2 : 1);
  }
  char* out = room_in(group_bytes_, bytes);
  const std::span<const TextColumn> columns = key_cells_;
  for (std::size_t row = 0; row != size; ++row) {
    const char* const start = out;
    const char* end = out;
    for (const TextColumn& cells : columns) {
      end = out = write_cell(out, cells[row]);
      *out++ = '\0';
    }
    groups_[row] = {start, end};
  }
}

const std::int64_t* PairMaker::read_lane(DataScanner& rows, const Query::Lane& lane, std::size_t place) {
  NumberColumn& numbers = measures_.at(lane.measure % max_lanes);
  if (lane.kind == Query::Lane::Kind::units) {
    rows.read_numbers(query_.numeric[lane.measure].column, numbers);
    return numbers.units.data();
  }
  const std::size_t half = lane.kind == Query::Lane::Kind::high_squares ? 1 : 0;
  std::ranges::transform(std::span(numbers.units).first(rows.size()), squares_.at(place).begin(),
                         [half](std::int64_t units) { return square_of(units)[half]; });
  return squares_.at(place).data();
}

PairBatch PairMaker::make_numbers(DataScanner& rows, Tag tag) {
  PairBatch pairs{rows.size(), groups_.data(), no_lanes};
  std::array<const std::uint16_t*, max_lanes> scales{};
  for (std::size_t place = 0, lane = tag.part * width_; place != width_ && lane != lanes_.size(); ++place, ++lane) {
    pairs.lanes.at(place) = read_lane(rows, lanes_[lane], place);
    const NumberColumn& numbers = measures_.at(lanes_[lane].measure % max_lanes);
    if (!numbers.is_usual) scales.at(place) = numbers.scales.data();
  }
  if (tag.part == 0 && tag.section == 0 && scales == decltype(scales){}) return pairs;

  char* out = room_in(key_bytes_, bytes_in(groups_, pairs.size) + pairs.size * Tag::room);
  for (std::size_t row = 0; row != pairs.size; ++row) {
    for (std::size_t place = 0; place != max_lanes; ++place) {
      if (scales[place] != nullptr) tag.set_scale(place, scales[place][row]);
    }
    const char* const start = out;
    out = tag.write(copy_padded(out, groups_[row]));
    keys_[row] = {start, out};
  }
  pairs.keys = keys_.data();
  return pairs;
}

PairBatch PairMaker::make_distinct(DataScanner& rows, Tag tag) {
  const std::size_t size = rows.size();
  TextColumn cells;
  rows.read_text(query_.counted[tag.part - number_parts_].column, cells);
  char* out = room_in(key_bytes_, bytes_in(groups_, size) + bytes_in(cells, size) * (escapes_ ? 2 : 1) +
                                      size * (1 + part_bytes + Tag::room));
  PairBatch pairs{0, keys_.data(), no_lanes};
  for (std::size_t row = 0; row != size; ++row) {
    if (cells[row].empty()) continue;
    const char* const start = out;
    out = copy_padded(out, groups_[row]);
    *out++ = '\0';
    std::memcpy(out, &tag.part, part_bytes);
    out = Tag{.section = tag.section}.write(write_cell(out + part_bytes, cells[row]));
    keys_[pairs.size++] = {start, out};
  }
  return pairs;
}

}  // namespace octad::apps
