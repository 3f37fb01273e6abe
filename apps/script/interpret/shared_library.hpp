#pragma once

#include <dlfcn.h>

#include <initializer_list>

namespace octad::script {

/// A library that is loaded at run time, because it is slow to load and few scripts need it. It is never unloaded.
class SharedLibrary {
 public:
  /// Loads the first of these files that can be loaded.
  SharedLibrary(std::initializer_list<const char*> files) {
    for (const char* const file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    }
  }

  /// Returns null if the function or the whole library is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace octad::script
