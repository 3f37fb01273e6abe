#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <octad/error.hpp>
#include <random>
#include <system_error>

namespace octad::apps {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Follows links, also to a file that does not exist yet. None for a name like /dev/stdout, which stands for a file
// that someone has open.
std::optional<fs::path> final_target(fs::path path) {
  for (std::error_code error; fs::is_symlink(path, error); path = folder_of(path) / fs::read_symlink(path)) {
    if (fs::canonical(folder_of(path), error).string().starts_with("/proc/")) return std::nullopt;
  }
  return path;
}

fs::path temporary_beside(const fs::path& target) {
  std::random_device random;
  return folder_of(target) / fmt::format(".octad-{:08x}{:08x}", random(), random());
}

}  // namespace

OutputFile::OutputFile(const std::optional<std::string>& path) {
  if (!path || *path == "-") return;
  name_ = *path;
  struct stat status {};
  const bool exists = stat(name_.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) fail();
  const std::optional<fs::path> target = exists && !S_ISREG(status.st_mode) ? std::nullopt : final_target(name_);
  if (target) {
    if (exists && access(name_.c_str(), W_OK) != 0) fail();
    target_ = *target;
    open_replacement();
  } else {
    descriptor_ = open(name_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  }
  if (descriptor_ < 0) fail();
  owned_ = true;
}

void OutputFile::open_replacement() {
  descriptor_ = open(folder_of(target_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
  if (descriptor_ >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return;
  // This file system has no unnamed files. Until it has the old file's mode, nobody else may open it.
  temporary_ = temporary_beside(target_);
  const mode_t mode = access(target_.c_str(), F_OK) == 0 ? S_IRUSR | S_IWUSR : new_file_mode;
  descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

OutputFile::~OutputFile() {
  if (owned_) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno == EPIPE) {  // The parent had SIGPIPE ignored; end as silently as it would have.
      _exit(128 + SIGPIPE);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (target_.empty()) return;
  keep_owner_and_mode();
  if (fsync(descriptor_) != 0) fail();
  if (temporary_.empty()) name_replacement();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::keep_owner_and_mode() {
  struct stat old {};
  if (stat(target_.c_str(), &old) != 0) return;
  // Only root may give a file away. A file of another owner must not become set-user-ID under this one.
  const bool same_owner = fchown(descriptor_, old.st_uid, old.st_gid) == 0;
  if (!same_owner && fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid) != 0 && errno != EPERM && errno != EINVAL)
    fail();
  if (fchmod(descriptor_, old.st_mode & (same_owner ? ALLPERMS : ACCESSPERMS)) != 0 && errno != EPERM) fail();
}

void OutputFile::name_replacement() {
  const fs::path name = temporary_beside(target_);
  const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
  temporary_ = name;
}

void OutputFile::fail() const { throw Error(name_ + ": " + std::generic_category().message(errno)); }

}  // namespace octad::apps
