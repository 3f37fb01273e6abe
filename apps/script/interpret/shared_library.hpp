#pragma once

#include <dlfcn.h>

#include <initializer_list>

namespace octad::script {

/// A shared library that few runs need, and that is slow to load. It stays until the process ends.
class SharedLibrary {
 public:
  /// The first of these that loads.
  SharedLibrary(std::initializer_list<const char*> files) {
    for (const char* const file : files) {
      if (handle_ == nullptr) handle_ = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    }
  }

  /// Null if it, or the library, is missing.
  template <class Function>
  [[nodiscard]] Function* find(const char* name) const {
    return handle_ != nullptr ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }

 private:
  void* handle_ = nullptr;
};

}  // namespace octad::script
