#include "spill/temp_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <octad/error.hpp>
#include <utility>

#include "spill/tuning.hpp"

namespace octad::detail {
namespace {

Descriptor open_unnamed(const std::filesystem::path& folder, const std::string& subject) {
  const int unnamed = static_cast<int>(
      TEMP_FAILURE_RETRY(open(folder.c_str(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)));
  if (unnamed >= 0 || (errno != EOPNOTSUPP && errno != EISDIR)) return {unnamed, subject};
  std::string name = folder.string() + "/.octad-XXXXXX";
  Descriptor named(mkostemp(name.data(), O_CLOEXEC), subject);
  if (unlink(name.c_str()) != 0) throw_errno(subject);
  return named;
}

std::uint64_t file_size_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

// Freeing a large file takes seconds. No job waits for that, and the control thread does its other work in between.
void free_in_steps(ControlThread& control, Descriptor file) noexcept {
  const off_t rest = lseek(file.get(), 0, SEEK_END) - off_t{tuning::freed_file_step_bytes};
  if (rest <= 0) return;
  try {
    control.post([&control, rest, shared = std::make_shared<Descriptor>(std::move(file))] {
      if (ftruncate(shared->get(), rest) == 0) free_in_steps(control, std::move(*shared));
    });
  } catch (const std::exception&) {  // Without the control thread, the file is freed at once.
  }
}

}  // namespace

TempFile::TempFile(const TempFolder& folder)
    : folder_(folder),
      name_("a temporary file in " + folder.path.string()),
      descriptor_(open_unnamed(folder.path, "cannot make " + name_)),
      size_limit_(file_size_limit()) {}

TempFile::~TempFile() {
  if (descriptor() >= 0) free_in_steps(folder_.control, std::move(descriptor_));
}

void TempFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  // The write itself would raise SIGXFSZ, which kills a program that does not expect it.
  if (offset + bytes.size() > size_limit_) throw Error("cannot write " + name_ + ": File too large");
  folder_.counters.spilled_bytes += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (written == 0) errno = ENOSPC;
    if (written <= 0) throw_errno("cannot write " + name_);
    offset += static_cast<std::uint64_t>(written);
    bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

void TempFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
    if (got == 0) errno = EIO;
    if (got <= 0) throw_errno("cannot read " + name_);
    offset += static_cast<std::uint64_t>(got);
    bytes = bytes.subspan(static_cast<std::size_t>(got));
  }
}

void TempFile::read_ahead(std::uint64_t offset, std::size_t bytes) const {
  if (bytes != 0)
    posix_fadvise(descriptor(), static_cast<off_t>(offset), static_cast<off_t>(bytes), POSIX_FADV_WILLNEED);
}

}  // namespace octad::detail
