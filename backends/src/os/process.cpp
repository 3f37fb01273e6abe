#include "os/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace octad::detail {
namespace {

constexpr std::string_view memory_file = "a file in memory";
/// A memory file's descriptor is at least this. A child gets its files as descriptors 0, 1 and so on, and making those
/// must not close a file that it has yet to get.
constexpr int lowest_descriptor = 10;

void check_spawn(int result, const std::string& program) {
  errno = result;
  if (result != 0) throw_errno(program);
}

struct SpawnSettings {
  // In a group of its own, a compiler outlives a signal to ours, and removes its own temporary files.
  SpawnSettings() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  }
  SpawnSettings(const SpawnSettings&) = delete;
  SpawnSettings& operator=(const SpawnSettings&) = delete;
  ~SpawnSettings() {
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  posix_spawn_file_actions_t actions{};
  posix_spawnattr_t attributes{};
};

}  // namespace

MemoryFile::MemoryFile(std::string_view contents) {
  const Descriptor made(memfd_create("octad", MFD_CLOEXEC), memory_file);
  descriptor_ = {fcntl(made.get(), F_DUPFD_CLOEXEC, lowest_descriptor), memory_file};
  for (std::size_t at = 0; at < contents.size();) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(descriptor(), &contents[at], contents.size() - at, static_cast<off_t>(at)));
    if (written <= 0) throw_errno(memory_file);
    at += static_cast<std::size_t>(written);
  }
}

std::string MemoryFile::contents() const {
  std::string all;
  for (std::array<char, 16384> part{};;) {
    const ssize_t got =
        TEMP_FAILURE_RETRY(pread(descriptor(), part.data(), part.size(), static_cast<off_t>(all.size())));
    if (got < 0) throw_errno(memory_file);
    if (got == 0) return all;
    all.append(part.data(), static_cast<std::size_t>(got));
  }
}

std::vector<std::string> words_of(std::string_view text, char separator) {
  std::vector<std::string> words;
  for (std::size_t end = 0, at = 0; (at = text.find_first_not_of(separator, end)) != std::string_view::npos;) {
    end = std::min(text.find(separator, at), text.size());
    words.emplace_back(text.substr(at, end - at));
  }
  return words;
}

bool run_process(std::vector<std::string> command, std::span<const MemoryFile* const> files) {
  const std::string& program = command.front();
  SpawnSettings settings;
  for (int number = 0; const MemoryFile* const file : files)
    check_spawn(posix_spawn_file_actions_adddup2(&settings.actions, file->descriptor(), number++), program);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  check_spawn(posix_spawn(&child, program.c_str(), &settings.actions, &settings.attributes, arguments.data(), environ),
              program);
  int status = 0;  // It stays so in a program that ignores SIGCHLD, where the wait fails once the child has ended.
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return status == 0;
}

}  // namespace octad::detail
