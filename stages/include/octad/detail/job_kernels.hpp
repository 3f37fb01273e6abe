#pragma once

#include <array>
#include <octad/detail/access.hpp>
#include <octad/detail/chunk_items.hpp>
#include <octad/detail/kernels.hpp>

namespace octad::detail {

/// Passes records on to `next`; with `combine`, as one record for each run of equal keys.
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

/// The kernels that depend on the job alone. `Held` is the job, or a reference to it.
template <class Held>
class JobKernels : public Kernels {
 protected:
  using Job = std::remove_cvref_t<Held>;

 private:
  using Key = KeyOfJob<Job>;
  using Value = ValueOfJob<Job>;
  using Record = RecordOf<Job>;

 public:
  explicit JobKernels(Held job) : job_(std::forward<Held>(job)) {}

  [[nodiscard]] JobShape shape() const final {
    return {.record = row_type<Stored<Key>, Value>(),
            .narrow = narrow_type(),
            .pair = row_type<Key, Reduced<Job>>(),
            .value_size = sizeof(Value),
            .value_has_strings = has_strings<Value>,
            .combines = Has_combine<Job>,
            .adds = Has_add<Job>,
            .reduces = Has_reduce<Job>,
            .partitions = Has_partition<Job>,
            .dense = is_dense};
  }

  [[nodiscard]] const RowOrder& order() const final { return order_; }

  [[nodiscard]] std::size_t key_range() const final {
    if constexpr (Has_key_range<Job>) return static_cast<std::size_t>(job().key_range());
    return 0;
  }

  void drain([[maybe_unused]] const DenseArray& dense, [[maybe_unused]] Outlet& outlet) const final {
    if constexpr (is_dense) {
      Appender out(outlet);
      const auto* const totals = reinterpret_cast<const Value*>(dense.values);
      for (std::size_t key = 0; key < dense.size; ++key) {
        if (dense.present[key]) out.append(Record{static_cast<Key>(key), totals[key]});
      }
    }
  }

  void hash(Rows rows, std::uint64_t seed, std::uint64_t* hashes) const final {
    for (const Record& record : rows.as<Record>()) *hashes++ = hash_of(job(), record.key, seed);
  }

  void partition([[maybe_unused]] Rows rows, [[maybe_unused]] std::size_t partitions,
                 [[maybe_unused]] std::uint64_t* numbers) const final {
    if constexpr (Has_partition<Job>) {
      for (const Record& record : rows.as<Record>()) {
        *numbers++ = static_cast<std::uint64_t>(job().partition(from_stored(record.key), partitions));
      }
    }
  }

  void measure(Rows rows, const std::uint32_t* buckets, std::size_t* bytes) const final {
    for (const Record& record : rows.as<Record>()) bytes[*buckets++] += row_bytes(record) - sizeof record;
  }

  void scatter(Rows rows, const std::uint32_t* buckets, Room* rooms) const final {
    for (const Record& record : rows.as<Record>()) place_in(rooms[*buckets++], record);
  }

  std::size_t fill(Rows rows, const std::uint32_t* buckets, Room* rooms, Outlet& missed) const final {
    std::size_t excess = 0;
    for (const Record& record : rows.as<Record>()) excess += offer(record, rooms[*buckets++], missed);
    return excess;
  }

  std::size_t fill_by_hash(Rows rows, std::uint64_t seed, std::uint64_t* hashes, std::span<Room> rooms,
                           Outlet& missed) const final {
    std::size_t excess = 0;
    for (const Record& record : rows.as<Record>()) {
      const std::uint64_t hash = *hashes++ = hash_of(job(), record.key, seed);
      excess += offer(record, rooms[static_cast<std::size_t>(__uint128_t{hash} * rooms.size() >> 64)], missed);
    }
    return excess;
  }

  void widen([[maybe_unused]] Rows narrow, [[maybe_unused]] std::byte* records) const final {
    if constexpr (Narrows<Job>) {
      for (const auto& [key, value] : narrow.as<Pair<Stored<Key>, NarrowValue<Job>>>())
        ::new (std::exchange(records, records + sizeof(Record))) Record{key, job().widen(value)};
    }
  }

