#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace octad::apps {

/// Calls `visit` for each line. Unlike `for_each_line`, it keeps a CR at a line's end.
void for_each_raw_line(std::string_view text, auto visit) {
  while (!text.empty()) {
    const std::size_t size = std::min(text.find('\n'), text.size());
    visit(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
}

/// Calls `visit(line, lines_before)` for each line that holds `needed`, which must not contain an LF.
void for_each_line_with(std::string_view needed, std::string_view text, auto visit) {
  for (std::uint64_t before = 0; !text.empty(); ++before) {
    const auto* const found =
        static_cast<const char*>(memmem(text.data(), text.size(), needed.empty() ? "" : needed.data(), needed.size()));
    if (found == nullptr) return;
    const std::string_view skipped(text.data(), found);
    const std::size_t start = skipped.rfind('\n') + 1;
    const std::size_t end = std::min(text.find('\n', skipped.size()), text.size());
    before += static_cast<std::uint64_t>(std::ranges::count(skipped.substr(0, start), '\n'));
    visit(text.substr(start, end - start), before);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace octad::apps
