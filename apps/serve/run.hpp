#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "serve/server.hpp"

namespace octad::apps {

/// A script in a child process, which is this program's `script` command. What it does comes out as events for the
/// page, each a line of JSON: `output` and `errors` with text, and at last `end` with how it ended, and its `report`.
class ScriptRun {
 public:
  enum Pipe { output, errors, report, pipes };

  ScriptRun(std::string_view script, const ServerOptions& options);
  ScriptRun(const ScriptRun&) = delete;
  ScriptRun& operator=(const ScriptRun&) = delete;
  /// Kills it, if it still runs.
  ~ScriptRun();

  /// The caller reads it, and closes it.
  int release(Pipe pipe);
  /// Returns an event for what was read, or nothing.
  std::string take(Pipe pipe, std::string_view bytes);
  /// To be called often.
  void enforce_limits();
  void stop(std::string why);
  /// Once all the pipes have ended. Returns the last events.
  std::string finish();

 private:
  class File {
   public:
    File() = default;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    int descriptor = -1;
  };

  [[nodiscard]] std::size_t resident_bytes() const;
  std::string text_event(Pipe pipe, std::size_t size);
  int wait();

  const ServerOptions& options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  pid_t child_ = -1;
  std::array<File, pipes> readers_;
  std::array<std::string, pipes> unsent_;
  std::size_t text_bytes_ = 0;
  std::string why_stopped_;
};

}  // namespace octad::apps
