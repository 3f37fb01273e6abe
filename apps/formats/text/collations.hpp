// The ways in which `sort` compares a key, each as an encoding whose bytes compare as the keys should. No encoding is a
// prefix of another, so encodings keep their order when they are joined, and reverse it when they are inverted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace octad::apps {

/// `sort`'s default, and its -n, -g, -h and -V.
enum class Collation : std::uint8_t { bytes, numeric, general_numeric, human_numeric, version };

/// Appends the encoding of `key`. `folds_case` takes its small ASCII letters for capitals.
void collate(std::string_view key, Collation collation, bool folds_case, std::string& bytes);

/// Inverts the bytes from the offset `first` on.
void invert(std::string& bytes, std::size_t first);

inline bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

}  // namespace octad::apps
