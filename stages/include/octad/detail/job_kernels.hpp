#pragma once

#include <array>
#include <octad/detail/kernels.hpp>
#include <octad/detail/lookups.hpp>
#include <octad/detail/record_kernels.hpp>

namespace octad::detail {

/// Passes records on to `next`. If the job has `combine`, neighbours with equal keys are passed on as one record.
template <class Job, class Next>
class Folder {
  using Record = RecordOf<Job>;

 public:
  Folder(const Job& job, Next next) : job_(job), next_(next) {}

  [[gnu::always_inline]] void put(const Record& record) {
    if constexpr (!Has_combine<Job>) {
      next_(record);
    } else if (holds_ && key_equal(held_.record.key, record.key)) {
      combine_into(job_, held_.record.value, record.value);
    } else {
      finish();
      ::new (&held_.record) Record(record);
      holds_ = true;
    }
  }

  [[gnu::always_inline]] void finish() {
    if (holds_) next_(held_.record);
  }

 private:
  const Job& job_;
  Next next_;
  // With std::optional, g++ warns users that the record may be uninitialised.
  union Held {
    Held() : zeros{} {}
    std::array<std::byte, sizeof(Record)> zeros;
    Record record;
  } held_;
  bool holds_ = false;
};

/// The kernels that need the job's members, apart from `map`. The job must outlive them.
template <class Job>
class JobKernels : public RecordKernels<RecordOf<Job>> {
  using Key = KeyOfJob<Job>;
  using Value = ValueOfJob<Job>;
  using Record = RecordOf<Job>;

 public:
  explicit JobKernels(const Job& job) : job_(job) {}

  [[nodiscard]] JobShape shape() const final {
    return {.record = record_type<Stored<Key>, Value>(),
            .narrow = narrow_type(),
            .pair = record_type<Key, Reduced<Job>>(),
            .value_size = sizeof(Value),
            .value_has_strings = has_strings<Value>,
            .combines = Has_combine<Job>,
            .adds = Has_add<Job>,
            .reduces = Has_reduce<Job>,
            .partitions = Has_partition<Job>,
            .dense = is_dense,
            .lookup_cache = uses_lookup_cache<Job>};
  }

  [[nodiscard]] std::size_t key_range() const final {
    if constexpr (Has_key_range<Job>) return static_cast<std::size_t>(as_user([this] { return job_.key_range(); }));
    return 0;
  }

  void drain([[maybe_unused]] std::span<const DenseArray> arrays, [[maybe_unused]] std::size_t first,
             [[maybe_unused]] std::size_t last, [[maybe_unused]] Outlet& outlet) const final {
    if constexpr (is_dense) {
      auto* const totals = reinterpret_cast<Value*>(arrays.front().values);
      bool* const present = arrays.front().present;
      for (const DenseArray other : arrays.subspan(1)) {
        for (std::size_t key = first; key < last; ++key) {
          if (!other.present[key]) continue;
          const Value& value = reinterpret_cast<const Value*>(other.values)[key];
          std::exchange(present[key], true) ? combine_into(job_, totals[key], value)
                                            : void(::new (totals + key) Value(value));
        }
      }
      Appender out(outlet);
      for (std::size_t key = first; key < last; ++key) {
        if (present[key]) out.append(Record{static_cast<Key>(key), totals[key]});
      }
    }
  }

  void hash(Records records, std::uint64_t seed, std::uint64_t* hashes) const final {
    for (const Record& record : records.as<Record>()) *hashes++ = hash_of(job_, record.key, seed);
  }

  void partition([[maybe_unused]] Records records, [[maybe_unused]] std::size_t partitions,
                 [[maybe_unused]] std::uint64_t* numbers) const final {
    if constexpr (Has_partition<Job>) {
      for (const Record& record : records.as<Record>()) {
        OCTAD_AS_USER(*numbers++ = static_cast<std::uint64_t>(job_.partition(from_stored(record.key), partitions)));
      }
    }
  }

  std::size_t fill(Records records, const std::uint32_t* buckets, Room* rooms, Outlet& missed) const final {
    std::size_t excess = 0;
    for (const Record& record : records.as<Record>()) excess += offer(record, rooms[*buckets++], missed);
    return excess;
  }

  std::size_t fill_by_hash(Records records, std::uint64_t seed, HashSample& sample, std::span<Room> rooms,
                           Outlet& missed) const final {
    const std::uint64_t unwanted_bits = sample.unwanted_bits;
    std::size_t excess = 0;
    for (const Record& record : records.as<Record>()) {
      const std::uint64_t hash = hash_of(job_, record.key, seed);
      if ((hash & unwanted_bits) == 0) [[unlikely]] {
        *sample.end++ = hash;
      }
      excess += offer(record, rooms[static_cast<std::size_t>(__uint128_t{hash} * rooms.size() >> 64)], missed);
    }
    return excess;
  }

