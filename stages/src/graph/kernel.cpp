#include "graph/kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <octad/error.hpp>

#include "graph/filter_text.hpp"

namespace octad::detail::graph {
namespace {

constexpr std::string_view fixed_text =
#include "kernel.cl.text"
    ;

/// This struct must match `Firing` in kernel.cl.
struct Firing {
  Offset input;
  Offset output;
  std::uint32_t parameters;
  std::uint32_t needs;
};

std::string type_of(std::size_t item_bytes) {
  return std::array{"uchar", "ushort", "uint", "ulong"}.at(static_cast<std::size_t>(std::countr_zero(item_bytes)));
}

std::string call(const std::string& macro, const std::string& first, std::size_t second, const std::string& third) {
  return macro + '(' + first + ", " + std::to_string(second) + ", " + third + ")\n";
}

/// A filter's parameters as a device lays them out, where an array is one word and not a std::span's two.
struct ParameterWords {
  explicit ParameterWords(const Filter& filter) {
    for (std::size_t at = 0; at < filter.parameters.size(); at += sizeof(std::uint64_t)) {
      std::uint64_t& word = words.emplace_back();
      const auto array = std::ranges::find(filter.arrays, at, &Filter::Array::offset);
      if (array == filter.arrays.end()) {
        std::memcpy(&word, &filter.parameters[at], std::min(sizeof word, filter.parameters.size() - at));
      } else {
        arrays.emplace(words.size() - 1, array->items);
        at += sizeof word;
      }
    }
    if (words.empty()) words.emplace_back();
  }

  std::vector<std::uint64_t> words;
  std::map<std::size_t, std::span<const std::byte>> arrays;  // Each array's items, by the index of its word.
};

class KernelWriter {
 public:
  KernelWriter(const Block& block, Kernel& kernel) : block_(block), kernel_(kernel) {
    for (const Level& level : block.layout.levels) {
      if (!level.gathers.empty()) add_phase(gathers_of(level));
      add_phase(firings_of(level));
    }
    kernel.source = definitions().append(fixed_text) + filters_ +
                    "FUNCTION void run_phase(const ComputeThread* self, uint phase) {\nswitch (phase) {\n" + phases_ +
                    "}\n}\n";
  }

 private:
  std::string definitions() {
    const FlatGraph& graph = block_.graph;
    const stream::Mapping& mapping = block_.mapping;
    const SharedArrays shared(graph, block_.layout, mapping.executions);
    std::string text =
        "typedef " + type_of(graph.in_bytes) + " InItem;\ntypedef " + type_of(graph.out_bytes) + " OutItem;\n";
    const auto define = [&](const char* name, std::size_t value) {
      text.append("#define ").append(name).append(" ").append(std::to_string(value)).append("u\n");
    };
    define("EXECUTIONS", mapping.executions);
    define("COMPUTE_THREADS", mapping.compute_threads);
    define("MEMORY_THREADS", mapping.memory_threads);
    define("EXECUTION_POP", mapping.steady_states * graph.pop());
    define("EXECUTION_PUSH", mapping.steady_states * graph.push());
    define("OVERLAP", graph.overlap());
    define("PHASES", last_phase_ + 2);
    define("OUTPUT_TABLE", add_constants(block_.layout.output));
    define("ARRIVING_ITEMS", shared.arriving_items);
    define("LEAVING_ITEMS", shared.leaving_items);
    define("BUFFER_WORDS", shared.buffer_words);
    return text;
  }

  void add_phase(const std::string& statements) {
    phases_.append("case ").append(std::to_string(++last_phase_)).append(":\n").append(statements).append("break;\n");
  }

  std::string gathers_of(const Level& level) {
    std::string text;
    for (const auto& [item_bytes, moves] : level.gathers)
      text += call("GATHER", type_of(item_bytes), add_constants(moves), std::to_string(moves.size()));
    return text;
  }

  // Filters that have the same body share one loop, so a split-join's branches are spread over the threads too.
  std::string firings_of(const Level& level) {
    std::map<std::size_t, std::vector<Firing>> by_body;
    for (const Step& step : level.steps) {
      const Filter& filter = *step.node->filter;
      std::vector<Firing>& firings = by_body[body_of(filter)];
      Firing next{step.input, step.output, add_parameters(filter), 0};
      for (const std::uint32_t needs : step.needs.input_items) {
        firings.push_back({next.input, next.output, next.parameters, needs});
        next.input += static_cast<Offset>(filter.rates.pop.value) * static_cast<Offset>(filter.in_bytes);
        next.output += static_cast<Offset>(filter.rates.push.value) * static_cast<Offset>(filter.out_bytes);
      }
    }
    std::string text;
    for (const auto& [body, firings] : by_body)
      text += call("FIRE", std::to_string(body), add_constants(firings), std::to_string(firings.size()));
    return text;
  }

  std::size_t body_of(const Filter& filter) {
    const auto [body, is_new] = bodies_.emplace(filter.text, bodies_.size());
    if (!is_new) return body->second;
    const std::string number = std::to_string(body->second);
    const FilterText text(filter, number);
    kernel_.uses_doubles |= text.uses_doubles;
    const ParameterWords parameters(filter);
    std::string find_arrays = "(void)0;";
    for (const auto& array : parameters.arrays)
      find_arrays.append(" FIND_ARRAY(").append(std::to_string(array.first)).append(")");
    filters_ += text.source + call("FIRING", number, parameters.words.size(), find_arrays);
    return body->second;
  }

  std::uint32_t add_parameters(const Filter& filter) {
    const auto [known, is_new] = parameters_.emplace(&filter, 0);
    if (!is_new) return known->second;
    ParameterWords parameters(filter);
    for (const auto& [word, items] : parameters.arrays) parameters.words[word] = add_constants(items);
    return known->second = add_constants(parameters.words);
  }

  std::uint32_t add_constants(const auto& items) {
    const auto bytes = std::as_bytes(std::span(items));
    std::vector<std::byte>& constants = kernel_.constants;
    const std::size_t offset = round_up(constants.size(), sizeof(Firing));
    if (offset + bytes.size() > UINT32_MAX) throw Error("the graph does not fit: its arrays take more than 4 GiB");
    constants.resize(offset);
    constants.insert(constants.end(), bytes.begin(), bytes.end());
    return static_cast<std::uint32_t>(offset);
  }

  const Block& block_;
  Kernel& kernel_;
  std::map<std::string_view, std::size_t> bodies_;  // The number of each distinct filter text.
  std::map<const Filter*, std::uint32_t> parameters_;
  std::string filters_;
  std::string phases_;
  std::size_t last_phase_ = 0;
};

}  // namespace

Kernel::Kernel(const Block& block) { const KernelWriter written(block, *this); }

}  // namespace octad::detail::graph
