#include "device/opencl/source.hpp"

#include <algorithm>
#include <bit>
#include <boost/crc.hpp>

#include "device/opencl/arguments.hpp"
#include "device/opencl/tuning.hpp"
#include "device/stream_tuning.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {
namespace {

using LeafKind = PortableLeaf::Kind;

constexpr std::string_view words_source =
#include "words.cl.text"
    ;
constexpr std::string_view kernels_source =
#include "all.cl.text"
    ;

/// Stands for the kernels' text in the checksum by which a precompiled binary is recognised, so that an edit of the
/// text does not cost users hours of compiling. Change it when older kernels can no longer serve the host's code. These
/// bytes have the length and the CRC of the text of release 0.1.0.
std::string kernels_version() { return std::string(37113, '\0') + "\x1C\x58\xA5\xFA"; }

std::string define(std::string_view name, const std::string& body) {
  return "#define " + std::string(name) + ' ' + body + '\n';
}
std::string define(std::string_view name, std::size_t number) { return define(name, std::to_string(number)); }

std::string path_to(const PortableLeaf& leaf) {
  std::string path;
  for (const char step : leaf.path) path += step == '1' ? ".first_" : ".second_";
  return path;
}

std::string strings_of(const PortableType& type, const std::string& root) {
  std::string list;
  for (const PortableLeaf& leaf : type.leaves) {
    if (leaf.kind == LeafKind::bytes) list += " STRING(" + root + path_to(leaf) + ')';
  }
  return list;
}

std::string key_leaves(const PortableType& key) {
  constexpr std::array kinds{"unsigned", "signed", "float", "double"};
  std::string list;
  for (const PortableLeaf& leaf : key.leaves) {
    list += leaf.kind == LeafKind::bytes
                ? " STRING(" + path_to(leaf) + ')'
                : " NUMBER(" + path_to(leaf) + ", " + kinds.at(static_cast<std::size_t>(leaf.kind)) + ')';
  }
  return list;
}

bool is_bytes(const PortableType& type) { return type.leaves.size() == 1 && type.leaves[0].kind == LeafKind::bytes; }

bool view_starts_with_size() { return std::bit_cast<std::array<std::uintptr_t, 2>>(std::string_view("a"))[0] == 1; }

/// Translates the offset of a job's parameter. An array is a span of two words on the host, but a pointer of one word
/// on the device. Dropping a whole word keeps all the other members aligned.
std::size_t offset_on_device(const PortableJob& job, std::size_t offset) {
  const auto arrays_before =
      std::ranges::count_if(job.array_offsets, [&](std::size_t array) { return array < offset; });
  return offset - static_cast<std::size_t>(arrays_before) * sizeof(std::uint64_t);
}

std::vector<std::byte> parameters_on_device(const PortableJob& job) {
  std::vector<std::byte> bytes;
  for (std::size_t at = 0; at < job.parameters.size(); ++at) {
    const bool is_first_word =
        std::ranges::count(job.array_offsets, at / sizeof(std::uint64_t) * sizeof(std::uint64_t)) != 0;
    if (!is_first_word) bytes.push_back(job.parameters[at]);
  }
  bytes.resize(round_up(std::max<std::size_t>(bytes.size(), 1), sizeof(std::uint64_t)));
  return bytes;
}

std::string argument_lists(const PortableJob& job) {
  std::string arguments;
  for_each_argument({}, {}, [&](const std::string& type, const char* name, auto /*value*/) {
    arguments += " X(" + type + ", " + name + ')';
  });
  std::string arrays;
  for (const std::size_t offset : job.array_offsets) {
    arrays += " X(" + std::to_string(offset_on_device(job, offset) / sizeof(std::uint64_t)) + ')';
  }
  return define("ARGUMENTS(X)", arguments) + define("ARRAYS(X)", arrays);
}

}  // namespace

KernelSource::KernelSource(const PortableJob& job, bool has_long_atomics)
    : job_(job),
      job_text_(job.text),
      word_bytes_(job.folds && has_long_atomics && job.value.size > 4 && job.value.size <= 8 ? 8 : 4),
      locks_values_(job.folds && job.value.size > word_bytes_),
      single_digit_(job.key.leaves.size() == 1 && !is_bytes(job.key)),
      parameters_(parameters_on_device(job)) {
  const std::string named = job_around(kernels_version());
  boost::crc_32_type checksum;
  checksum.process_bytes(named.data(), named.size());
  map_kernel_ = "map_" + std::to_string(checksum.checksum());
}

