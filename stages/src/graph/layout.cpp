#include "graph/layout.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <string>

#include "graph/free_space.hpp"
#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

/// A token stands for one item in a symbolic run. It says where the item lies, and how many input items it depends on.
struct Token {
  std::uint32_t buffer;
  std::uint32_t index;
  std::uint32_t needs;
};

using Tokens = std::vector<Token>;

/// A buffer, with the times at which it is written and last read. The input arrives at time 0. Level n, counted from 1,
/// gathers at time 2n - 1 and fires at time 2n.
struct BufferLifetime {
  [[nodiscard]] std::size_t bytes() const { return round_up(items * item_bytes, sizeof(std::uint64_t)); }

  std::size_t item_bytes;
  std::size_t items;
  std::size_t written;
  std::size_t last_read = written;
  std::size_t offset = 0;
};

/// Runs the schedule on tokens, to learn where each item comes from and how long it is needed.
class SymbolicRun {
 public:
  SymbolicRun(const FlatGraph& graph, std::size_t steady_states) : graph_(graph), queues_(graph.channels.size()) {
    for (const Node& node : graph.nodes) fire(node, node.firings(steady_states));
  }

  void lay_out(Layout& layout) {
    layout.bytes = place_buffers();
    layout.levels.resize(levels_);
    for (FilterRun& run : runs_) {
      Level& level = layout.levels[buffers_[run.output].written / 2 - 1];
      if (!run.gathered.empty()) add_moves(level, run);
      level.steps.push_back({run.node, offset_of(run.input), offset_of({run.output, 0, 0}), std::move(run.needs)});
    }
    for (const Token& token : output_) {
      layout.output.push_back(offset_of(token));
      layout.output_needs.input_items.push_back(token.needs);
    }
  }

 private:
  /// Where one filter's firings read and wrote. `gathered` is empty if the filter read its input in place.
  struct FilterRun {
    const Node* node;
    Token input;
    std::uint32_t output = 0;
    Tokens gathered{};
    Needs needs{};
  };

  void fire(const Node& node, std::size_t firings) {
    switch (node.kind) {
      case Node::Kind::source: return supply(queues_[node.outputs.front()], firings);
      case Node::Kind::filter: return fire_filter(node, firings);
      case Node::Kind::duplicate: return duplicate(node, firings);
      case Node::Kind::split: return split(node, firings);
      case Node::Kind::join: return join(node, firings);
      case Node::Kind::sink: output_ = take(node.inputs.front(), firings); return read(output_, SIZE_MAX);
    }
  }

  void supply(Tokens& queue, std::size_t items) {
    const std::uint32_t buffer = add_buffer({graph_.in_bytes, items, 0});
    for (std::uint32_t index = 0; index < items; ++index) queue.push_back({buffer, index, index + 1});
  }

  void fire_filter(const Node& node, std::size_t firings) {
    const Channel& from = graph_.channels[node.inputs.front()];
    const std::size_t push = graph_.channels[node.outputs.front()].push;
    Tokens input = take(node.inputs.front(), firings);
    std::size_t time = 0;
    for (const Token& token : input) time = std::max(time, buffers_[token.buffer].written + 2);
    levels_ = std::max(levels_, time / 2);

    FilterRun run{&node, input.front(), add_buffer({node.filter->out_bytes, firings * push, time})};
    for (std::size_t firing = 0; firing < firings; ++firing)
      run.needs.input_items.push_back(input[firing * from.pop + from.peek - 1].needs);
    Tokens& output = queues_[node.outputs.front()];
    for (std::uint32_t index = 0; index < firings * push; ++index)
      output.push_back({run.output, index, run.needs.input_items[index / push]});

    if (is_in_order(input)) {
      read(input, time);
    } else {
      read(input, time - 1);
      run.input = {add_buffer({node.filter->in_bytes, input.size(), time - 1, time}), 0, 0};
      run.gathered = std::move(input);
    }
    runs_.push_back(std::move(run));
  }

  void duplicate(const Node& node, std::size_t rounds) {
    const Tokens input = take(node.inputs.front(), rounds);
    for (const std::size_t output : node.outputs) queues_[output] = input;
  }

  void split(const Node& node, std::size_t rounds) {
    const Tokens input = take(node.inputs.front(), rounds);
    const std::size_t round_items = graph_.channels[node.inputs.front()].pop;
    for (std::size_t at = 0; at < input.size();) {
      const std::uint32_t needs = input[at + round_items - 1].needs;
      for (const std::size_t output : node.outputs) {
        pass_on(std::span(input).subspan(at, graph_.channels[output].push), needs, queues_[output]);
        at += graph_.channels[output].push;
      }
    }
  }

