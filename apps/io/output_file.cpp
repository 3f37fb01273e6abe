#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <octad/error.hpp>
#include <system_error>

namespace octad::apps {
namespace {

namespace fs = std::filesystem;

constexpr mode_t new_file_mode = 0666;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Follows links, even to a file that does not exist yet. Returns nothing for a name like /dev/stdout, which stands for
// an open file and so cannot be replaced.
std::optional<fs::path> final_target(fs::path path) {
  for (std::error_code error; fs::is_symlink(path, error); path = folder_of(path) / fs::read_symlink(path)) {
    if (fs::canonical(folder_of(path), error).string().starts_with("/proc/")) return std::nullopt;
  }
  return path;
}

int open_file(const char* path, int flags, mode_t mode = 0) {
  return static_cast<int>(TEMP_FAILURE_RETRY(open(path, flags | O_CLOEXEC, mode)));
}

// EINVAL means that the file system cannot sync, which is not an error.
bool synced(int descriptor) { return TEMP_FAILURE_RETRY(fsync(descriptor)) == 0 || errno == EINVAL; }

}  // namespace

OutputFile::OutputFile(const std::optional<std::string>& path) {
  if (!path || *path == "-") return;
  name_ = *path;
  descriptor_ = -1;
  struct stat status {};
  const bool exists = stat(name_.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) fail();
  const std::optional<fs::path> target = exists && !S_ISREG(status.st_mode) ? std::nullopt : final_target(name_);
  if (target) {
    if (exists && access(name_.c_str(), W_OK) != 0) fail();
    target_ = *target;
    open_replacement();
  } else {
    descriptor_ = open_file(name_.c_str(), O_WRONLY | O_APPEND);
  }
  if (descriptor_ < 0) fail();
  owned_ = true;
}

void OutputFile::open_replacement() {
  const fs::path folder = folder_of(target_);
  // An unnamed file can only be given a name through /proc/self/fd.
  if (access("/proc/self/fd", X_OK) == 0) {
    descriptor_ = open_file(folder.c_str(), O_TMPFILE | O_WRONLY, new_file_mode);
    if (descriptor_ >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return;
  }
  // Without unnamed files, the replacement needs a temporary name. Nobody else may open it until it has the old file's
  // mode.
  const mode_t mode = access(target_.c_str(), F_OK) == 0 ? S_IRUSR | S_IWUSR : new_file_mode;
  temporary_.create(folder, [&](const char* name) {
    descriptor_ = open_file(name, O_CREAT | O_EXCL | O_WRONLY, mode);
    return descriptor_ >= 0;
  });
}

OutputFile::~OutputFile() {
  if (owned_) close(descriptor_);
  if (folder_ >= 0) close(folder_);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (written == 0) {  // A device has reached its end.
      fail(ENOSPC);
    } else if (errno == EAGAIN) {
      pollfd writable{descriptor_, POLLOUT, 0};
      poll(&writable, 1, -1);
    } else if (errno == EPIPE) {  // SIGPIPE is ignored, so end as silently as the signal would have.
      TemporaryName::remove_all();
      _exit(128 + SIGPIPE);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::commit() {
  if (target_.empty()) return check_delayed_writes();
  keep_owner_and_mode();
  if (!synced(descriptor_)) fail();
  // The folder is opened first, while a failure still leaves the old file. A folder that may be written but not read
  // cannot be synced.
  folder_ = open_file(folder_of(target_).c_str(), O_RDONLY | O_DIRECTORY);
  if (folder_ < 0 && errno != EACCES) fail();
  put_in_place();
  if (folder_ >= 0 && !synced(folder_)) fail(errno, "it was written, but may not survive a crash: ");
}

bool OutputFile::replaces(const fs::path& path) const {
  std::error_code error;
  if (target_.empty() || fs::equivalent(target_, path, error)) return !target_.empty();
  const std::optional<fs::path> other = fs::exists(path, error) || error ? std::nullopt : final_target(path);
  return other && other->filename() == target_.filename() &&
         fs::equivalent(folder_of(*other), folder_of(target_), error);
}

// NFS reports a full disk only when a descriptor of the file is closed.
void OutputFile::check_delayed_writes() const {
  const int copy = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  if (copy >= 0 && close(copy) != 0 && errno != EINTR) fail();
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

// linkat cannot replace a file. If the target exists, the new file has a temporary name for an instant, and is renamed.
void OutputFile::put_in_place() {
  if (!temporary_.exists()) {
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
    const auto link_as = [&](const char* name) {
      return TEMP_FAILURE_RETRY(linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW)) == 0;
    };
    if (link_as(target_.c_str())) return;
    if (errno != EEXIST || !temporary_.create(folder_of(target_), link_as)) fail();
  }
  if (!temporary_.rename_to(target_)) fail();
}

void OutputFile::fail(int error, std::string_view context) const {
  throw Error(fmt::format("{}: {}{}", name_, context, std::generic_category().message(error)));
}

}  // namespace octad::apps
