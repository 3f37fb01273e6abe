#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "jit/code_cache.hpp"

namespace octad::detail {

/// Code that is ready to run.
class Module {
 public:
  virtual ~Module() = default;
  /// What `Compiler::load` takes. Empty if there is no such thing.
  [[nodiscard]] virtual std::string binary() const = 0;
};

/// Every failure is an `Error`.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// All that a binary depends on beside its source and options: the compiler's version, and what it compiles for.
  [[nodiscard]] virtual std::string identity() const = 0;
  /// Its error holds the compiler's log.
  virtual std::shared_ptr<Module> compile(const std::string& source, const std::string& options) = 0;
  virtual std::shared_ptr<Module> load(std::string_view binary) = 0;
};

/// Builds generated source once: a module comes from memory, else from the cache on disk, else from the compiler.
class Jit {
 public:
  explicit Jit(Compiler& compiler, CodeCache cache = CodeCache()) : compiler_(compiler), cache_(std::move(cache)) {}

  std::shared_ptr<Module> build(const std::string& source, const std::string& options);
  /// For what was compiled elsewhere.
  std::shared_ptr<Module> load(const std::filesystem::path& binary);

 private:
  std::shared_ptr<Module> from_cache(const std::string& key);

  Compiler& compiler_;
  CodeCache cache_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Module>> built_;   // By their key in the cache.
  std::map<std::string, std::shared_ptr<Module>> loaded_;  // By their binary.
};

}  // namespace octad::detail
