#pragma once

#include <array>
#include <map>

#include "script/interpret/indexing.hpp"
#include "script/interpret/workspace.hpp"

namespace octad::script {

/// The error's text for a private variable that an iteration reads before it sets it.
std::string read_before_set_diagnostic(std::string_view name);

/// Finds any dependence in an interpreted parfor, whose iterations run in order. It keeps a shadow of each shared
/// matrix, which takes as much memory as the matrix. The interpreter reports every use of a variable, and the call
/// throws if that use makes a dependence.
class DependenceChecker {
 public:
  DependenceChecker(const Statement& loop, const Iterations& iterations, const Workspace& workspace);

  void begin_iteration(double k) { current_ = k + 1; }
  void replace(Slot slot);
  void read(Slot slot, const Selection& selection);
  /// Call this after the assignment, which may have grown the matrix.
  void write(Slot slot, const Selection& selection);
  void read_size(Slot slot, Extent::Dimensions dimensions);

 private:
  // Which iterations have used a shared matrix. They are numbered from 1, and 0 means none. The two arrays hold the
  // first iteration to read and the first to change the matrix's height (element 0) and width (element 1).
  struct Shadow {
    Matrix users;  // Each element's writer, or the negative of its first reader.
    std::array<double, 2> size_readers{};
    std::array<double, 2> resizers{};
  };

  /// Throws for a private variable that this iteration has not set. Returns null unless the variable is shared.
  Shadow* use(Slot slot);
  void touch(Slot slot, Shadow& shadow, const Selection& selection, bool writes);
  void use_size(Slot slot, double& first_user, double opposite_user) const;
  [[nodiscard]] std::string describe(double iteration) const;

  const Iterations& iterations_;
  const Workspace& workspace_;
  Slot counter_;
  std::map<Slot, Shadow> shadows_;
  std::map<Slot, double> setters_;  // The last iteration to set each upward-exposed variable.
  double current_ = 0;
};

}  // namespace octad::script
