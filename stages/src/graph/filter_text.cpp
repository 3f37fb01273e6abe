#include "graph/filter_text.hpp"

#include <algorithm>
#include <octad/error.hpp>

#include "device/portable_text.hpp"

namespace octad::detail::graph {

FilterText::FilterText(const Filter& filter, const std::string& number) {
  const portable::Text text(filter.text);
  if (std::cmp_not_equal(std::count(text.parameters.begin(), text.parameters.end(), "OCTAD_ARRAY"),
                         filter.arrays.size())) {
    throw Error(std::string("the filter ").append(filter.name) +
                " must give each OCTAD_ARRAY a declaration of its own, and name it in OCTAD_SIDE_DATA");
  }
  uses_doubles = portable::holds(text.tokens, "double");

  const auto own_words = [&](portable::Context word) -> std::optional<std::string> {
    const auto is_tape_call = [](std::string_view name) { return name == "pop" || name == "peek" || name == "push"; };
    if (word.text == "(" && word.before == "OCTAD_WORK")
      return "(const Parameters" + number + "* parameters, Tapes" + number + "* tapes";
    if (word.text == "(" && is_tape_call(word.before)) return word.before == "pop" ? "(tapes" : "(tapes, ";
    if (word.after == "(" && is_tape_call(word.text)) return std::string(word.text) + number;
    if (word.text == "OCTAD_WORK") return "FUNCTION void work" + number;
    if (word.text == "OCTAD_FUNCTION") return "FUNCTION";
    if (word.text == "this") return "parameters";
    return {};
  };
  const portable::Translation in_c = text.translated('_' + number, own_words);
  source = std::string("#line 1 \"").append(filter.name) + "\"\n" + in_c.types + "typedef struct {\n" +
           in_c.parameters + "} Parameters" + number + ";\nTAPES(" + number + ")\n" + in_c.prototypes + in_c.functions;
}

}  // namespace octad::detail::graph
