#pragma once

#include <filesystem>
#include <functional>

namespace octad::apps {

/// A file's name until it is renamed. The file is removed with this object, or by a signal that ends the process.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  [[nodiscard]] bool exists() const { return !path_.empty(); }

  // `create` and `rename_to` return false, with `errno` set, if they fail.
  /// Chooses a name in `folder`, and passes it to `make`, which creates or links a file under that name.
  bool create(const std::filesystem::path& folder, const std::function<bool(const char*)>& make);
  bool rename_to(const std::filesystem::path& target);

  /// Removes every temporary name, for a process that is about to end without unwinding. It keeps the lock, so any
  /// later use of a `TemporaryName` blocks until that end.
  static void remove_all();

 private:
  void forget();

  std::filesystem::path path_;
  TemporaryName* next_ = nullptr;
};

}  // namespace octad::apps