  void widen([[maybe_unused]] Records narrow, [[maybe_unused]] std::byte* records) const final {
    if constexpr (Narrows<Job>) {
      for (const auto& [key, value] : narrow.as<Pair<Stored<Key>, NarrowValue<Job>>>())
        ::new (std::exchange(records, records + sizeof(Record)))
            Record{key, as_user([this, &small = value] { return job_.widen(small); })};
    }
  }

  void append_by_hash(Records records, std::uint64_t seed, std::span<Outlet* const> outlets) const final {
    for (const Record& record : records.as<Record>())
      append_to(*outlets[(hash_of(job_, record.key, seed) >> 32) * outlets.size() >> 32], record);
  }

  // NOLINTBEGIN(readability-non-const-parameter): only a job without `combine` writes to `groups`.
  void absorb(Table& shared, Records batch, const std::byte* upcoming,
              [[maybe_unused]] std::uint32_t* groups) const final {
    Table table = shared;  // A copy can stay in registers.
    const std::span<const Record> records = batch.as<Record>();
    const auto label = [&]([[maybe_unused]] const Record& record, [[maybe_unused]] std::uint32_t group) {
      if constexpr (!Has_combine<Job>) groups[&record - records.data()] = group;
    };
    const auto known = [&](const Record& record, std::uint32_t group) __attribute__((always_inline)) {
      fold_into(table, *table.record<Record>(group), record);
      label(record, group);
    };
    const auto other = [&](const Record& record, Probe probe, std::uint32_t vacancy) __attribute__((always_inline)) {
      const auto make = [&] { return record; };
      if (table.slots[vacancy] == 0) [[likely]] {
        return label(record, table.add_at<Record>(vacancy, probe.tag, make));
      }
      const auto found = [&](Record& stored) { fold_into(table, stored, record); };
      label(record, table.upsert<Record>(record.key, probe, found, make));
    };
    if (Has_combine<Job> && table.settled && records.size() >= 2 * prefetch_lead) {
      if constexpr (Has_combine<Job>) look_up_known<Record>(job_, table, records, upcoming, known, other);
    } else {
      look_up<Record>(job_, table, records, upcoming, known, other);
    }
    shared.size = table.size;
  }
  // NOLINTEND(readability-non-const-parameter)

  std::size_t sift([[maybe_unused]] const Table& shared, [[maybe_unused]] std::byte* records,
                   std::size_t count) const final {
    if constexpr (Has_combine<Job>) {
      const Table table = shared;
      look_up<Record>(
          job_, table, Records{records, std::exchange(count, 0)}.as<Record>(), records,
          [&](const Record& record, std::uint32_t group)
              __attribute__((always_inline)) { fold_into(table, *table.record<Record>(group), record); },
          // The record is taken by value, since it may be written back to where it is.
          [&](const Record missed, Probe, std::uint32_t)
              __attribute__((always_inline)) { ::new (records + count++ * sizeof missed) Record(missed); });
    }
    return count;
  }

  void add_to_cache([[maybe_unused]] const LookupCacheView& lookup_cache, [[maybe_unused]] std::size_t first,
                    [[maybe_unused]] std::size_t last) const final {
    if constexpr (uses_lookup_cache<Job>) lookup_cache.add(job_, first, last);
  }

  std::size_t fold_neighbours([[maybe_unused]] std::byte* batch, std::size_t count) const final {
    if constexpr (Has_combine<Job>) {
      const std::span<const Record> records = Records{batch, std::exchange(count, 0)}.as<Record>();
      Folder folder(job_, [&](const Record& record) { ::new (batch + count++ * sizeof record) Record(record); });
      for (const Record& record : records) folder.put(record);
      folder.finish();
    }
    return count;
  }

  void gather(std::span<const SortEntry> entries, Outlet& outlet) const final {
    Appender out(outlet);
    Folder folder(job_, [&out](const Record& record) { out.append(record); });
    for (const SortEntry& entry : entries) folder.put(record_at<Record>(entry.record));
    folder.finish();
  }

