// A description of a portable job without its C++ types: all that the generated kernels need to know about it.
#pragma once

#include <octad/detail/device/typed_program.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace octad::detail {

/// One of the fields that remain when a type's nested pairs are flattened.
struct PortableLeaf {
  enum class Kind { unsigned_integer, signed_integer, float_number, double_number, bytes, other };

  Kind kind;
  std::string path;  ///< The way to the leaf through its pairs: '1' for each `first`, and '2' for each `second`.
};

struct PortableType {
  std::size_t size;
  std::vector<PortableLeaf> leaves;
};

struct PortableJob {
  std::string_view text;
  PortableType item;
  PortableType key;
  PortableType value;
  std::size_t record_bytes;  ///< The size of a record on the host.
  bool value_is_empty;
  bool folds;
  std::size_t key_range = 0;
  bool has_key_range = false;
  std::span<const std::byte> parameters{};  ///< The bytes of the job's members, in which each array is a std::span.
  std::vector<std::size_t> array_offsets{};
  std::vector<std::span<const std::byte>> arrays{};
  /// Whether each feed is staged as plain text, in which the kernel finds the lines.
  std::vector<bool> feeds_of_lines{};
};

template <class Job>
using PortablePart = typename Job::OctadPortablePart;

template <class T>
std::vector<PortableLeaf> leaves_of(const std::string& path = "") {
  using enum PortableLeaf::Kind;
  if constexpr (shape_of<T> == Shape::tuple) {
    auto leaves = leaves_of<typename T::first_type>(path + '1');
    for (PortableLeaf& leaf : leaves_of<typename T::second_type>(path + '2')) leaves.push_back(std::move(leaf));
    return leaves;
  } else if constexpr (std::is_enum_v<T>) {
    return leaves_of<std::underlying_type_t<T>>(path);
  } else if constexpr (std::is_floating_point_v<T>) {
    return {{sizeof(T) == sizeof(float) ? float_number : double_number, path}};
  } else if constexpr (std::is_integral_v<T>) {
    return {{std::is_signed_v<T> ? signed_integer : unsigned_integer, path}};
  } else {
    return {{String<T> ? bytes : other, path}};
  }
}

template <class Job>
concept MapsByItsText =
    std::is_same_v<decltype(&Job::template map<int>), decltype(&PortablePart<Job>::template map<int>)>;
template <class Job>
concept CombinesByItsText = std::is_same_v<decltype(&Job::combine), decltype(&PortablePart<Job>::combine)>;

template <class Job>
consteval void check_portable() {
  if constexpr (!requires { typename PortablePart<Job>::Item; }) {
    static_assert(never<Job>, "octad: OpenCL needs a job made by OCTAD_PORTABLE_JOB, with `typedef ... Item;`");
  } else if constexpr (!MapsByItsText<Job> || Has_add<Job>) {
    static_assert(never<Job>, "octad: OpenCL runs the job's text, so what derives from it may have no `map` or `add`");
  } else if constexpr (!has_digits<KeyOfJob<Job>>) {
    static_assert(never<Job>, "octad: on OpenCL a Key must be a number, Bytes, or an OCTAD_PAIR of those");
  }
}

/// The description points into `job`, which must outlive it.
template <class Job>
PortableJob describe_portable(const Job& job) {
  using Part = PortablePart<Job>;
  const auto type = []<class T>(std::type_identity<T>) { return PortableType{sizeof(T), leaves_of<T>()}; };
  PortableJob described{.text = Part::text,
                        .item = type(std::type_identity<typename Part::Item>{}),
                        .key = type(std::type_identity<KeyOfJob<Part>>{}),
                        .value = type(std::type_identity<ValueOfJob<Part>>{}),
                        .record_bytes = sizeof(RecordOf<Job>),
                        .value_is_empty = std::is_empty_v<ValueOfJob<Job>>,
                        .folds = folds_on_device<Job> && CombinesByItsText<Job>,
                        .has_key_range = Has_key_range<Job>};
  if constexpr (Has_key_range<Job>) described.key_range = job.key_range();
  if constexpr (!std::is_empty_v<Part>) {
    described.parameters = std::as_bytes(std::span<const Part>(&static_cast<const Part&>(job), 1));
    Part part = job;
    described.arrays = side_data_of(part);
    for_each_side_span(part, [&](const auto& span) {
      described.array_offsets.push_back(reinterpret_cast<std::uintptr_t>(&span) -
                                        reinterpret_cast<std::uintptr_t>(&part));
    });
  }
  return described;
}

}  // namespace octad::detail
