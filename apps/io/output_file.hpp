#pragma once

#include <cerrno>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "io/temporary_name.hpp"

namespace octad::apps {

/// A destination for output. A regular file is written without a name, and replaces the old one only at `commit`.
class OutputFile {
 public:
  /// No path, or "-", means standard output.
  explicit OutputFile(const std::optional<std::string>& path = std::nullopt);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();
  /// Whether `commit` would replace the file that `path` names, or make it.
  [[nodiscard]] bool replaces(const std::filesystem::path& path) const;

 private:
  void open_replacement();
  void keep_owner_and_mode();
  void check_delayed_writes() const;
  void put_in_place();
  [[noreturn]] void fail(int error = errno, std::string_view context = "") const;

  std::string name_ = "standard output";
  int descriptor_ = 1;
  bool owned_ = false;
  // These three are used only when a regular file is replaced.
  std::filesystem::path target_;
  TemporaryName temporary_;
  int folder_ = -1;
};

}  // namespace octad::apps
