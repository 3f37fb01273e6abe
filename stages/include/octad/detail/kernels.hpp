#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <octad/detail/device/program.hpp>
#include <octad/detail/emitter.hpp>
#include <octad/detail/feed_spec.hpp>
#include <octad/detail/record_order.hpp>
#include <octad/detail/records.hpp>
#include <octad/detail/table.hpp>
#include <span>

namespace octad::detail {

/// What the compiled stages need to know about a job's types and members.
struct JobShape {
  RecordType record;  ///< A pair as it travels between the stages.
  RecordType narrow;  ///< A record in an open block, which is smaller if the job has `narrow`.
  RecordType pair;    ///< A pair of the result.
  std::size_t value_size = 0;
  bool value_has_strings = false;
  bool combines = false;
  bool adds = false;
  bool reduces = false;
  bool partitions = false;
  bool dense = false;         ///< Whether its totals can be kept in an array.
  bool lookup_cache = false;  ///< Whether its `emit` can use a lookup cache.

  [[nodiscard]] bool map_only() const { return !combines && !reduces; }
  [[nodiscard]] bool narrows() const { return narrow.size < record.size; }
};

/// Room for one key's values, side by side.
class ValueSpool {
 public:
  /// Grows, keeping the first `kept` bytes.
  virtual std::span<std::byte> grow(std::size_t kept, std::size_t needed) = 0;

 protected:
  ~ValueSpool() = default;
};

/// Collects the hashes that have none of the `unwanted_bits`, for a sketch. Picking them in a pass of their own took a
/// twentieth of a large sum's time.
struct HashSample {
  std::uint64_t unwanted_bits = 0;
  std::uint64_t* end = nullptr;
};

/// The loops over records, which need the job's types and so are compiled with the user's code. A stage reaches each by
/// one virtual call for a batch of records. Everything else is compiled once, in the library.
class Kernels {
 public:
  static constexpr std::size_t max_batch = Table::max_batch;

  Kernels() = default;
  Kernels(const Kernels&) = delete;
  Kernels& operator=(const Kernels&) = delete;
  virtual ~Kernels() = default;

  [[nodiscard]] virtual JobShape shape() const = 0;
  [[nodiscard]] virtual const RecordOrder& order() const = 0;
  [[nodiscard]] virtual std::size_t key_range() const = 0;

  virtual void map(std::size_t feed, const InputRange& range, MapOutlet& out) const = 0;
  /// Empty for a job that runs only on the CPU.
  [[nodiscard]] virtual DevicePrograms device_programs() const = 0;
  /// Appends, in order, a record for each key from `first` to `last` that any of the arrays has. It changes the first.
  virtual void drain(std::span<const DenseArray> arrays, std::size_t first, std::size_t last, Outlet& out) const = 0;

  virtual void hash(Records records, std::uint64_t seed, std::uint64_t* hashes) const = 0;
  /// Calls the job's own `partition` for each record.
  virtual void partition(Records records, std::size_t partitions, std::uint64_t* numbers) const = 0;
  /// Adds the bytes of each record's strings to those of its bucket.
  virtual void measure(Records records, const std::uint32_t* buckets, std::size_t* bytes) const = 0;
  /// Copies each record to the room of its bucket, which must be large enough.
  virtual void scatter(Records records, const std::uint32_t* buckets, Room* rooms) const = 0;
  /// These two copy each record to the room of its bucket, in its narrow form. A record that has none, or does not fit,
  /// goes to `missed`. They return the bytes that did not fit.
  virtual std::size_t fill(Records records, const std::uint32_t* buckets, Room* rooms, Outlet& missed) const = 0;
  virtual std::size_t fill_by_hash(Records records, std::uint64_t seed, HashSample& sample, std::span<Room> rooms,
                                   Outlet& missed) const = 0;
  /// Writes narrow records out as records. Their strings stay where they are.
  virtual void widen(Records narrow, std::byte* records) const = 0;
  /// These two append each record to one of several outlets, so the sizes need not be known beforehand.
  virtual void append_by_label(Records records, const std::uint32_t* buckets, Outlet* const* outlets) const = 0;
  virtual void append_by_hash(Records records, std::uint64_t seed, std::span<Outlet* const> outlets) const = 0;

  /// Puts a batch in a table that has room for it all. With `combine` it folds their values; without, it writes the
  /// index of each record's key to `groups`. Meanwhile it prefetches as many records from `upcoming` on.
  virtual void absorb(Table& table, Records records, const std::byte* upcoming, std::uint32_t* groups) const = 0;
  /// Folds those of a batch's records whose keys it finds in the table at the first try. It moves the others to the
  /// front, and returns their number.
  virtual std::size_t sift(const Table& table, std::byte* records, std::size_t count) const = 0;
  /// See `LookupCacheView::add`.
  virtual void add_to_cache(const LookupCacheView& lookup_cache, std::size_t first, std::size_t last) const = 0;

  // These three combine neighbours with equal keys, if the job has `combine`.
  /// Works in place, on at least one record, and returns how many are left.
  virtual std::size_t fold_neighbours(std::byte* records, std::size_t count) const = 0;
  virtual void gather(std::span<const SortEntry> entries, Outlet& out) const = 0;
  /// Among equal keys, those of `left` come first.
  virtual void merge(Inlet& left, Inlet& right, Outlet& out) const = 0;

  /// Turns records whose equal keys are neighbours into the result's pairs. Returns the number of groups.
  virtual std::size_t reduce(Inlet& in, Outlet& out, ValueSpool& spool, const std::atomic<bool>& stopped) const = 0;
};

}  // namespace octad::detail
