#include "device/opencl/job_text.hpp"

#include <algorithm>
#include <octad/error.hpp>

#include "device/portable_text.hpp"

namespace octad::detail {
namespace {

bool holds_any(portable::Tokens tokens, const portable::Names& names) {
  return std::ranges::any_of(tokens, [&](const portable::Token& token) { return names.contains(token.text); });
}

// Strings are copied to and from a device only if they stand alone or in pairs. One in a struct or among the parameters
// would point into the wrong memory.
void require_visible_strings(const portable::Text& parts) {
  portable::Names with_strings{"Bytes"};
  portable::Names hiding;
  for (const portable::Tokens type : parts.types) {
    if (!holds_any(type, with_strings)) continue;
    const bool hides = portable::holds(type, "{") || holds_any(type, hiding);
    for (std::size_t at = 1; at + 1 < type.size(); ++at) {
      const bool is_name = type[at].is_name() && (type[at - 1] == "struct" || at + 2 == type.size());
      if (is_name) with_strings.insert(type[at].text);
      if (is_name && hides) hiding.insert(type[at].text);
    }
  }
  for (const std::string_view type : {"Item", "Key", "Value"}) {
    if (hiding.contains(type))
      throw Error("cannot run on opencl: the job's " + std::string(type) + " has Bytes in a struct; use OCTAD_PAIR");
  }
  if (holds_any(parts.parameters, with_strings))
    throw Error("cannot run on opencl: the job has Bytes among its parameters; use OCTAD_ARRAY(uchar)");
}

std::optional<std::string> job_word(portable::Context context) {
  const auto& [before, word, after] = context;
  if (word == "(" && before == "OCTAD_MAP") return "(const Job* job, Emitter* emitter, ";
  if (word == "(" && before == "OCTAD_COMBINE") return "(const Job* job, ";
  if (word == "(" && before == "emit") return "(emitter, ";
  if (word == "OCTAD_MAP") return "static void map";
  if (word == "OCTAD_COMBINE") return "static Value combine";
  if (word == "OCTAD_FUNCTION") return "static";
  if (word == "this") return "job";
  if (word == "Bytes" || word == "Item" || word == "Key" || word == "Nothing" || word == "Value")
    return std::string(word);
  return {};
}

}  // namespace

JobText::JobText(std::string_view written) {
  const portable::Text text(written);
  require_visible_strings(text);
  uses_doubles = portable::holds(text.tokens, "double");
  uses_floats = portable::holds(text.tokens, "float");
  const portable::Translation in_c = text.translated("_", [](portable::Context word) { return job_word(word); });
  declarations = in_c.types + "typedef struct {\n" + in_c.parameters + "} Job;\ntypedef struct Emitter Emitter;\n" +
                 in_c.prototypes;
  functions = in_c.functions;
}

}  // namespace octad::detail
