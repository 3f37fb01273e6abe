#include "opencl/checks.hpp"

#include <numeric>
#include <octad/opencl.hpp>

#include "device/inputs.hpp"
#include "opencl/jobs.hpp"
#include "support/folder.hpp"
#include "support/model.hpp"

namespace octad::test::portable {
namespace {

template <class Job>
void check_combined(Setup& setup, const Job& job, const auto& items, const OpenClOptions& options = {}) {
  check_against_model(setup, with_opencl(job, options), items, [&](const auto& values, auto out) {
    out(std::accumulate(values.begin() + 1, values.end(), values.front(),
                        [&](auto a, auto b) { return job.combine(a, b); }));
  });
}

void check_against_cpu(Setup& setup, const auto& job, const auto& input, const OpenClOptions& options = {}) {
  auto pairs = pairs_of(run(setup.runtime, with_opencl(job, options), input, setup.options));
  std::ranges::sort(pairs);
  CHECK((pairs == pairs_of(run(setup.runtime, job, input, {.sorted = true}))));
}

}  // namespace

void check_sums(Setup& setup, std::size_t size, const OpenClOptions& options) {
  check_combined(setup, Sums{{}, setup.below(2) << 40}, numbers(setup, size), options);
}

void check_fields(Setup& setup, std::size_t size, const OpenClOptions& options) {
  std::vector<std::string> lines = strings(setup, size, 4);
  // These lines are larger than a tiny arena.
  if (setup.below(4) == 0) lines.insert(lines.end(), 2, std::string(35 * size, 'x'));
  check_combined(setup, Fields{}, views_of(lines), options);
}

void check_lines(Setup& setup, std::size_t size, const OpenClOptions& options) {
  const Folder folder;
  const std::string text = lines(setup, size);
  const std::vector<std::string> owned = strings(setup, size, 2);
  check_against_cpu(setup, Fields{}, concat(file_lines(folder.write("text", text)), owned, text_lines(text)), options);
}

void check_spans(Setup& setup, std::size_t size) {
  const std::vector<std::string> texts = strings(setup, size, 2);
  std::vector<Spans::Item> items;
  items.reserve(texts.size());
  for (const std::string& text : texts) items.emplace_back(setup.skewed(1000), text);
  check_combined(setup, Spans{}, items);
}

void check_lists(Setup& setup, std::size_t size) {
  check_against_model(setup, with_opencl(Lists{}), views_of(strings(setup, size, 3)), [](const auto& values, auto out) {
    for (const auto& value : values) out(value);
  });
}

void check_weights(Setup& setup, std::size_t size) {
  const std::vector<int> keys{0, 99, 7, 7, static_cast<int>(setup.below(100))};
  std::vector<std::uint8_t> weights(1 + setup.below(300));
  std::iota(weights.begin(), weights.end(), 1);
  // These items are not of the job's own Item type.
  const std::vector<std::uint16_t> narrow(setup.input_size(size), 9);
  check_against_cpu(setup, Weights(keys, weights), concat(indices(setup.input_size(size)), narrow));
}

void check_crowded(Setup& setup, std::size_t size) {
  const std::vector<std::uint32_t> drawn = numbers_with_hot_one(setup, size);
  check_against_cpu(setup, Sums{{}, 1}, drawn);
  const std::string text = long_lines(drawn);
  check_against_cpu(setup, Fields{}, text_lines(text));
  std::vector<Spans::Item> items;
  items.reserve(size);
  for (const std::uint32_t number : drawn) items.emplace_back(number, std::string_view(text).substr(number % 500, 40));
  check_against_cpu(setup, Spans{}, items);
}

}  // namespace octad::test::portable
