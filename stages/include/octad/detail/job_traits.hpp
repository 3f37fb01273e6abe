// Finds out which members a job has, and gives one clear error for the first that does not fit.
#pragma once

#include <concepts>
#include <cstddef>
#include <octad/detail/keys.hpp>
#include <octad/detail/records.hpp>
#include <span>
#include <type_traits>

namespace octad::detail {

// A member that is there but cannot be called must be an error, not a job without it. A name is ambiguous in
// `WithDecoys` exactly if the job has it too, whatever its signature. A final job can only be asked directly.
struct Decoys {
  int combine, add, reduce, hash, partition, key_range, prepare, side_data, map_on_cpu;
};
template <class Job>
struct WithDecoys : Job, Decoys {};

#define OCTAD_DETECT_MEMBER(name) \
  template <class Job>            \
  concept Has_##name = requires { &Job::name; } || (!std::is_final_v<Job> && !requires { &WithDecoys<Job>::name; })
OCTAD_DETECT_MEMBER(combine);
OCTAD_DETECT_MEMBER(add);
OCTAD_DETECT_MEMBER(reduce);
OCTAD_DETECT_MEMBER(hash);
OCTAD_DETECT_MEMBER(partition);
OCTAD_DETECT_MEMBER(key_range);
OCTAD_DETECT_MEMBER(prepare);
OCTAD_DETECT_MEMBER(side_data);
OCTAD_DETECT_MEMBER(map_on_cpu);
#undef OCTAD_DETECT_MEMBER

template <class Job>
using KeyOfJob = typename Job::Key;
template <class Job>
using ValueOfJob = typename Job::Value;

template <class Job>
concept CanCombine = requires(const Job& job, ValueOfJob<Job> a, const ValueOfJob<Job> b) {
  { job.combine(std::move(a), b) } -> std::convertible_to<ValueOfJob<Job>>;
};

template <class Job, class X>
concept CanAdd = requires(const Job& job, ValueOfJob<Job>& total, const X& x) { job.add(total, x); };

template <class Job>
concept CanHash = requires(const Job& job, const KeyOfJob<Job>& key) {
  { job.hash(key) } -> std::convertible_to<std::size_t>;
};

template <class Job>
concept CanPartition = requires(const Job& job, const KeyOfJob<Job>& key) {
  { job.partition(key, std::size_t{1}) } -> std::convertible_to<std::size_t>;
};

template <class Job>
concept CanGiveKeyRange = requires(const Job& job) {
  { job.key_range() } -> std::convertible_to<std::size_t>;
};

/// The `out` of a `reduce` that has an `Output`.
template <class Key, class Output>
class Out {
 public:
  Out(const Key& key, Appender& result) : key_(key), result_(result) {}
  // Constexpr only so that nvcc lets an OCTAD_FN `reduce` call it.
  constexpr void operator()(Output output) const { result_.append(Pair<Key, Output>{key_, std::move(output)}); }

