#include "jit/jit.hpp"

#include <fstream>
#include <octad/error.hpp>
#include <sstream>

#include "os/descriptor.hpp"

namespace octad::detail {

std::shared_ptr<Module> Jit::build(const std::string& source, const std::string& options) {
  const std::string key = compiler_.identity() + '\0' + options + '\0' + source;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Module>& module = built_[key];
  if (!module) module = from_cache(key);
  if (module) return module;
  module = compiler_.compile(source, options);
  if (const std::string binary = module->binary(); !binary.empty()) cache_.store(key, binary);
  return module;
}

std::shared_ptr<Module> Jit::load(const std::filesystem::path& binary) {
  std::ifstream file(binary, std::ios::binary);
  if (!file) throw_errno(binary.native());
  std::ostringstream contents;
  if (!(contents << file.rdbuf())) throw Error(binary.string() + ": it is empty, or cannot be read");
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Module>& module = loaded_[contents.str()];
  try {
    if (!module) module = compiler_.load(contents.view());
  } catch (const Error& error) {
    throw Error(binary.string() + ": " + error.what());
  }
  return module;
}

std::shared_ptr<Module> Jit::from_cache(const std::string& key) {
  const std::optional<std::string> binary = cache_.find(key);
  try {
    return binary ? compiler_.load(*binary) : nullptr;
  } catch (const Error&) {
    return nullptr;  // The driver may have changed while its identity stayed the same, so compile again.
  }
}

}  // namespace octad::detail
