#include "synthetic/job_forms.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <octad/octad.hpp>

namespace octad::microbench {
namespace {

// Each type of key is made from a word, keeps the words' order, and gives its word back.

struct TwoWords {
  using Key = SyntheticJob::Key;
  static void with_key(std::uint64_t word, std::uint64_t group, auto use) { use(Key{word, group}); }
  static std::uint64_t word_of(const Key& key) { return key.first; }
};

struct OneWord {
  using Key = std::uint64_t;
  static void with_key(std::uint64_t word, std::uint64_t /*group*/, auto use) { use(word); }
  static std::uint64_t word_of(Key key) { return key; }
};

struct Name {
  using Key = std::string_view;
  static constexpr std::string_view prefix = "key-";

  static void with_key(std::uint64_t word, std::uint64_t /*group*/, auto use) {
    std::array<char, prefix.size() + 16> name{};
    prefix.copy(name.data(), prefix.size());
    for (std::size_t digit = 0; digit < 16; ++digit)
      name[name.size() - 1 - digit] = static_cast<char>('a' + (word >> 4 * digit) % 16);
    use(Key(name.data(), name.size()));
  }

  static std::uint64_t word_of(Key key) {
    std::uint64_t word = 0;
    for (const char letter : key.substr(prefix.size())) word = word << 4 | static_cast<std::uint64_t>(letter - 'a');
    return word;
  }
};

/// Every word of a value is the payload, and all are summed.
template <class Keys, std::size_t bytes>
struct Summing {
  using Key = typename Keys::Key;
  using Value = std::array<std::uint64_t, bytes / sizeof(std::uint64_t)>;

  static Value sum(Value total, const Value& more) {
    for (std::size_t word = 0; word < total.size(); ++word) total[word] += more[word];
    return total;
  }

  void map(const Record& record, auto& emit) const {
    const SyntheticJob& job = run.parameters;
    const std::uint64_t pairs =
        (record.pairs & job.pair_mask) + SyntheticJob::compute(record.payload, job.map_rounds, job.multiplier);
    Value value;
    value.fill(record.payload);
    for_each_group(record, pairs, job.groups, run.pairs_in_row, [&](std::uint64_t group) {
      Keys::with_key(group * job.multiplier, group, [&](const Key& key) { emit(key, value); });
    });
  }

  [[nodiscard]] std::uint64_t reduce(const Key& /*key*/, std::span<const Value> values) const {
    const Value total = std::accumulate(values.begin() + 1, values.end(), values.front(), sum);
    const bool is_even = std::ranges::all_of(total, [&](std::uint64_t word) { return word == total.front(); });
    return run.parameters.reduce({}, std::span(total).first(1)) + (is_even ? 0 : 1);
  }

  const FormRun& run;
};

template <class Job>
struct Combining : Job {
  static auto combine(typename Job::Value total, const typename Job::Value& more) { return Job::sum(total, more); }
};

template <class Keys, std::size_t bytes>
std::pair<Stats, Trace> run_with(bool combines, const FormRun& run) {
  using Job = Summing<Keys, bytes>;
  const auto result = combines ? octad::run(run.runtime, Combining<Job>{{run}}, run.records, run.options)
                               : octad::run(run.runtime, Job{run}, run.records, run.options);
  for (const auto& [key, total] : result) run.consume(Keys::word_of(key), total);
  return {result.stats(), result.trace()};
}

template <class Keys>
std::pair<Stats, Trace> run_with(const JobForm& form, const FormRun& run) {
  if (form.value_size == 8) return run_with<Keys, 8>(form.combines, run);
  return form.value_size == 64 ? run_with<Keys, 64>(form.combines, run) : run_with<Keys, 1024>(form.combines, run);
}

}  // namespace

std::pair<Stats, Trace> run_form(const JobForm& form, const FormRun& run) {
  if (form.key == KeyType::bytes16) return run_with<TwoWords>(form, run);
  return form.key == KeyType::u64 ? run_with<OneWord>(form, run) : run_with<Name>(form, run);
}

}  // namespace octad::microbench
