// Stands in for NVRTC: generated CUDA becomes a shared object, which library.cpp loads.
#include "cuda/compiler.hpp"

#include "jit/host_compiler.hpp"

namespace octad::detail {
namespace {

constexpr std::string_view stand_ins =
#include "kernel_entry.h.text"
//
#include "generated.h.text"
    ;

class SimulatedNvrtc final : public Compiler {
 public:
  [[nodiscard]] std::string identity() const override { return host_.identity().append(stand_ins); }

  std::shared_ptr<Module> compile(const std::string& source, const std::string& /*options*/) override {
    return host_.compile(std::string(stand_ins).append(source), "-std=c++17 -O1 -ffp-contract=off -w");
  }

  std::shared_ptr<Module> load(std::string_view binary) override { return host_.load(binary); }

 private:
  HostCompiler host_{OCTAD_SIMULATOR_CXX};
};

}  // namespace

std::unique_ptr<Compiler> make_cuda_compiler(int /*architecture*/) { return std::make_unique<SimulatedNvrtc>(); }

}  // namespace octad::detail
