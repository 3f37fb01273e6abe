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
  /// Returns what `Compiler::load` takes, or an empty string if the module cannot be saved.
  [[nodiscard]] virtual std::string binary() const = 0;
};

/// Compiles source to modules for one target. Every failure is an `Error`.
class Compiler {
 public:
  virtual ~Compiler() = default;
  /// Describes all that a binary depends on beside its source and options: the compiler's version, and its target.
  [[nodiscard]] virtual std::string identity() const = 0;
  /// If the source does not compile, the error holds the compiler's log.
  virtual std::shared_ptr<Module> compile(const std::string& source, const std::string& options) = 0;
  virtual std::shared_ptr<Module> load(std::string_view binary) = 0;
};

/// Compiles each generated source only once. It looks for the module in memory, then in the cache on disk.
class Jit {
 public:
  explicit Jit(Compiler& compiler, CodeCache cache = CodeCache()) : compiler_(compiler), cache_(std::move(cache)) {}

  std::shared_ptr<Module> build(const std::string& source, const std::string& options);
  /// Loads a binary that was compiled elsewhere.
  std::shared_ptr<Module> load(const std::filesystem::path& binary);

 private:
  std::shared_ptr<Module> from_cache(const std::string& key);

  Compiler& compiler_;
  CodeCache cache_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Module>> built_;   // The key is that of the cache on disk.
  std::map<std::string, std::shared_ptr<Module>> loaded_;  // The key is the binary itself.
};

}  // namespace octad::detail
