// The `emit` that a job's `map` is given. It is inlined into the user's loop, so a pair costs no call until the batch
// is full.
#pragma once

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <octad/detail/job_traits.hpp>
#include <octad/detail/lookup_cache_view.hpp>
#include <octad/detail/row_kernels.hpp>
#include <octad/detail/table.hpp>
#include <octad/native.hpp>

namespace octad::detail {

/// One worker's totals for a job with `key_range`.
struct DenseArray {
  static constexpr std::size_t delayed_pairs = 32;
  static constexpr std::size_t max_delayed_bytes = 64;
  /// A large array is filled with this byte. A total that starts otherwise is present, which spares a look at its bit.
  static constexpr int blank = 0xA5;

  std::byte* values = nullptr;
  bool* present = nullptr;
  std::uint64_t* present_bits = nullptr;  ///< An array that is larger than the cache has these instead.
  std::byte* ring = nullptr;              ///< It also has room for the delayed pairs.
  std::size_t size = 0;                   ///< 0 if the job's range is too large for an array.
};

/// What `emit` writes to. Pairs go into a batch, or for some jobs straight into an array or a table. The compiled side
/// is `MapOutput`.
class MapOutlet : public Outlet {
 public:
  /// Lets `table` take one more record. Returns false if the job has stopped.
  virtual bool reserve_table_entry() = 0;
  /// Asks that rows of this type may be written to `rows`. A worker allows only the first type that it meets.
  virtual void open_rows(const RowKernels& kernels, const void* job) = 0;
  /// Fails the job, since a key lies outside its `key_range`.
  virtual void reject_key(std::uint64_t key, bool is_signed) = 0;

  const std::atomic<bool>* stopped = nullptr;
  std::size_t key_range = 0;
  DenseArray dense;
  Table* table = nullptr;  ///< Only a job with `add` has one, since its values are too large to batch.
  Outlet* rows = nullptr;  ///< Null in a job that must add each row at once.
  const RowKernels* row_kernels = nullptr;
  LookupCacheView lookup_cache;
  std::uint64_t direct_pairs = 0;  ///< The pairs that did not pass through the batch.

 protected:
  ~MapOutlet() = default;
};

template <class Job, class Value>
[[gnu::always_inline]] OCTAD_FN inline void combine_into(const Job& job, Value& total, const Value& value) {
  if constexpr (declared_operation<Job> != NativeOperation::none) {
    total = NativeCombine<declared_operation<Job>>{}(total, value);  // A kernel cannot name a static member.
  } else if constexpr (std::is_move_assignable_v<Value>) {
    OCTAD_AS_USER(total = static_cast<Value>(job.combine(std::move(total), value)));
  } else {
    OCTAD_AS_USER(const Value combined = job.combine(std::move(total), value); ::new (&total) Value(combined));
  }
}

/// Whether `emit` can use a lookup cache. A job with `add` folds in the table directly, and a value with strings needs
/// the table to keep them.
template <class Job>
inline constexpr bool uses_lookup_cache = Has_combine<Job> && !Has_add<Job> && !has_strings<ValueOfJob<Job>>;

/// Where an `Emitter` puts pairs. One for an array serves nothing else, so that the loop calls nothing and keeps all
/// that it needs in registers.
enum class EmitTarget { batch, array, large_array };

/// The pairs for a large array wait in a ring while their totals are prefetched, so that many cache misses overlap.
/// That takes a quarter off a sum of a million keys.
template <class Job>
inline constexpr bool can_delay = !Has_add<Job> && sizeof(RecordOf<Job>) <= DenseArray::max_delayed_bytes;

/// Its own failures stop the job rather than throw through the user's code.
template <class Job, EmitTarget target = EmitTarget::batch>
class Emitter {
  static constexpr bool to_array = target != EmitTarget::batch;
  using Key = KeyOfJob<Job>;
  using Value = ValueOfJob<Job>;
  using Record = RecordOf<Job>;

