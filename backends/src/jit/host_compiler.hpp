#pragma once

#include <filesystem>

#include "jit/jit.hpp"

namespace octad::detail {

/// A shared object, loaded from memory.
class HostModule final : public Module {
 public:
  explicit HostModule(std::string_view binary);
  HostModule(const HostModule&) = delete;
  HostModule& operator=(const HostModule&) = delete;
  ~HostModule() override;

  [[nodiscard]] std::string binary() const override { return binary_; }

  /// Finds an `extern "C"` function or variable, or throws. The address is valid for as long as the module lives.
  template <class T>
  [[nodiscard]] T* find(const std::string& name) const {
    return reinterpret_cast<T*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const std::string& name) const;

  std::string binary_;
  void* library_ = nullptr;
};

/// The system's C++ compiler, which makes `HostModule`s. It runs with no shell, and its input and output are files in
/// memory. Options are separated by single spaces. They come after the source, so they may name libraries.
class HostCompiler final : public Compiler {
 public:
  /// Returns $OCTAD_CXX if that is set, and otherwise the first of c++, g++ and clang++ on the PATH. The path is empty
  /// if there is no such program.
  static std::filesystem::path usual_program();

  explicit HostCompiler(std::filesystem::path program = usual_program());

  [[nodiscard]] bool available() const { return !program_.empty(); }
  /// The identity covers this CPU and its C library, because of `-march=native`. Finding it starts no process.
  [[nodiscard]] std::string identity() const override { return identity_; }
  std::shared_ptr<Module> compile(const std::string& source, const std::string& options) override;
  std::shared_ptr<Module> load(std::string_view binary) override { return std::make_shared<HostModule>(binary); }

 private:
  std::filesystem::path program_;
  std::string identity_;
};

}  // namespace octad::detail
