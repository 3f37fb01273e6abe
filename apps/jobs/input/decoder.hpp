#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <octad/source.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/input_files.hpp"
#include "jobs/runner/findings.hpp"

namespace octad::apps {

/// Makes chunks valid UTF-8, by reading each invalid byte as Windows-1252. Many workers may use one object at once.
class Decoder {
 public:
  Decoder() = default;
  /// This one refuses a record of `files` that decoding makes too long for the bound on memory.
  explicit Decoder(const InputFiles& files) : files_(&files) {}

  /// Returns the chunk's own bytes if they are valid, and otherwise a corrected copy in `storage`.
  std::string_view decode(const Chunk& chunk, std::string& storage);

  // Every rank must call these after the job.
  /// Returns the error for the first invalid byte, if there was any, and the user has said that the files are UTF-8.
  [[nodiscard]] Findings errors(const InputFiles& files, Runner& runner) const;
  /// Throws that error, or else prints one warning for that byte.
  void warn(const InputFiles& files, Runner& runner) const;

 private:
  [[nodiscard]] Findings first_invalid(const InputFiles& files, Runner& runner, std::string_view text) const;

  const InputFiles* files_ = nullptr;
  std::mutex mutex_;
  std::optional<std::pair<std::size_t, std::uint64_t>> first_invalid_;  // The file and line.
};

}  // namespace octad::apps
