#include <algorithm>
#include <functional>
#include <octad/detail/graph/run.hpp>
#include <octad/error.hpp>
#include <string>

#include "device/device_set.hpp"
#include "graph/executor.hpp"
#include "graph/layout.hpp"

namespace octad::detail::graph {
namespace {

std::unique_ptr<Executor> make_executor(Runtime& runtime, const FlatGraph& graph, const stream::Options& options) {
  if (options.backend == Backend::all) throw Error("a stream graph runs on one back end: cpu, cuda or opencl");
  return (is_device(options.backend) ? make_device_executor : make_cpu_executor)(runtime, graph, options);
}

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> before;
  return !a.empty() && !b.empty() && before(a.data(), b.data() + b.size()) && before(b.data(), a.data() + a.size());
}

}  // namespace

/// Makes the output independent of where the input was cut into pieces. It keeps a copy of the input from the first
/// incomplete steady state on, and runs that steady state again when more input has come. The rest of a piece is read
/// in place.
class Run::Impl {
 public:
  Impl(Runtime& runtime, const Shape& shape, const stream::Options& options)
      : graph_(shape),
        smallest_(graph_, 1),
        executor_(make_executor(runtime, graph_, options)),
        checker_(make_cpu_executor(runtime, graph_,
                                   {.mapping = {.steady_states = 1}, .priority = options.priority, .checked = true})) {}

  std::size_t push(std::span<const std::byte> input, std::span<std::byte> output) {
    if (broken_) throw Error("the stream failed part of the way through a piece, and must be restarted");
    const std::size_t produced = output_size(input.size() / graph_.in_bytes);
    if (produced > output.size() / graph_.out_bytes) {
      throw Error("the piece gives " + std::to_string(produced) + " items, but its output has room for " +
                  std::to_string(output.size() / graph_.out_bytes));
    }
    output = output.first(produced * graph_.out_bytes);
    if (overlap(input, output)) throw Error("a piece of a stream overlaps its output");
    broken_ = true;
    output.empty() ? keep(input) : run(input, output);
    broken_ = false;
    return produced;
  }

  [[nodiscard]] std::size_t output_size(std::size_t more) const {
    return outputs_of(held() + more) - outputs_of(held());
  }

  void restart() {
    held_.clear();
    executor_->restart();
    broken_ = false;
  }

  [[nodiscard]] stream::Mapping mapping() const { return executor_->mapping(); }

 private:
  [[nodiscard]] std::size_t held() const { return held_.size() / graph_.in_bytes; }
  void keep(std::span<const std::byte> input) { held_.insert(held_.end(), input.begin(), input.end()); }

  [[nodiscard]] std::size_t outputs_of(std::size_t items) const { return smallest_.outputs_of(graph_, items); }

  void run(std::span<const std::byte> input, std::span<std::byte> output) {
    if (!held_.empty()) {
      // The steady states that begin in the held input are completed from the new piece, and run from the copy.
      const std::size_t count = divide_up(held(), graph_.pop());
      const std::size_t held_bytes = held_.size();
      const std::size_t given_bytes = outputs_of(held()) * graph_.out_bytes;
      const std::size_t taken = std::min(input.size(), graph_.window(count) * graph_.in_bytes - held_bytes);
      keep(input.first(taken));
      scratch_.resize(outputs_of(held()) * graph_.out_bytes);
      const std::size_t done = execute(held_, scratch_);
      std::ranges::copy(std::span(scratch_).subspan(given_bytes), output.begin());
      held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(done));
      if (taken == input.size()) return;
      held_.clear();
      input = input.subspan(done - held_bytes);
      output = output.subspan(count * graph_.push() * graph_.out_bytes - given_bytes);
    }
    keep(input.subspan(execute(input, output)));
  }

  /// Returns how many bytes of the input will not be needed again.
  std::size_t execute(std::span<const std::byte> input, std::span<std::byte> output) {
    const std::size_t items = input.size() / graph_.in_bytes;
    if (checker_) check_rates(input.data(), std::min(items, graph_.window(1)), output.data());
    executor_->run(input.data(), items, output.data());
    return graph_.steady_states_in(items) * graph_.pop() * graph_.in_bytes;
  }

  // The rates are checked on the real input, since a filter need not cope with made-up items.
  void check_rates(const std::byte* input, std::size_t items, std::byte* output) {
    checker_->restart();
    checker_->run(input, items, output);
    if (items == graph_.window(1)) checker_.reset();
  }

  FlatGraph graph_;
  Layout smallest_;
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<Executor> checker_;  // Checks the rates, and is dropped after one whole steady state.
  std::vector<std::byte> held_;
  std::vector<std::byte> scratch_;
  bool broken_ = false;
};

Run::Run(Runtime& runtime, const Shape& shape, const stream::Options& options)
    : impl_(as_library([&] { return std::make_unique<Impl>(runtime, shape, options); })) {}
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(Run&& other) noexcept = default;
Run::~Run() = default;

std::size_t Run::push(std::span<const std::byte> input, std::span<std::byte> output) {
  return as_library([&] { return impl_->push(input, output); });
}

std::size_t Run::output_size(std::size_t input_size) const { return impl_->output_size(input_size); }
void Run::restart() { impl_->restart(); }
stream::Mapping Run::mapping() const { return impl_->mapping(); }

}  // namespace octad::detail::graph
