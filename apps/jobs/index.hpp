#pragma once

#include <octad/octad.hpp>

#include "formats/text/html.hpp"
#include "io/input_files.hpp"
#include "jobs/input/decoder.hpp"

namespace octad::apps {

/// Maps the index of a page to its links. Run it with `.sorted`.
struct LinkIndex {
  using Key = std::pair<std::string_view, std::string_view>;
  using Value = std::monostate;

  void map(std::size_t page, auto& emit) const {
    const std::string html = files->read_whole(page, Content::text);
    std::string storage;
    try {
      for (const std::string& link : links_in(decoder->decode({html, page}, storage), files->memory()))
        emit({link, files->path(page)}, {});
    } catch (const std::runtime_error& error) {
      throw Error(files->name(page) + ": " + error.what());
    }
  }

  /// Keeps each pair once.
  static Value combine(Value, Value) { return {}; }

  const InputFiles* files;
  Decoder* decoder;
};

}  // namespace octad::apps
