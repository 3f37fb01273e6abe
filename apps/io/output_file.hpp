#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace octad::apps {

/// Where output goes. A regular file is written without a name, and takes the old one's place only at `commit`.
class OutputFile {
 public:
  /// With no path, or "-", standard output.
  explicit OutputFile(const std::optional<std::string>& path = std::nullopt);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void open_replacement();
  void keep_owner_and_mode();
  void name_replacement();
  [[noreturn]] void fail() const;

  std::string name_ = "standard output";
  int descriptor_ = 1;
  bool owned_ = false;
  std::filesystem::path target_;     // Of a replacement.
  std::filesystem::path temporary_;  // The replacement's name, while it has one of its own.
};

}  // namespace octad::apps
