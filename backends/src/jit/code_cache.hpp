#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "jit/tuning.hpp"

namespace octad::detail {

/// Keeps what is slow to make, such as compiled code, on disk between runs. Any number of processes may use it at once.
/// It never fails: an entry that is damaged, half written or unreadable is simply not found.
class CodeCache {
 public:
  /// Returns `octad` under $XDG_CACHE_HOME or ~/.cache. If neither is known, the path is empty, and nothing is kept.
  static std::filesystem::path usual_folder();

  /// A folder that others could write to is not used, since its entries will be run.
  explicit CodeCache(std::filesystem::path folder = usual_folder(), std::size_t most_bytes = tuning::code_cache_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
  /// Replaces the key's entry, and drops the least recently used entries if the cache has grown too large.
  void store(std::string_view key, std::string_view value) const;

 private:
  [[nodiscard]] bool is_private() const;
  [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;
  void trim() const;

  std::filesystem::path folder_;
  std::size_t most_bytes_;
};

}  // namespace octad::detail
