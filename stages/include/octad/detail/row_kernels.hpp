// A *row* is a key and what a job with `add` emits for it. Where that is much smaller than a Value, rows are batched
// and partitioned as they are, and added only once their key's total is in cache.
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/job_traits.hpp>
#include <octad/detail/lookups.hpp>
#include <span>

namespace octad::detail {

/// The loops over one type of row. Only `emit` learns that type, so these are not among the job's `Kernels`.
struct RowKernels {
  RecordType type;
  /// These two are as in `Kernels`.
  void (*absorb)(const void* job, Table& table, Records rows, const std::byte* upcoming);
  std::size_t (*sift)(const void* job, const Table& table, std::byte* rows, std::size_t count);
  void (*append_by_hash)(const void* job, Records rows, std::uint64_t seed, std::span<Outlet* const> outlets);
};

template <class T>
struct IsSelfContained : std::bool_constant<std::is_arithmetic_v<T> || std::is_enum_v<T> || String<T>> {};

template <class Job, class X>
using RowOf = Pair<Stored<KeyOfJob<Job>>, X>;

/// Any other X may point at a temporary.
template <class Job, class X>
concept TravelsAsRow = all_leaves<X, IsSelfContained> && 2 * sizeof(RowOf<Job, X>) <= sizeof(RecordOf<Job>);

template <class Job, class X>
struct RowLoops {
  using Record = RecordOf<Job>;
  using Row = RowOf<Job, X>;

  [[gnu::always_inline]] static void add(const Job& job, const Table& table, Record& total, const Row& row) {
    update_in(table, total.value, [&](auto& value) { OCTAD_AS_USER(job.add(value, row.value)); });
  }

  static void absorb(const void* untyped, Table& shared, Records batch, const std::byte* upcoming) {
    const Job& job = *static_cast<const Job*>(untyped);
    Table table = shared;
    const auto known = [&](const Row& row, std::uint32_t index) __attribute__((always_inline)) {
      add(job, table, *table.record<Record>(index), row);
    };
    const auto other = [&](const Row& row, Probe probe, std::uint32_t /*vacancy*/) {
      const auto make = [&] {
        Record first{row.key, ValueOfJob<Job>{}};
        OCTAD_AS_USER(job.add(first.value, row.value));
        return first;
      };
      table.upsert<Record>(
          row.key, probe, [&](Record& total) { add(job, table, total, row); }, make);
    };
    look_up<Record>(job, table, batch.as<Row>(), upcoming, known, other);
    shared.size = table.size;
  }

  static std::size_t sift(const void* untyped, const Table& shared, std::byte* rows, std::size_t count) {
    const Job& job = *static_cast<const Job*>(untyped);
    const Table table = shared;
    look_up<Record>(
        job, table, Records{rows, std::exchange(count, 0)}.as<Row>(), rows,
        [&](const Row& row, std::uint32_t index)
            __attribute__((always_inline)) { add(job, table, *table.record<Record>(index), row); },
        // The row is taken by value, since it may be written back to where it is.
        [&](const Row missed, Probe, std::uint32_t)
            __attribute__((always_inline)) { ::new (rows + count++ * sizeof missed) Row(missed); });
    return count;
  }

  static void append_by_hash(const void* job, Records rows, std::uint64_t seed, std::span<Outlet* const> outlets) {
    for (const Row& row : rows.as<Row>())
      append_to(*outlets[(hash_of(*static_cast<const Job*>(job), row.key, seed) >> 32) * outlets.size() >> 32], row);
  }

  static constexpr RowKernels kernels{record_type<Stored<KeyOfJob<Job>>, X>(), absorb, sift, append_by_hash};
};

}  // namespace octad::detail
