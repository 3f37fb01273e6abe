#include "jobs/numeric/products.hpp"

#include <algorithm>

#include "jobs/product.hpp"
#include "jobs/runner/devices.hpp"

namespace octad::apps {

namespace {

constexpr std::size_t most_band_cells = std::size_t{1} << 22;
constexpr std::size_t group_rows = std::size_t{Product::group_tiles} * Product::tile_rows;

std::size_t divide_up(std::size_t size, std::size_t piece) { return (size + piece - 1) / piece; }

/// Copies a matrix into panels of `width` rows, each stored column by column. The last panel is padded with zeros.
std::vector<double> in_panels(Runtime& runtime, const Matrix& matrix, std::size_t width) {
  const std::size_t panels = divide_up(matrix.rows(), width);
  std::vector<double> cells(panels * width * matrix.columns);
  parallel_for(runtime, panels, [&](std::size_t panel) {
    for (std::size_t row = panel * width; row < std::min((panel + 1) * width, matrix.rows()); ++row) {
      for (std::size_t column = 0; column < matrix.columns; ++column)
        cells[(panel * matrix.columns + column) * width + row % width] = matrix.row(row)[column];
    }
  });
  return cells;
}

void place_tiles(const Result<Product::Key, Product::Value>& tiles, Matrix& band) {
  for (const auto& [corner, tile] : tiles) {
    const auto [row, column] = corner;
    const std::size_t width = std::min<std::size_t>(Product::tile_columns, band.columns - column);
    for (std::size_t i = 0; i < std::min<std::size_t>(Product::tile_rows, band.rows() - row); ++i)
      std::copy_n(tile.cells[i], width, &band.row(row + i)[column]);
  }
}

}  // namespace

Matrix transposed(const Matrix& matrix) {
  Matrix turned{matrix.rows(), std::vector<double>(matrix.cells.size())};
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (std::size_t column = 0; column < matrix.columns; ++column) turned.row(column)[row] = matrix.row(row)[column];
  }
  return turned;
}

void multiply_rows(Runner& runner, const Matrix& left, const Matrix& right, Wanted wanted,
                   const std::function<void(const Band&)>& take) {
  Runtime& runtime = runner.cluster().runtime();
  const std::vector<double> left_panels = in_panels(runtime, left, Product::tile_rows);
  const std::vector<double> right_panels = in_panels(runtime, right, Product::tile_columns);
  const std::size_t depth = left.columns;
  // A band is held twice, as tiles and as rows, and what takes it needs room too.
  const std::size_t band_cells = std::min(runner.memory() / 16 / sizeof(double), most_band_cells);
  const std::size_t band_rows = divide_up(band_cells, group_rows * std::max<std::size_t>(right.rows(), 1)) * group_rows;
  Band band;
  for (; band.first_row < left.rows(); band.first_row += band_rows) {
    if (wanted == Wanted::upper_triangle) band.first_column = band.first_row;
    const std::size_t rows = std::min(band_rows, left.rows() - band.first_row);
    band.cells.columns = right.rows() - band.first_column;
    band.cells.cells.resize(rows * band.cells.columns);

    const std::size_t column_tiles = divide_up(band.cells.columns, Product::tile_columns);
    const Product job{
        {{},
         std::span(left_panels)
             .subspan(band.first_row * depth, divide_up(rows, Product::tile_rows) * Product::tile_rows * depth),
         std::span(right_panels).subspan(band.first_column * depth),
         rows,
         depth,
         column_tiles}};
    const auto tiles = indices(divide_up(rows, group_rows) * Product::group_tiles * column_tiles);
    const double done = static_cast<double>(band.first_row) / static_cast<double>(left.rows());
    place_tiles(runner.run_step(on_devices(job), tiles, done), band.cells);
    take(band);
  }
}

}  // namespace octad::apps