  void join(const Node& node, std::size_t rounds) {
    const auto share = [&](std::size_t input, std::size_t round) {
      const std::size_t weight = graph_.channels[input].pop;
      return std::span<const Token>(queues_[input]).subspan(round * weight, weight);
    };
    for (std::size_t round = 0; round < rounds; ++round) {
      std::uint32_t needs = 0;
      for (const std::size_t input : node.inputs) needs = std::max(needs, share(input, round).back().needs);
      for (const std::size_t input : node.inputs) pass_on(share(input, round), needs, queues_[node.outputs.front()]);
    }
    for (const std::size_t input : node.inputs) queues_[input] = Tokens();
  }

  static void pass_on(std::span<const Token> tokens, std::uint32_t needs, Tokens& queue) {
    for (const Token& token : tokens) queue.push_back({token.buffer, token.index, needs});
  }

  static bool is_in_order(const Tokens& tokens) {
    const auto leaps = [](const Token& a, const Token& b) { return a.buffer != b.buffer || a.index + 1 != b.index; };
    return std::ranges::adjacent_find(tokens, leaps) == tokens.end();
  }

  /// Takes the tokens that `firings` firings read from a channel, and drops any others.
  Tokens take(std::size_t input, std::size_t firings) {
    Tokens tokens = std::move(queues_[input]);
    tokens.resize((firings - 1) * graph_.channels[input].pop + graph_.channels[input].peek);
    return tokens;
  }

  void read(const Tokens& tokens, std::size_t time) {
    for (const Token& token : tokens)
      buffers_[token.buffer].last_read = std::max(buffers_[token.buffer].last_read, time);
  }

  std::uint32_t add_buffer(const BufferLifetime& life) {
    buffers_.push_back(life);
    return static_cast<std::uint32_t>(buffers_.size() - 1);
  }

  std::size_t place_buffers() {
    std::multimap<std::size_t, BufferLifetime*> by_write_time;
    for (BufferLifetime& buffer : buffers_) by_write_time.emplace(buffer.written, &buffer);
    std::multimap<std::size_t, const BufferLifetime*> alive;
    FreeSpace space;
    for (const auto& [now, buffer] : by_write_time) {
      for (auto old = alive.begin(); old != alive.end() && old->first < now; old = alive.erase(old))
        space.give_back(old->second->offset, old->second->bytes());
      buffer->offset = space.take(buffer->bytes());
      alive.emplace(buffer->last_read, buffer);
    }
    return space.peak();
  }

  void add_moves(Level& level, const FilterRun& run) const {
    const std::size_t item_bytes = run.node->filter->in_bytes;
    auto gather = std::ranges::find(level.gathers, item_bytes, &Gather::item_bytes);
    if (gather == level.gathers.end()) gather = level.gathers.insert(gather, {item_bytes});
    for (std::uint32_t index = 0; const Token& token : run.gathered)
      gather->moves.push_back({offset_of(token), offset_of({run.input.buffer, index++, 0})});
  }

  [[nodiscard]] Offset offset_of(const Token& token) const {
    return static_cast<Offset>(buffers_[token.buffer].offset + token.index * buffers_[token.buffer].item_bytes);
  }

  const FlatGraph& graph_;
  std::vector<Tokens> queues_;  // The tokens on each channel.
  std::vector<BufferLifetime> buffers_;
  std::vector<FilterRun> runs_;
  Tokens output_;
  std::size_t levels_ = 0;
};

}  // namespace

std::size_t Needs::met_by(std::size_t items) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(input_items, items) - input_items.begin());
}

Layout::Layout(const FlatGraph& graph, std::size_t count) : steady_states(count) {
  if (!graph.has_room_for(count))
    throw Error(std::to_string(count) + " steady states of this graph are too many for one execution");
  SymbolicRun(graph, count).lay_out(*this);
}

Layout Layout::chosen(const FlatGraph& graph, FunctionRef<bool(const Layout&)> enough,
                      FunctionRef<bool(const Layout&)> fit) {
  const auto cost = [&](std::size_t count) { return graph.work(count) + double(graph.window(count)); };
  for (Layout layout(graph, 1);;) {
    const std::size_t count = layout.steady_states;
    const bool hides_start_up = cost(0) <= tuning::max_start_up_share * cost(count);
    if ((hides_start_up && enough(layout)) || !fit(layout) || !graph.has_room_for(2 * count)) return layout;
    Layout larger(graph, 2 * count);
    if (!fit(larger)) return layout;
    layout = std::move(larger);
  }
}

}  // namespace octad::detail::graph