std::string KernelSource::text(const KernelTarget& target) const {
  const Configuration& chosen = target.configuration;
  return define("MAP_KERNEL", map_kernel_) + define("UNROLL", chosen.unroll) +
         define("LOCAL_SLOTS", job_.folds && chosen.local_memory ? target.table_bytes / slot_bytes() : 0) +
         define("COMPUTE_UNITS", chosen.compute_units) + define("SORTS", target.sorts) +
         define("map_block_threads", target.map_group_threads) + define("block_threads", target.group_threads) +
         job_around(kernels_source);
}

std::string KernelSource::job_around(std::string_view kernels) const {
  return definitions() + std::string(words_source) + "#line 1 \"the job's declarations\"\n" + job_text_.declarations +
         std::string(kernels) + "#line 1 \"the job's functions\"\n" + job_text_.functions;
}

std::size_t KernelSource::total_bytes() const { return round_up(job_.value.size, 8) + (locks_values_ ? 8 : 0); }
std::size_t KernelSource::node_bytes() const {
  return round_up(round_up(job_.key.size, 8) + total_bytes(), granule_bytes);
}
std::size_t KernelSource::slot_bytes() const { return 8 + round_up(job_.key.size, 8) + total_bytes(); }

KernelLoad KernelSource::assumed_load() const {
  const auto words = [](std::size_t bytes) { return static_cast<double>(divide_up(bytes, 4)); };
  const bool reads_lines = std::ranges::count(job_.feeds_of_lines, true) != 0;
  return {.item_bytes = static_cast<double>(reads_lines ? line_share_bytes : job_.item.size),
          .node_bytes = static_cast<double>(node_bytes()),
          .slot_bytes = job_.folds ? static_cast<double>(slot_bytes()) : 0,
          .key_words = words(job_.key.size),
          .atomics_per_fold = locks_values_ ? 2 + 2 * words(job_.value.size) : 2};
}

std::string KernelSource::definitions() const {
  const std::size_t job_bytes = std::max<std::size_t>(offset_on_device(job_, job_.parameters.size()), 1);
  const std::initializer_list<std::pair<const char*, std::size_t>> numbers{
      {"granule_bytes", granule_bytes},
      {"line_share_bytes", line_share_bytes},
      {"merge_share", merge_share},
      {"fold_fan_in", fold_fan_in},
      {"most_attempts", tuning::most_atomic_attempts},
      {"most_unchecked_granules", tuning::max_warp_block_bytes / granule_bytes},
      {"VIEW_STARTS_WITH_SIZE", view_starts_with_size()},
      {"STATUS_BYTES", sizeof(DeviceStatus)},
      {"JOB_BYTES", job_bytes},
      {"ITEM_BYTES", job_.item.size},
      {"KEY_BYTES", job_.key.size},
      {"VALUE_BYTES", job_.value.size},
      {"RECORD_BYTES", job_.record_bytes},
      {"NODE_BYTES", node_bytes()},
      {"SLOT_BYTES", slot_bytes()},
      {"WORD_BYTES", word_bytes_},
      {"ITEM_IS_BYTES", is_bytes(job_.item)},
      {"KEY_IS_BYTES", is_bytes(job_.key)},
      {"VALUE_IS_EMPTY", job_.value_is_empty},
      {"SINGLE_DIGIT", single_digit_},
      {"HAS_KEY_RANGE", job_.has_key_range},
      {"FOLDS", job_.folds},
      {"LOCKS_VALUES", locks_values_}};
  std::string text;
  for (const auto& [name, number] : numbers) text += define(name, number);
  return text + argument_lists(job_) + define("KEY_LEAVES(NUMBER, STRING)", key_leaves(job_.key)) +
         define("RECORD_STRINGS(STRING)", strings_of(job_.key, ".key") + strings_of(job_.value, ".total.bits.value")) +
         define("ITEM_STRINGS(STRING)", strings_of(job_.item, ""));
}

}  // namespace octad::detail
