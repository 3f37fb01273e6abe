#pragma once

#include <array>
#include <map>

#include "script/interpret/indexing.hpp"
#include "script/interpret/workspace.hpp"

namespace octad::script {

/// What is wrong with a private variable that is read too soon.
std::string read_before_set_diagnostic(std::string_view name);

/// Finds any dependence in a parfor, as its iterations are evaluated in order. It takes as much memory as the shared
/// matrices do. Each call ignores other variables, and throws for a dependence.
class DependenceChecker {
 public:
  DependenceChecker(const Statement& loop, const Iterations& iterations, const Workspace& workspace);

  void begin_iteration(double k) { current_ = k + 1; }
  void replace(Slot slot);
  void read(Slot slot, const Selection& selection);
  /// After the assignment.
  void write(Slot slot, const Selection& selection);
  void read_size(Slot slot, Extent::Dimensions dimensions);

 private:
  // An iteration is known by its number from 1, and 0 is none.
  struct Shadow {
    Matrix users;  // Each element's writer, or the negative of its first reader.
    std::array<double, 2> size_readers{};
    std::array<double, 2> resizers{};
  };

  /// Null unless it is shared.
  Shadow* use(Slot slot);
  void touch(Slot slot, Shadow& shadow, const Selection& selection, bool writes);
  void use_size(Slot slot, double& first_user, double opposite_user) const;
  [[nodiscard]] std::string describe(double iteration) const;

  const Iterations& iterations_;
  const Workspace& workspace_;
  Slot counter_;
  std::map<Slot, Shadow> shadows_;
  std::map<Slot, double> setters_;  // The last of each doubtful variable.
  double current_ = 0;
};

}  // namespace octad::script