 private:
  const Key& key_;
  Appender& result_;
};

template <class Job, class Values>
concept ReturnsFor = requires(const Job& job, const KeyOfJob<Job>& key, Values values) {
  requires std::move_constructible<std::remove_cvref_t<decltype(job.reduce(key, values))>>;
};

template <class Job, class Values>
concept OutputsFor = requires(const Job& job, const KeyOfJob<Job>& key, Values values,
                              Out<KeyOfJob<Job>, typename Job::Output>& out) { job.reduce(key, values, out); };

template <class Job>
concept ReducesConstants =
    OutputsFor<Job, std::span<const ValueOfJob<Job>>> || ReturnsFor<Job, std::span<const ValueOfJob<Job>>>;

/// What `reduce` is given. It may reorder values that it does not take as constants.
template <class Job>
using ValuesOf = std::span<std::conditional_t<ReducesConstants<Job>, const ValueOfJob<Job>, ValueOfJob<Job>>>;

template <class Job>
concept ReducesToOne = ReturnsFor<Job, ValuesOf<Job>>;
template <class Job>
concept ReducesToMany = OutputsFor<Job, ValuesOf<Job>>;

template <class Job>
struct ReducedOf {
  using type = ValueOfJob<Job>;
};
template <ReducesToMany Job>
struct ReducedOf<Job> {
  using type = typename Job::Output;
};
template <ReducesToOne Job>
  requires(!ReducesToMany<Job>)
struct ReducedOf<Job> {
  using type = std::remove_cvref_t<decltype(std::declval<const Job&>().reduce(std::declval<const KeyOfJob<Job>&>(),
                                                                              ValuesOf<Job>{}))>;
};

/// The type of a result's values.
template <class Job>
using Reduced = typename ReducedOf<Job>::type;

/// What the stages between map and reduce work on.
template <class Job>
using RecordOf = Pair<Stored<KeyOfJob<Job>>, ValueOfJob<Job>>;

template <class Job>
using NarrowValue =
    typename decltype(std::declval<const Job&>().narrow(std::declval<const ValueOfJob<Job>&>()))::value_type;

template <class Job>
concept Narrows = Has_combine<Job> && !has_strings<ValueOfJob<Job>> && is_value<NarrowValue<Job>> &&
                  !has_strings<NarrowValue<Job>> && requires(const Job& job, const NarrowValue<Job>& narrow) {
                    { job.widen(narrow) } -> std::convertible_to<ValueOfJob<Job>>;
                  } && sizeof(Pair<Stored<KeyOfJob<Job>>, NarrowValue<Job>>) < sizeof(RecordOf<Job>);

template <class>
inline constexpr bool never = false;

template <class Job>
[[gnu::always_inline]] OCTAD_FN inline std::uint64_t hash_of(const Job& job, const Stored<KeyOfJob<Job>>& key,
                                                             std::uint64_t seed) {
  if constexpr (Has_hash<Job>) {
    OCTAD_AS_USER(return hash_word(job.hash(from_stored(key)), seed));
  } else {
    return key_hash(key, seed);
  }
}

template <class Job>
consteval bool check_types() {
  if constexpr (!requires {
                  typename Job::Key;
                  typename Job::Value;
                }) {
    static_assert(never<Job>, "octad: a job needs `using Key = ...;` and `using Value = ...;`");
  } else if constexpr (!is_key<KeyOfJob<Job>>) {
    static_assert(never<Job>,
                  "octad: a Key must be a number, an enum, std::string_view (not std::string or a pointer), a "
                  "trivially copyable struct with == and <, or a pair, tuple or array of those");
  } else if constexpr (!is_value<ValueOfJob<Job>>) {
    static_assert(never<Job>,
                  "octad: a Value must be trivially copyable, std::string_view, or a pair, tuple or array of those; "
                  "emit a container's elements one by one, and build it in reduce");
  } else if constexpr (alignof(RecordOf<Job>) > max_record_alignment) {
    static_assert(never<Job>, "octad: a Key or Value may be aligned to at most 64 bytes");
  } else {
    return true;
  }
  return false;
}

template <class Job>
consteval bool check_members() {
  if constexpr (Has_combine<Job> && !CanCombine<Job>) {
    static_assert(never<Job>, "octad: declare it as `Value combine(Value, Value) const`");
  } else if constexpr (Has_add<Job> && !(Has_combine<Job> && std::is_default_constructible_v<ValueOfJob<Job>>)) {
    static_assert(never<Job>, "octad: a job with `add` also needs `combine`, and a Value that `Value{}` can make");
  } else if constexpr (Has_reduce<Job> && !ReducesToOne<Job> && !ReducesToMany<Job>) {
    static_assert(never<Job>,
                  "octad: declare it as `R reduce(const Key&, std::span<const Value>) const` with a movable R, or as "
                  "`void reduce(const Key&, std::span<const Value>, auto& out) const` beside `using Output = ...;`");
  } else if constexpr (alignof(Reduced<Job>) > max_record_alignment) {
    static_assert(never<Job>, "octad: what reduce gives may be aligned to at most 64 bytes");
  } else if constexpr (Has_hash<Job> && !CanHash<Job>) {
    static_assert(never<Job>, "octad: declare it as `std::size_t hash(const Key&) const`");
  } else if constexpr (!Has_hash<Job> && !is_hashable<KeyOfJob<Job>>) {
    static_assert(never<Job>,
                  "octad: this Key has padding or floating-point members, so the job needs "
                  "`std::size_t hash(const Key&) const`");
  } else if constexpr (Has_partition<Job> && !CanPartition<Job>) {
    static_assert(never<Job>, "octad: declare it as `std::size_t partition(const Key&, std::size_t partitions) const`");
  } else if constexpr (Has_key_range<Job> &&
                       !(CanGiveKeyRange<Job> && Scalar<KeyOfJob<Job>> && !std::is_floating_point_v<KeyOfJob<Job>>)) {
    static_assert(never<Job>, "octad: declare it as `std::size_t key_range() const`, in a job whose Key is an integer");
  } else {
    return true;
  }
  return false;
}

}  // namespace octad::detail
