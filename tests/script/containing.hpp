#pragma once

#include <ostream>
#include <string_view>

namespace octad::test {

/// Compares equal to any text that contains `part`, so that a failed check shows both texts.
struct Containing {
  friend bool operator==(std::string_view whole, Containing wanted) {
    return whole.find(wanted.part) != std::string_view::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, Containing wanted) { return out << "..." << wanted.part << "..."; }

  std::string_view part;
};

}  // namespace octad::test
