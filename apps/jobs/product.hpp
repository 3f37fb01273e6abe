#pragma once

#include <octad/octad.hpp>

#include "jobs/in_vectors.hpp"

namespace octad::apps {

// Maps an index to one tile of a band of a matrix product. Both factors are stored in panels as wide as a tile, so that
// a tile's sums stay in registers. Consecutive indices cover a group of rows, which stays in cache while all the
// columns go by.
// NOLINTBEGIN(modernize-*): a portable job is also compiled as C.
// clang-format off
OCTAD_PORTABLE_JOB(PortableProduct,
  enum { tile_rows = 4, tile_columns = 8, group_tiles = 16 };
  typedef ulong Item;
  typedef OCTAD_PAIR(ulong, ulong) Key;  // The tile's first row and column.
  typedef struct { double cells[tile_rows][tile_columns]; } Value;

  OCTAD_PARAMETERS(
    OCTAD_ARRAY(double) left;
    OCTAD_ARRAY(double) right;
    ulong rows;
    ulong depth;
    ulong column_tiles;
  )
  OCTAD_SIDE_DATA(left, right)

  OCTAD_MAP(Item index) {
    const ulong group = index / group_tiles / this->column_tiles;
    const Key corner = {(group * group_tiles + index % group_tiles) * tile_rows, index / group_tiles % this->column_tiles * tile_columns};
    if (corner.first >= this->rows) return;
    Value tile = {{{0}}};
    for (ulong k = 0; k < this->depth; ++k) {
      for (ulong row = 0; row < tile_rows; ++row) {
        const double factor = this->left[corner.first * this->depth + k * tile_rows + row];
        for (ulong column = 0; column < tile_columns; ++column) {
          tile.cells[row][column] += factor * this->right[corner.second * this->depth + k * tile_columns + column];
        }
      }
    }
    emit(corner, tile);
  }
);
// clang-format on
// NOLINTEND(modernize-*)

using Product = InVectors<PortableProduct>;
template <>
bool Product::map_in_vectors(std::uint64_t index, Emitted& pair) const;

}  // namespace octad::apps
