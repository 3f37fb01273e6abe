#pragma once

#include <octad/stats.hpp>
#include <string>
#include <vector>

// Plots as SVG elements that need no style sheet, font or script from elsewhere.

namespace octad::microbench {

struct LineChart {
  struct Sample {
    double value = 0;
    double least = 0;
    double most = 0;
  };
  struct Series {
    std::string name;
    std::vector<Sample> samples{};  ///< One for each tick.
  };

  [[nodiscard]] std::string svg() const;

  std::string title;
  std::string x_name;
  std::string y_name;
  std::vector<std::string> ticks;  ///< Placed by their values, if they are numbers or sizes.
  std::vector<Series> series{};
};

struct BreakdownChart {
  struct Bar {
    std::string name;
    std::string remark;  ///< Shown after it.
    Stats::Breakdown shares;
  };

  [[nodiscard]] std::string svg() const;

  std::string title;
  std::vector<Bar> bars{};
};

/// Which of two rivals wins over a grid.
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
