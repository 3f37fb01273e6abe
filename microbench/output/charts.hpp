#pragma once

#include <octad/stats.hpp>
#include <string>
#include <vector>

// Each chart is drawn as an SVG element that needs no external style sheet, font or script.

namespace octad::microbench {

struct LineChart {
  struct Sample {
    double value = 0;
    double least = 0;
    double most = 0;
  };
  struct Series {
    std::string name;
    std::vector<Sample> samples{};  ///< One sample for each tick.
  };

  [[nodiscard]] std::string svg() const;

  std::string title;
  std::string x_name;
  std::string y_name;
  std::vector<std::string> ticks;  ///< Ticks that are numbers or sizes are placed by their values.
  std::vector<Series> series{};
};

struct BreakdownChart {
  struct Bar {
    std::string name;
    std::string remark;  ///< The text to the right of the bar.
    Stats::Breakdown shares;
  };

  [[nodiscard]] std::string svg() const;

  std::string title;
  std::vector<Bar> bars{};
};

/// A grid that shows, for each pair of values of two axes, whether hash or sort grouping is faster.
struct WinnerMap {
  struct Cell {
    std::string winner;  ///< "hash", "sort" or "tie".
    double margin = 1;
    std::string remark;
  };

  [[nodiscard]] std::string svg() const;

  std::string title;
  std::string row_name;
  std::string column_name;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<Cell> cells{};  ///< Row by row.
};

}  // namespace octad::microbench
