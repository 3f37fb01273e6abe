#pragma once

#include <filesystem>
#include <functional>

namespace octad::apps {

/// A name that a file has until it is renamed. It is removed with this object, or by a signal that ends the process.
class TemporaryName {
 public:
  TemporaryName() = default;
  TemporaryName(const TemporaryName&) = delete;
  TemporaryName& operator=(const TemporaryName&) = delete;
  ~TemporaryName();

  [[nodiscard]] bool exists() const { return !path_.empty(); }

  // These return false, with `errno` set, if they fail.
  /// `make` gives a file the new name that it is passed.
  bool create(const std::filesystem::path& folder, const std::function<bool(const char*)>& make);
  bool rename_to(const std::filesystem::path& target);

  /// For a process that is about to end without unwinding: from here on, any other use waits for that end.
  static void remove_all();

 private:
  void forget();

  std::filesystem::path path_;
  TemporaryName* next_ = nullptr;
};

}  // namespace octad::apps
