#pragma once

#include <octad/octad.hpp>
#include <string>

namespace octad::apps {

bool is_known_encoding(const std::string& name);
bool is_utf8(const std::string& name);

/// Returns a reader of UTF-8 without a byte order mark, whose lines end in LF or CRLF. A byte order mark settles the
/// source's encoding. Without one it is `encoding`, and if that is UTF-8 or empty, the bytes are left for a `Decoder`
/// to check.
Reader as_text(Reader reader, const std::string& encoding);

}  // namespace octad::apps