 public:
  Emitter(const Job& job, MapOutlet& outlet) : job_(job), outlet_(outlet), batch_(outlet), dense_(outlet.dense) {
    load_cache();
  }
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  [[gnu::always_inline]] ~Emitter() {
    outlet_.direct_pairs += direct_pairs_;
    if (stray_key_ != 0) outlet_.reject_key(stray_key_, std::is_signed_v<Key>);
  }

  /// Folds the pairs that are still delayed. No pair may follow.
  [[gnu::always_inline]] void finish() {
    if constexpr (target == EmitTarget::large_array) {
      for (std::size_t pair = direct_pairs_ - std::min(direct_pairs_, DenseArray::delayed_pairs); pair != direct_pairs_;
           ++pair)
        fold_delayed(*place_in_ring(pair));
    }
  }

  // The first two overloads are constexpr only so that nvcc lets an OCTAD_FN `map` call them.
  [[gnu::always_inline]] constexpr void operator()(const Key& key, const Value& value) {
    if constexpr (CanAdd<Job, Value>) {
      add(key, value);
    } else if constexpr (Has_combine<Job>) {
      combine(key, value);
    } else if (in_range(key)) {
      batch_.append(Record{to_stored(key), value});
    }
  }

  template <class X>
    requires Has_add<Job>
  [[gnu::always_inline]] constexpr void operator()(const Key& key, const X& x) {
    if constexpr (CanAdd<Job, X>) {
      add(key, x);
    } else if constexpr (std::is_convertible_v<X, Value> && !requires(Job& job, Value& total) { job.add(total, x); }) {
      (*this)(key, static_cast<Value>(x));
    } else {
      static_assert(never<X>, "octad: to emit an X, declare `void add(Value& total, const X& x) const`");
    }
  }

  template <std::same_as<PaddedView> Padded>
    requires(std::is_same_v<Key, std::string_view> && Has_combine<Job> && !Has_add<Job>)
  [[gnu::always_inline]] void operator()(Padded key, const Value& value) {
    combine(key, value);
  }

 private:
  [[gnu::always_inline]] void combine(const auto& key, const Value& value) {
    fold(
        key, [&] { return value; }, [&](Value& total) { combine_into(job_, total, value); });
  }

  template <class X>
  [[gnu::always_inline]] void add(const Key& key, const X& x) {
    if constexpr (!to_array && TravelsAsRow<Job, X>) {
      if (batches_rows(RowLoops<Job, X>::kernels)) [[likely]] {
        return batch_row(RowOf<Job, X>{to_stored(key), x});
      }
    }
    const auto add_to = [&](Value& total) { job_.add(total, x); };
    const auto first = [&] {
      Value total{};
      add_to(total);
      return total;
    };
    fold(key, first, add_to);
  }

  [[gnu::always_inline]] bool batches_rows(const RowKernels& kernels) {
    if (outlet_.row_kernels == nullptr && outlet_.rows != nullptr) [[unlikely]] {
      outlet_.open_rows(kernels, &job_);
    }
    return outlet_.row_kernels == &kernels;
  }

  [[gnu::always_inline]] void batch_row(const auto& row) {
    if (!in_range(row.key)) return;
    ++direct_pairs_;
    Outlet& rows = *outlet_.rows;
    if (const std::size_t bytes = record_bytes(row); rows.room.size() < bytes && !rows.flush_and_reserve(bytes)) return;
    place(rows.room.records, rows.room.strings, row);
  }

  [[gnu::always_inline]] void fold(const auto& key, auto first, auto update) {
    if constexpr (to_array) {
      fold_in_array(static_cast<std::uint64_t>(key), first, update);
    } else if (in_range(key)) {
      fold_by_hash(to_stored(key), first, update);
    }
  }

  [[gnu::always_inline]] void fold_in_array(std::uint64_t index, auto first, auto update) {
    if (index >= dense_.size) [[unlikely]] {
      stray_key_ = index;
      return;
    }
    if constexpr (target == EmitTarget::large_array) return delay(Record{static_cast<Key>(index), first()});
    ++direct_pairs_;
    Value* const total = reinterpret_cast<Value*>(dense_.values) + index;
    if (dense_.present[index]) [[likely]] {
      return update(*total);
    }
    ::new (total) Value(first());
    dense_.present[index] = true;
  }

