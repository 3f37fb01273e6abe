#include "input/byte_source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <utility>

#include "scheduler/checkpoint.hpp"

namespace octad {
namespace detail {
namespace {

/// A unit that waits for a stalled pipe looks this often whether it has been cancelled.
constexpr int stall_milliseconds = 20;

template <class... Arguments>
std::unique_ptr<ByteSource> make_source(Arguments&&... arguments) {
  return as_library([&] { return std::make_unique<ByteSource>(std::forward<Arguments>(arguments)...); });
}

}  // namespace

// Without O_NONBLOCK, opening a named pipe would wait for its writer, where no cancellation could reach it.
ByteSource::ByteSource(const std::filesystem::path& path)
    : name_(path.string()),
      owned_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), name_),
      descriptor_(owned_.get()),
      by_path_(true) {
  inspect();
}

ByteSource::ByteSource(std::string name, int descriptor) : name_(std::move(name)), descriptor_(descriptor) {
  inspect();
}

ByteSource::ByteSource(std::string name, Reader::Function function)
    : name_(std::move(name)), function_(std::move(function)) {}

void ByteSource::inspect() {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw_errno(name_);
  if (S_ISDIR(status.st_mode)) throw Error(name_ + ": Is a directory");
  if ((fcntl(descriptor_, F_GETFL) & O_ACCMODE) == O_WRONLY) throw Error(name_ + ": Not open for reading");
  kind_ = S_ISREG(status.st_mode) ? Kind::plain : Kind::polled;
  const off_t position = kind_ == Kind::plain ? lseek(descriptor_, 0, SEEK_CUR) : -1;
  // Files under /proc claim to be empty, and those under /sys to hold one page.
  if (position < 0 || status.st_size - position <= sysconf(_SC_PAGESIZE)) return;
  kind_ = Kind::file;
  position_ = static_cast<std::uint64_t>(position);
  size_ = static_cast<std::uint64_t>(status.st_size);
}

std::string_view ByteSource::peek(std::size_t bytes) {
  if (kind_ == Kind::file) {
    peeked_.resize(std::min<std::uint64_t>(bytes, size_ - position_));
    read_at(position_, peeked_);
    return peeked_;
  }
  constexpr std::size_t step = 64 * 1024;
  peeked_.erase(0, peeked_.size() - unread_);
  while (unread_ < bytes && !ended_) {
    std::string more(std::min(bytes - unread_, step), '\0');
    peeked_.append(more, 0, read_next(more));
    unread_ = peeked_.size();
  }
  return std::string_view(peeked_).substr(0, bytes);
}

std::size_t ByteSource::read(std::span<char> buffer) {
  if (kind_ == Kind::file) {
    const Extent extent = claim(buffer.size());
    read_at(extent.offset, buffer.first(extent.filled.bytes));
    if (extent.filled.ended) leave_consumed();
    return extent.filled.bytes;
  }
  if (unread_ == 0) return ended_ || buffer.empty() ? 0 : read_next(buffer);
  const std::size_t copied = peeked_.copy(buffer.data(), buffer.size(), peeked_.size() - unread_);
  unread_ -= copied;
  return copied;
}

std::size_t ByteSource::read_next(std::span<char> buffer) {
  std::size_t bytes = 0;
  if (kind_ == Kind::function) {
    bytes = as_user([&] { return function_(buffer); });
    if (bytes > buffer.size()) throw Error(name_ + ": its read function claims more bytes than the buffer holds");
  } else {
    ssize_t got = -1;
    while (got < 0) {
      while (kind_ == Kind::polled && !poll(stall_milliseconds)) checkpoint();
      got = ::read(descriptor_, buffer.data(), buffer.size());
      if (got < 0 && errno != EINTR && errno != EAGAIN) throw_errno(name_);
    }
    bytes = static_cast<std::size_t>(got);
  }
  ended_ = bytes == 0;
  return bytes;
}

bool ByteSource::poll(int milliseconds) const {
  pollfd request{descriptor_, POLLIN, 0};
  const int ready = ::poll(&request, 1, milliseconds);
  if (ready < 0 && errno != EINTR) throw_errno(name_);
  return ready > 0;
}

bool ByteSource::would_wait() const { return kind_ == Kind::polled && unread_ == 0 && !ended_ && !poll(0); }

ByteSource::Filled ByteSource::fill(std::span<char> buffer) {
  std::size_t bytes = 0;
  while (bytes < buffer.size() && !(ended_ && unread_ == 0) && !would_wait()) bytes += read(buffer.subspan(bytes));
  return {bytes, ended_ && unread_ == 0};
}

ByteSource::Extent ByteSource::claim(std::size_t bytes) {
  const std::uint64_t offset = position_;
  position_ += std::min<std::uint64_t>(bytes, size_ - position_);
  return {offset, {position_ - offset, position_ == size_}};
}

void ByteSource::leave_consumed() const {
  if (!by_path_) lseek(descriptor_, static_cast<off_t>(size_), SEEK_SET);
}

void ByteSource::read_at(std::uint64_t offset, std::span<char> buffer) const {
  while (!buffer.empty()) {
    const ssize_t got = pread(descriptor_, buffer.data(), buffer.size(), static_cast<off_t>(offset));
    if (got == 0) throw Error(name_ + ": the file was cut short while it was being read");
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw_errno(name_);
    offset += static_cast<std::uint64_t>(got);
    buffer = buffer.subspan(static_cast<std::size_t>(got));
  }
}

double ByteSource::fraction_read() const {
  if (kind_ != Kind::file) return 0;
  return static_cast<double>(position_ - origin_.offset) / static_cast<double>(size_ - origin_.offset);
}

void ByteSource::keep_only(Origin first, std::uint64_t last) {
  origin_ = first;
  size_ = position_ + last;
  position_ += first.offset;
}

}  // namespace detail

Reader::Reader(const std::filesystem::path& path) : source_(detail::make_source(path)) {}
Reader::Reader(std::string name, int descriptor) : source_(detail::make_source(std::move(name), descriptor)) {}
Reader::Reader(std::string name, Function read) : source_(detail::make_source(std::move(name), std::move(read))) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

const std::string& Reader::name() const { return source_->name(); }
std::string_view Reader::peek(std::size_t bytes) {
  return detail::as_library([&] { return source_->peek(bytes); });
}
std::size_t Reader::read(std::span<char> buffer) {
  return detail::as_library([&] { return source_->read(buffer); });
}

}  // namespace octad