  void deal(Rows rows, const std::uint32_t* buckets, Outlet* const* outlets) const final {
    for (const Record& record : rows.as<Record>()) append_to(*outlets[*buckets++], record);
  }

  void deal_by_hash(Rows rows, std::uint64_t seed, std::span<Outlet* const> outlets) const final {
    for (const Record& record : rows.as<Record>())
      append_to(*outlets[(hash_of(job(), record.key, seed) >> 32) * outlets.size() >> 32], record);
  }

  void absorb(Table& shared, Rows rows, std::uint32_t* groups) const final {
    Table table = shared;  // In registers.
    const std::span<const Record> records = rows.as<Record>();
    Lookups lookups;
    for (const std::size_t row : fold_known(table, records, lookups, groups)) {
      [[maybe_unused]] const std::uint32_t group = table.upsert<Record>(
          records[row].key, table.probe(lookups.hashes[row]),
          [&](Record& record) { fold_into(table, record, records[row]); }, [&] { return records[row]; });
      if constexpr (!Has_combine<Job>) groups[row] = group;
    }
    shared.size = table.size;
  }

  std::size_t sift([[maybe_unused]] const Table& shared, [[maybe_unused]] std::byte* rows,
                   std::size_t count) const final {
    if constexpr (Has_combine<Job>) {
      const std::span records(reinterpret_cast<Record*>(rows), count);
      Lookups lookups;
      count = 0;
      for (const std::size_t row : fold_known(shared, records, lookups, nullptr)) {
        const Record missed = records[row];  // It may stay where it is.
        ::new (&records[count++]) Record(missed);
      }
    }
    return count;
  }

  void gather(std::span<const SortEntry> entries, Outlet& outlet) const final {
    Appender out(outlet);
    Folder folder(job(), [&out](const Record& record) { out.append(record); });
    for (const SortEntry& entry : entries) folder.put(row_at<Record>(entry.row));
    folder.finish();
  }

