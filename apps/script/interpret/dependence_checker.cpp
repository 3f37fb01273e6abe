#include "script/interpret/dependence_checker.hpp"

namespace octad::script {

std::string read_before_set_diagnostic(std::string_view name) {
  return fmt::format(
      "dependence between iterations: one reads `{}` before it sets it, and it is no reduction by +, *, min or max",
      name);
}

DependenceChecker::DependenceChecker(const Statement& loop, const Iterations& iterations, const Workspace& workspace)
    : iterations_(iterations), workspace_(workspace), counter_(loop.targets.front().slot) {
  for (const Slot slot : loop.info.shared) shadows_[slot].users = Matrix(workspace[slot].shape());
  for (const Slot slot : loop.info.upward_exposed) setters_[slot] = 0;
}

void DependenceChecker::replace(Slot slot) {
  if (const auto setter = setters_.find(slot); setter != setters_.end()) setter->second = current_;
}

void DependenceChecker::read(Slot slot, const Selection& selection) {
  if (Shadow* const shadow = use(slot)) touch(slot, *shadow, selection, false);
}

void DependenceChecker::write(Slot slot, const Selection& selection) {
  Shadow* const shadow = use(slot);
  if (shadow == nullptr) return;
  const Shape shape = workspace_[slot].shape();
  if (shape.rows != shadow->users.rows()) use_size(slot, shadow->resizers[0], shadow->size_readers[0]);
  if (shape.columns != shadow->users.columns()) use_size(slot, shadow->resizers[1], shadow->size_readers[1]);
  shadow->users.resize(shape);
  touch(slot, *shadow, selection, true);
}

void DependenceChecker::read_size(Slot slot, Extent::Dimensions dimensions) {
  Shadow* const shadow = use(slot);
  if (shadow == nullptr) return;
  if ((dimensions & Extent::height) != 0) use_size(slot, shadow->size_readers[0], shadow->resizers[0]);
  if ((dimensions & Extent::width) != 0) use_size(slot, shadow->size_readers[1], shadow->resizers[1]);
}

DependenceChecker::Shadow* DependenceChecker::use(Slot slot) {
  if (const auto setter = setters_.find(slot); setter != setters_.end() && setter->second != current_)
    throw Error(read_before_set_diagnostic(workspace_.names[slot]));
  const auto found = shadows_.find(slot);
  return found != shadows_.end() ? &found->second : nullptr;
}

void DependenceChecker::touch(Slot slot, Shadow& shadow, const Selection& selection, bool writes) {
  const std::span<double> users = shadow.users.mutable_elements();
  const std::size_t rows = shadow.users.rows();
  selection.for_each(shadow.users.shape(), [&](std::size_t place) {
    double& user = users[place];
    if (user != 0 && fabs(user) != current_ && (writes || user > 0)) {
      refuse(
          "dependence between iterations: {} {} {}({}), which {} {}", describe(current_), writes ? "writes" : "reads",
          workspace_.names[slot],
          selection.is_linear ? std::to_string(place + 1) : fmt::format("{}, {}", place % rows + 1, place / rows + 1),
          describe(fabs(user)), user > 0 ? "writes" : "reads");
    }
    if (writes || user == 0) user = writes ? current_ : -current_;
  });
}

void DependenceChecker::use_size(Slot slot, double& first_user, double opposite_user) const {
  if (opposite_user != 0 && opposite_user != current_)
    refuse("dependence between iterations: one uses the size of `{}`, and another grows it", workspace_.names[slot]);
  if (first_user == 0) first_user = current_;
}

std::string DependenceChecker::describe(double iteration) const {
  return iterations_.describe(workspace_.names[counter_], iteration - 1);
}

}  // namespace octad::script