  [[nodiscard, gnu::always_inline]] Record* place_in_ring(std::size_t pair) const {
    return reinterpret_cast<Record*>(dense_.ring) + pair % DenseArray::delayed_pairs;
  }

  [[gnu::always_inline]] void delay(const Record& record) {
    prefetch(dense_.values, static_cast<std::size_t>(record.key) * sizeof(Value));
    Record* const place = place_in_ring(direct_pairs_);
    if (direct_pairs_ >= DenseArray::delayed_pairs) [[likely]] {
      fold_delayed(*place);
    }
    ::new (place) Record(record);
    ++direct_pairs_;
  }

  [[gnu::always_inline]] void fold_delayed(const Record& record) {
    const auto index = static_cast<std::size_t>(record.key);
    Value* const total = reinterpret_cast<Value*>(dense_.values) + index;
    std::uint64_t& bits = dense_.present_bits[index / 64];
    constexpr std::uint64_t blanks = DenseArray::blank * std::uint64_t{0x0101010101010101};
    if (std::memcmp(dense_.values + index * sizeof(Value), &blanks, std::min(sizeof(Value), sizeof blanks)) != 0 ||
        (bits >> index % 64 & 1) != 0) [[likely]] {
      return combine_into(job_, *total, record.value);
    }
    ::new (total) Value(record.value);
    bits |= std::uint64_t{1} << index % 64;
  }

  [[gnu::always_inline]] void fold_by_hash(const Stored<Key>& stored, auto first, auto update) {
    if constexpr (Has_add<Job>) {
      if (outlet_.table != nullptr) return fold_in_table(stored, first, update);
    }
    if constexpr (uses_lookup_cache<Job>) {
      if (fold_at_once(stored, update)) return;
    }
    const Record record{stored, first()};
    if (!batch_.fits(record)) [[unlikely]] {
      outlet_.direct_pairs += direct_pairs_;  // The table is judged by all the pairs so far.
      direct_pairs_ = 0;
      const bool made = batch_.flush_for(record);
      load_cache();
      if (!made) return;
    }
    batch_.put(record);
  }

  // The fields are copied one at a time, so that they stay in registers. Reading them from the outlet for each pair
  // takes up to twice as long.
  [[gnu::always_inline]] void load_cache() {
    cache_.entries = outlet_.lookup_cache.entries;
    cache_.records = outlet_.lookup_cache.records;
    cache_.multiplier = outlet_.lookup_cache.multiplier;
    cache_.shift = outlet_.lookup_cache.shift;
  }

  [[gnu::always_inline]] bool fold_at_once(const Stored<Key>& key, auto update) {
    if (cache_.entries == nullptr) return false;
    auto* const record = cache_.follow(job_, key);
    if (record == nullptr) [[unlikely]] {
      return false;
    }
    ++direct_pairs_;
    update(record->value);
    return true;
  }

  void fold_in_table(const Stored<Key>& key, auto first, auto update) {
    Table& table = *outlet_.table;
    // Strings that replace a value's fill the table without adding a key.
    if ((has_strings<Value> || table.size == table.capacity) && !outlet_.reserve_table_entry()) return;
    ++outlet_.direct_pairs;
    table.upsert<Record>(
        key, table.probe(hash_of(job_, key, table.seed)),
        [&](Record& record) { update_in(table, record.value, update); },
        [&] {
          return Record{key, first()};
        });
  }

  [[gnu::always_inline]] bool in_range([[maybe_unused]] const auto& key) {
    if constexpr (Has_key_range<Job>) {
      if (const auto index = static_cast<std::uint64_t>(key); index >= outlet_.key_range) [[unlikely]] {
        outlet_.reject_key(index, std::is_signed_v<Key>);
        return false;
      }
    }
    return true;
  }

  const Job& job_;
  MapOutlet& outlet_;
  Appender batch_;
  DenseArray dense_;
  LookupCacheView cache_;
  std::uint64_t direct_pairs_ = 0;
  std::uint64_t stray_key_ = 0;  // A key outside the array. The array is never empty, so 0 can mean none.
};

}  // namespace octad::detail
