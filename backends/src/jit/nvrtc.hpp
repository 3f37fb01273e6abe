#pragma once

#include "jit/jit.hpp"

namespace octad::detail {

/// NVIDIA's run-time compiler, which is loaded on first use. It needs no driver, since its modules are cubins that no
/// device has loaded yet. Options are separated by single spaces.
class Nvrtc final : public Compiler {
 public:
  static bool available();

  /// `architecture` is a compute capability, such as 75.
  explicit Nvrtc(int architecture) : architecture_(architecture) {}

  [[nodiscard]] std::string identity() const override;
  std::shared_ptr<Module> compile(const std::string& source, const std::string& options) override;
  std::shared_ptr<Module> load(std::string_view binary) override;

 private:
  int architecture_;
};

}  // namespace octad::detail
