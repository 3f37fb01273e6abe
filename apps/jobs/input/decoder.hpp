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

/// Makes chunks valid UTF-8, reading each byte that is not as Windows-1252. Any worker may use it.
class Decoder {
 public:
  /// The chunk's own bytes if they are valid; else a copy in `storage`.
  std::string_view decode(const Chunk& chunk, std::string& storage);

  /// After the job, on every rank: prints one warning, for the first such byte.
  void warn(const InputFiles& files, Runner& runner) const;

 private:
  std::mutex mutex_;
  std::optional<std::pair<std::size_t, std::uint64_t>> first_invalid_;  // The file and line.
};

}  // namespace octad::apps
