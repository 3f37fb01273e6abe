// An entry's file holds a line with the sizes and a checksum, then the whole key, then the value. It is written in
// place, so no temporary file can be left behind; the checksum tells a reader when it is not complete yet.
#include "jit/code_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <vector>

namespace octad::detail {
namespace {

constexpr std::string_view entry_extension = ".built";

std::string header_of(std::string_view key, std::string_view value) {
  boost::crc_32_type checksum;
  checksum.process_bytes(value.data(), value.size());
  return "octad " + std::to_string(key.size()) + ' ' + std::to_string(value.size()) + ' ' +
         std::to_string(checksum.checksum()) + '\n' + std::string(key);
}

}  // namespace

std::filesystem::path CodeCache::usual_folder() {
  const auto absolute = [](const char* name) {
    const char* const value = secure_getenv(name);
    return std::filesystem::path(value != nullptr && *value == '/' ? value : "");
  };
  if (const auto cache = absolute("XDG_CACHE_HOME"); !cache.empty()) return cache / "octad";
  if (const auto home = absolute("HOME"); !home.empty()) return home / ".cache/octad";
  return {};
}

std::optional<std::string> CodeCache::find(std::string_view key) const {
  std::error_code ignored;
  const std::filesystem::path path = path_of(key);
  if (!is_private() || std::filesystem::file_size(path, ignored) > most_bytes_) return {};
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  const std::string_view value = entry.substr(std::min(entry.find('\n') + 1 + key.size(), entry.size()));
  if (entry.substr(0, entry.size() - value.size()) != header_of(key, value)) return {};
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
  return std::string(value);
}

void CodeCache::store(std::string_view key, std::string_view value) const {
  std::error_code ignored;
  std::filesystem::create_directories(folder_.parent_path(), ignored);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!is_private()) return;
  const std::filesystem::path path = path_of(key);
  const std::string entry = header_of(key, value).append(value);
  std::filesystem::remove(path, ignored);
  // The file is created exclusively, so that two writers never share it.
  if (std::FILE* const file = std::fopen(path.c_str(), "wbxe")) {
    const bool written = std::fwrite(entry.data(), 1, entry.size(), file) == entry.size();
    if (std::fclose(file) != 0 || !written) std::filesystem::remove(path, ignored);
  }
  trim();
}

bool CodeCache::is_private() const {
  struct stat folder {};
  return stat(folder_.c_str(), &folder) == 0 && folder.st_uid == geteuid() &&
         (folder.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::filesystem::path CodeCache::path_of(std::string_view key) const {
  return folder_ / std::to_string(std::hash<std::string_view>{}(key)).append(entry_extension);
}

void CodeCache::trim() const {
  std::error_code error;
  std::error_code ignored;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> entries;
  for (std::filesystem::directory_iterator file(folder_, error), end; !error && file != end; file.increment(error)) {
    if (file->path().extension() == entry_extension) entries.emplace_back(file->last_write_time(ignored), *file);
  }
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t bytes = 0;
  for (const auto& [used, path] : entries) {
    if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error) bytes += size;
    if (bytes > most_bytes_) std::filesystem::remove(path, ignored);
  }
}

}  // namespace octad::detail