  void merge(Inlet& left_in, Inlet& right_in, Outlet& outlet) const final {
    Appender out(outlet);
    Folder folder(job(), [&out](const Record& record) { out.append(record); });
    Cursor left(left_in);
    Cursor right(right_in);
    for (;;) {
      const bool has_left = left.ready();
      const bool has_right = right.ready();
      if (!has_left && !has_right) break;
      const bool from_right = has_left && has_right ? key_less(right.next->key, left.next->key) : has_right;
      const std::array heads{left.next, right.next};  // No branch: which side wins is unpredictable.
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
    const auto finish = [&](const Stored<Key>& key, std::span<const Value> values) {
      ++groups;
      if (!Has_reduce<Job> || !stopped.load(std::memory_order_relaxed)) reduce_group(from_stored(key), values, out);
    };
    if constexpr (Has_combine<Job> || !Has_reduce<Job>) {
      Folder folder(job(), [&finish](const Record& record) { finish(record.key, std::span(&record.value, 1)); });
      for (Cursor rows(in); rows.ready(); ++rows.next) folder.put(*rows.next);
      folder.finish();
    } else {
      for_each_group(in, spool, finish);
    }
    return groups;
  }

 protected:
  [[nodiscard]] const Job& job() const { return job_; }

  static constexpr bool is_dense = Has_key_range<Job> && Has_combine<Job> && !has_strings<Value>;

 private:
  struct KeyOfRecord {
    const Stored<Key>& operator()(const Record& record) const { return record.key; }
  };

  struct Cursor {
    explicit Cursor(Inlet& source) : inlet(&source) {}

    /// Whether `next` is a record.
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

  struct Lookups {
    std::array<std::uint64_t, max_batch> hashes;
    std::array<std::uint16_t, max_batch> known;       // The rows that have a candidate.
    std::array<std::uint32_t, max_batch> candidates;  // Of those.
    std::array<std::uint16_t, max_batch> others;
  };

  // Returns how many rows have a candidate. A large table costs two cache misses a row, so one pass fetches the slots
  // and the records that they name. Whether a key is there cannot be predicted, so nothing branches on it.
  [[gnu::always_inline]] std::size_t find_candidates(const Table& table, std::span<const Record> records,
                                                     Lookups& lookups) const {
    std::size_t found = 0;
    const auto fetch_slots = [&](std::size_t row) __attribute__((always_inline)) {
      lookups.hashes[row] = hash_of(job(), records[row].key, table.seed);
      prefetch(table.slots + table.probe(lookups.hashes[row]).slot);
    };
    const auto fetch_record = [&](std::size_t row) __attribute__((always_inline)) {
      const std::uint32_t candidate = lookups.candidates[found] = table.candidate(table.probe(lookups.hashes[row]));
      lookups.known[found] = lookups.others[row - found] = static_cast<std::uint16_t>(row);
      const std::uint64_t is_there = -std::uint64_t{candidate < table.mask};
      table.prefetch_record<Record>(candidate & is_there);
      found -= is_there;
    };
    const std::size_t lead = std::min<std::size_t>(records.size(), 32);
    for (std::size_t row = 0; row != lead; ++row) fetch_slots(row);
    for (std::size_t row = lead; row != records.size(); ++row) {
      fetch_slots(row);
      fetch_record(row - lead);
    }
    for (std::size_t row = records.size() - lead; row != records.size(); ++row) fetch_record(row);
    return found;
  }

  // Folds the rows whose keys it finds at the first try, and returns the others, in order. All rows of a key go the
  // same way.
  std::span<const std::uint16_t> fold_known(const Table table, std::span<const Record> records, Lookups& lookups,
                                            // NOLINTNEXTLINE(readability-non-const-parameter): unless it combines
                                            [[maybe_unused]] std::uint32_t* groups) const {
    const std::size_t found = find_candidates(table, records, lookups);
    auto& [hashes, known, candidates, others] = lookups;
    std::size_t left = records.size() - found;
    for (std::size_t i = 0; i != found; ++i) {
      const Record& row = records[known[i]];
      if (Record& record = *table.record<Record>(candidates[i]); key_equal(record.key, row.key)) [[likely]] {
        fold_into(table, record, row);
        if constexpr (!Has_combine<Job>) groups[known[i]] = candidates[i];
      } else {  // It only shares a tag.
        std::size_t place = left++;
        for (; place != 0 && others[place - 1] > known[i]; --place) others[place] = others[place - 1];
        others[place] = known[i];
      }
    }
    return std::span(others).first(left);
  }

  [[gnu::always_inline]] void fold_into([[maybe_unused]] const Table& table, [[maybe_unused]] Record& record,
                                        [[maybe_unused]] const Record& row) const {
    if constexpr (Has_combine<Job>) {
      update_in(table, record.value, [&](Value& total) { combine_into(job(), total, row.value); });
    }
  }

  static constexpr RowType narrow_type() {
    if constexpr (Narrows<Job>) return row_type<Stored<Key>, NarrowValue<Job>>();
    return row_type<Stored<Key>, Value>();
  }

  [[gnu::always_inline]] static void place_in(Room& room, const auto& row) {
    prefetch(room.rows, std::max<std::size_t>(sizeof row, 64) + sizeof row - 1);
    if constexpr (sizeof row > 64) prefetch(room.rows, sizeof row + 63);
    if constexpr (has_strings<Stored<Key>> || has_strings<Value>) prefetch(room.strings, -std::size_t{96});
    place(room.rows, room.strings, row);
  }

  [[gnu::always_inline]] std::size_t offer(const Record& record, Room& room, Outlet& missed) const {
    const auto try_row = [&](const auto& row) __attribute__((always_inline)) {
      if (row_bytes(row) <= room.size()) [[likely]] {
        return place_in(room, row), std::size_t{0};
      }
      return append_to(missed, record), row_bytes(row);
    };
    if constexpr (!Narrows<Job>) {
      return try_row(record);
    } else {
      if (const auto value = job().narrow(record.value))
        return try_row(Pair<Stored<Key>, NarrowValue<Job>>{record.key, *value});
      return append_to(missed, record), 0;
    }
  }

  [[gnu::always_inline]] static void append_to(Outlet& outlet, const Record& record) {
    if (const std::size_t bytes = row_bytes(record); outlet.room.size() < bytes) [[unlikely]] {
      outlet.make_room(bytes);
    }
    prefetch(outlet.room.rows, 512);
    place(outlet.room.rows, outlet.room.strings, record);
  }

  static void for_each_group(Inlet& in, ValueSpool& spool, const auto& finish) {
    std::span<std::byte> values;
    for (Cursor rows(in); rows.ready();) {
      const Stored<Key> key = rows.next->key;
      std::size_t bytes = 0;
      do {  // NOLINT(cppcoreguidelines-avoid-do-while)
        if (values.size() - bytes < sizeof(Value)) values = spool.grow(bytes, bytes + sizeof(Value));
        ::new (values.data() + bytes) Value(rows.next->value);
        bytes += sizeof(Value);
        ++rows.next;
      } while (rows.ready() && key_equal(rows.next->key, key));
      finish(key, std::span(reinterpret_cast<const Value*>(values.data()), bytes / sizeof(Value)));
    }
  }

  [[gnu::always_inline]] void reduce_group(const Key& key, std::span<const Value> values, Appender& result) const {
    if constexpr (ReducesToMany<Job>) {
      Out<Key, Reduced<Job>> out(key, result);
      job().reduce(key, values, out);
    } else if constexpr (ReducesToOne<Job>) {
      result.append(Pair<Key, Reduced<Job>>{key, job().reduce(key, values)});
    } else {
      result.append(Pair<Key, Value>{key, values.front()});
    }
  }

  Held job_;
  decltype(order_by_key<Record>(KeyOfRecord{})) order_;
};

template <class Job, class Item>
concept MapsWhole = requires(const Job& job, const Item& item, Emitter<Job>& emit) { job.map(item, emit); };
template <class Job, class Item>
concept CanMap =
    MapsWhole<Job, Item> || (std::is_same_v<Item, Chunk> && HasItem<Job> && MapsWhole<Job, typename Job::Item>);

template <class Job, class Access>
concept MapsRuns = std::is_same_v<Access, ElementAccess<typename Access::Item>> &&
                   requires(const Job& job, std::span<const typename Access::Item> items, Emitter<Job>& emit) {
                     job.map_on_cpu(items, emit);
                   };

/// Adds the map kernel, which also depends on the inputs.
template <class Held, class... Access>
class MapKernels final : public JobKernels<Held> {
  using Job = typename JobKernels<Held>::Job;

 public:
  using JobKernels<Held>::JobKernels;

  void map(std::size_t feed, const Stretch& stretch, MapOutlet& out) const override {
    if constexpr (JobKernels<Held>::is_dense) {
      constexpr std::array to_array{&map_items<Access, true>...};
      if (out.dense.size != 0) return to_array[feed](this->job(), stretch, out);
    }
    constexpr std::array kernels{&map_items<Access, false>...};
    kernels[feed](this->job(), stretch, out);
  }

  [[nodiscard]] DevicePrograms device_programs() const override { return device_programs_of<Access...>(this->job()); }

 private:
  template <class FeedAccess, bool to_array>
  static void map_items(const Job& job, const Stretch& stretch, MapOutlet& out) {
    Emitter<Job, to_array> emit(job, out);
    using Item = typename FeedAccess::Item;
    if constexpr (MapsRuns<Job, FeedAccess>) {
      job.map_on_cpu(std::span(reinterpret_cast<const Item*>(stretch.data), stretch.count), emit);
    } else {
      FeedAccess::for_each(
          stretch, *out.stopped, [&](const Item& item) __attribute__((always_inline)) {
            if constexpr (Has_map_on_cpu<Job>) {
              job.map_on_cpu(item, emit);
            } else if constexpr (MapsWhole<Job, Item>) {
              job.map(item, emit);
            } else {
              map_items_of(job, item, emit);
            }
          });
    }
  }
};

template <class Job, class... Access>
consteval bool check_job() {
  if constexpr (!check_types<Job>()) {  // NOLINT(bugprone-branch-clone): each branch has reported its own error.
    return false;
  } else if constexpr (!check_members<Job>()) {
    return false;
  } else if constexpr (!(CanMap<Job, typename Access::Item> && ...)) {
    static_assert(never<Job>, "octad: declare `void map(const Item&, auto& emit) const` for each input's items");
    return false;
  } else {
    return true;
  }
}

}  // namespace octad::detail
