#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include "serve/server.hpp"

namespace octad::apps {

/// Runs a script in a child process, with this program's `script` command, and turns what it does into events for the
/// page. Each event is a line of JSON. `output` and `errors` events carry text, and the last event has `end`, which
/// says how the script ended, and its `report`.
class ScriptRun {
 public:
  enum Pipe { output, errors, report, pipes };

  ScriptRun(std::string_view script, const ServerOptions& options);
  ScriptRun(const ScriptRun&) = delete;
  ScriptRun& operator=(const ScriptRun&) = delete;
  /// Kills the child, if it is still running.
  ~ScriptRun();

  /// Hands over the pipe's descriptor, for the caller to read and close.
  int release(Pipe pipe);
  /// Takes bytes that were read from the pipe, and returns their event, or an empty string if there is none yet.
  std::string take(Pipe pipe, std::string_view bytes);
  /// Stops a run that has taken too much time or memory. The server calls this at short intervals.
  void enforce_limits();
  void stop(std::string why);
  /// Waits for the child, and returns the last events. Call it once all the pipes have ended.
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