  void merge(Inlet& left_in, Inlet& right_in, Outlet& outlet) const final {
    Appender out(outlet);
    Folder folder(job_, [&out](const Record& record) { out.append(record); });
    Cursor left(left_in);
    Cursor right(right_in);
    for (;;) {
      const bool has_left = left.ready();
      const bool has_right = right.ready();
      if (!has_left && !has_right) break;
      const bool from_right = has_left && has_right ? key_less(right.next->key, left.next->key) : has_right;
      const std::array heads{left.next, right.next};  // This does not branch, since which side wins is unpredictable.
      folder.put(*heads[from_right]);
      left.next += static_cast<std::size_t>(!from_right);
      right.next += static_cast<std::size_t>(from_right);
    }
    folder.finish();
  }

  std::size_t reduce(Inlet& in, Outlet& outlet, [[maybe_unused]] ValueSpool& spool,
                     [[maybe_unused]] const std::atomic<bool>& stopped) const final {
    Appender out(outlet);
    std::size_t groups = 0;
    const auto finish = [&](const Stored<Key>& key, std::span<Value> values) {
      ++groups;
      if (!Has_reduce<Job> || !stopped.load(std::memory_order_relaxed)) reduce_group(from_stored(key), values, out);
    };
    if constexpr (Has_combine<Job> || !Has_reduce<Job>) {
      Folder folder(job_, [&finish](const Record& record) {
        // If there is a `reduce` that might change it, the record is the folder's own copy.
        finish(record.key, std::span(const_cast<Value*>(&record.value), 1));
      });
      for (Cursor records(in); records.ready(); ++records.next) folder.put(*records.next);
      folder.finish();
    } else {
      for_each_group(in, spool, finish);
    }
    return groups;
  }

 protected:
  static constexpr bool is_dense = Has_key_range<Job> && Has_combine<Job> && !has_strings<Value>;

 private:
  struct Cursor {
    explicit Cursor(Inlet& source) : inlet(&source) {}

    /// Whether `next` points at a record, after taking another piece if need be.
    [[gnu::always_inline]] bool ready() {
      if (next == end && inlet != nullptr) [[unlikely]] {
        const std::span<const Record> piece = inlet->next().template as<Record>();
        next = piece.data();
        end = next + piece.size();
        if (piece.empty()) inlet = nullptr;
      }
      return next != end;
    }

    Inlet* inlet;
    const Record* next = nullptr;
    const Record* end = nullptr;
  };

  [[gnu::always_inline]] void fold_into([[maybe_unused]] const Table& table, [[maybe_unused]] Record& stored,
                                        [[maybe_unused]] const Record& record) const {
    if constexpr (Has_combine<Job>)
      update_in(table, stored.value, [&](Value& total) { combine_into(job_, total, record.value); });
  }

  static constexpr RecordType narrow_type() {
    if constexpr (Narrows<Job>) return record_type<Stored<Key>, NarrowValue<Job>>();
    return record_type<Stored<Key>, Value>();
  }

  [[gnu::always_inline]] std::size_t offer(const Record& record, Room& room, Outlet& missed) const {
    const auto try_place = [&](const auto& placed) __attribute__((always_inline)) {
      if (record_bytes(placed) <= room.size()) [[likely]] {
        return place_in(room, placed), std::size_t{0};
      }
      return append_to(missed, record), record_bytes(placed);
    };
    if constexpr (!Narrows<Job>) {
      return try_place(record);
    } else {
      if (const auto value = as_user([&] { return job_.narrow(record.value); }))
        return try_place(Pair<Stored<Key>, NarrowValue<Job>>{record.key, *value});
      return append_to(missed, record), 0;
    }
  }

  static void for_each_group(Inlet& in, ValueSpool& spool, const auto& finish) {
    std::span<std::byte> values;
    for (Cursor records(in); records.ready();) {
      const Stored<Key> key = records.next->key;
      std::size_t bytes = 0;
      do {  // NOLINT(cppcoreguidelines-avoid-do-while)
        if (values.size() - bytes < sizeof(Value)) values = spool.grow(bytes, bytes + sizeof(Value));
        ::new (values.data() + bytes) Value(records.next->value);
        bytes += sizeof(Value);
        ++records.next;
      } while (records.ready() && key_equal(records.next->key, key));
      finish(key, std::span(reinterpret_cast<Value*>(values.data()), bytes / sizeof(Value)));
    }
  }

  [[gnu::always_inline]] void reduce_group(const Key& key, ValuesOf<Job> values, Appender& result) const {
    if constexpr (ReducesToMany<Job>) {
      Out<Key, Reduced<Job>> out(key, result);
      job_.reduce(key, values, out);
    } else if constexpr (ReducesToOne<Job>) {
      result.append(Pair<Key, Reduced<Job>>{key, job_.reduce(key, values)});
    } else {
      result.append(Pair<Key, Value>{key, values.front()});
    }
  }

  const Job& job_;
};

}  // namespace octad::detail
