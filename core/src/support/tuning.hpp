// Every tuning constant, with its reason.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail {

namespace tuning {

using namespace std::chrono_literals;

// Scheduling.

/// A map or loop unit aims at this length: long enough to hide its overhead, short enough to pre-empt.
inline constexpr Duration unit_time = 250us;
/// One that is shorter than this costs more to hand out than sharing it can gain.
inline constexpr Duration trivial_unit_time = 4us;
/// A unit of a file or pipe also costs a system call, and a wake-up of the control thread.
inline constexpr Duration source_unit_time = 2ms;
/// Bounds the unit that meets expensive items after a long run of cheap ones.
inline constexpr std::size_t max_unit_items = 64 * KiB;
inline constexpr std::size_t max_unit_text = 256 * KiB;
/// The first read of a stream is this short, so that a few slow lines still reach every worker.
inline constexpr std::size_t min_read_bytes = 8;
/// A job's first worker has it to itself for this long: sharing one of 1,000 items took two or three times as long.
inline constexpr Duration head_start = 40us;
/// How long a worker stays with a call while another of its priority waits.
inline constexpr Duration time_slice = 1ms;
/// An idle thread watches for work this long before it sleeps: about the cost of a few wake-ups.
inline constexpr Duration spin_time = 100us;
/// While it spins, it offers its CPU to other threads every few microseconds.
inline constexpr unsigned spins_per_yield = 128;
/// Tries of the scheduler's lock before sleeping on it.
inline constexpr int lock_attempts = 200;
/// Each worker that joins a call wakes this many more, so that no one thread makes all the system calls.
inline constexpr std::size_t wake_fan_out = 2;
/// Work is cut into at least this many units a worker, so that the last ones finish together.
inline constexpr std::size_t units_per_worker = 8;

// Memory.

/// One transparent huge page.
inline constexpr std::size_t slab_bytes = 2 * MiB;
/// Huge pages stay in use while one takes less than this, which is about the best that a slab of small ones does.
inline constexpr Duration small_pages_time = 1200us;
/// Otherwise one is tried after this many slabs.
inline constexpr unsigned slabs_per_huge_trial = 32;
/// Smaller buffers come from the heap, so that a tiny job never waits for a huge page to be cleared.
inline constexpr std::size_t min_slab_buffer = 64 * KiB;
/// This fraction of a job's bound is left to them.
inline constexpr std::size_t heap_fraction = 16;
/// Free memory up to this much is always kept for the next job; more is returned once it has lain unused.
inline constexpr std::size_t kept_bytes = 32 * MiB;
inline constexpr Duration trim_delay = 2s;
/// The pages of a chain grow between these sizes, so that a short chain wastes little.
inline constexpr std::size_t min_page_bytes = 1 * KiB;
inline constexpr std::size_t max_page_bytes = 256 * KiB;

// Map.

/// Pairs are emitted into a batch that stays in L1, and that drains while the next input is being prefetched.
inline constexpr std::size_t batch_bytes = 4 * KiB;
/// For wide records it is larger, since each batch costs some calls and a reading of the clock.
inline constexpr std::size_t batch_records = 112;
inline constexpr std::size_t max_batch_bytes = 12 * KiB;
/// The early table stays on while it folds at least this many pairs into each entry.
inline constexpr std::size_t min_reduction = 2;
/// It is first judged at 1/16 of its size. Evenly drawn keys that have repeated less than once in 40 by then will
/// not reach that reduction.
inline constexpr std::size_t trial_fraction = 16;
inline constexpr std::size_t most_keys_per_repeat = 40;
/// A table that fails rests for this many times its entries, doubled at each further failure up to the maximum.
inline constexpr std::size_t min_rest = 16;
inline constexpr std::size_t max_rest = 64;
/// Keys are skewed if between these shares of the pairs miss the table, and doubling it changes that share by less than
/// the third. With fewer misses new keys cost little, and evenly drawn keys change it by more.
inline constexpr double min_skewed_misses = 0.25;
inline constexpr double max_skewed_misses = 0.65;
inline constexpr double skewed_miss_change = 0.1;
/// Unpartitioned blocks a worker beyond which map helps the later stages instead of emitting more.
inline constexpr std::size_t backlog_per_worker = 2;
/// Helping keeps a more urgent call waiting, so then it is put off for as long as memory allows.
inline constexpr std::size_t outranked_backlog_per_worker = 32;

// Grouping.

/// More buckets make a block's slices too short for the hardware prefetcher.
inline constexpr std::size_t max_buckets = 1024;
/// The lines that so many are being filled at stay in L1. A job that folds its buckets has no more until they are twice
/// their usual size, since only their distinct keys need the cache.
inline constexpr std::size_t quickly_filled_buckets = 256;
/// Even if more partitions are asked for. The others stay empty.
inline constexpr std::size_t max_chosen_buckets = 4096;
/// Map fills blocks directly once this many have shown the buckets' sizes. Their error adds little to chance.
inline constexpr std::size_t forecast_blocks = 4;
/// Such a block is full when this fraction of its size has found no room, and is of no use if that one is still
/// free.
inline constexpr std::size_t excess_block_fraction = 12;
inline constexpr std::size_t unused_block_fraction = 5;
/// It is also given up once so many times its size has passed it by.
inline constexpr std::size_t max_missed_blocks = 4;
/// Less than this is grouped sooner than another worker can take it over.
inline constexpr std::size_t min_shared_bytes = 16 * KiB;
/// Samples for each range: keeps the largest of them within about twice the mean.
inline constexpr std::size_t oversampling = 16;
/// Up to this many cells for each splitter guide the search among them: then few evenly spread ones share a cell.
inline constexpr std::size_t guide_cells_per_splitter = 4;
/// The start of each range is a copy of a record, so long records get one range for no fewer than this many.
inline constexpr std::size_t min_bucket_records = 8;
/// Buckets are folded before the input ends once they hold this many records for each distinct key. A fold costs by the
/// record and fresh pages by the byte, so records of a cache line or more are folded sooner.
inline constexpr std::size_t fold_reduction = 4;
inline constexpr std::size_t wide_fold_reduction = 2;
/// A bucket this many times the mean holds a hot key, and is folded by several units.
inline constexpr std::size_t hot_bucket_factor = 4;
/// A wave gives its memory back in this many steps as its buckets are finished, for their results to reuse.
inline constexpr std::size_t wave_release_steps = 32;
/// Records that a kernel takes at a time, with the next such piece being prefetched.
inline constexpr std::size_t piece_bytes = 2 * KiB;

// Hash tables.

/// At least this many slots for each key: a key that is not in its first group costs a mispredicted branch.
inline constexpr std::size_t slots_per_key = 2;
/// With new keys as rare as this, a branch on each record costs less than avoiding it.
inline constexpr std::size_t settled_records_per_new_key = 24;
/// Spares an early table of a few keys from growing step by step.
inline constexpr std::size_t min_early_slots = 1024;
/// With so many entries for each key, one pair in thirty misses its shortcut. More lose as much to the caches.
inline constexpr std::size_t cache_entries_per_key = 16;
inline constexpr std::size_t min_cache_entries = 8 * KiB;
inline constexpr std::size_t max_cache_entries = 256 * KiB;
/// They take up to this fraction of the table's memory on top.
inline constexpr std::size_t cache_table_fraction = 4;
/// Prefetching a batch is quicker with fewer entries for each key than this, with a larger table, or with new keys more
/// often.
inline constexpr std::size_t min_cache_entries_per_key = 4;
inline constexpr std::size_t max_cached_table_bytes = 1536 * KiB;
inline constexpr std::size_t min_pairs_per_new_key = 8;
/// Shortcuts are drawn anew only once their collisions have cost several times as much as that does.
inline constexpr std::size_t judged_collisions_per_key = 2;

// Sorting.

/// Up to this many records, insertion beats another radix pass, or another split by comparison.
inline constexpr std::size_t insertion_records = 24;
inline constexpr std::size_t compared_insertion_records = 6;
/// The counts and write positions of a radix pass stay in L1.
inline constexpr unsigned max_radix_bits = 11;
/// Sorting n random digits by log n + 4 bits leaves one in twenty tied.
inline constexpr unsigned spare_radix_bits = 4;
/// If no more than this fraction of the upper pass's bins is used, the lower pass may be left out.
inline constexpr std::size_t sparse_bin_fraction = 16;
/// Up to this many workers, integers are halved by vector code. More would need too many passes through memory.
inline constexpr unsigned max_integer_quick_sort_workers = 16;
/// vqsort cannot be interrupted, and takes some milliseconds for this many.
inline constexpr std::size_t max_vector_sort_items = 512 * KiB;
/// Leaves the halves within a few percent of each other.
inline constexpr std::size_t pivot_sample = 512;
/// A range is sorted in one pass if its sample has no more keys than this, each so many times on average.
inline constexpr std::size_t max_few_keys = 2048;
inline constexpr std::size_t few_key_repeats = 4;
/// Sorting a range moves it in blocks of this size. Half of it takes 6% longer, and twice as much only more memory.
inline constexpr std::size_t sort_block_bytes = 1024;
/// Each step of a block's chain waits for memory, so a worker follows this many at once.
inline constexpr std::size_t permuted_chains = 4;

// Spilling.

/// Reading how much memory is available takes longer than a small job, so the answer is kept this long.
inline constexpr Duration memory_poll_time = 100ms;
/// The default bound is at least this, however little is available.
inline constexpr std::size_t min_default_memory = 32 * MiB;
/// A record may always be this long, or an eighth of the bound.
inline constexpr std::size_t min_record_limit = 4 * MiB;
/// A worker holds up to about this many copies of a record, so a job of long ones takes fewer workers.
inline constexpr std::size_t long_record_copies = 12;
/// Even the longest records are cut into this many piles, and a job spills while it has room for a copy of as many.
inline constexpr std::size_t min_range_partitions = 4;
/// A pile has about this much or more of each spilled block: less costs more in system calls than another split.
inline constexpr std::size_t min_spill_slice_bytes = 4 * KiB;
inline constexpr std::size_t min_spill_partitions = 16;
/// Reads of a pile's slices grow with the square of the input, so each should be one system call. The index of a block
/// is read this many entries at a time, and the disk is asked for what follows once for each so many bytes.
inline constexpr std::size_t cached_partition_starts = 8;
inline constexpr std::size_t spill_read_ahead_bytes = 32 * KiB;
/// Larger blocks would make long units.
inline constexpr std::size_t max_spill_block_bytes = 16 * MiB;
/// Samples for each pile. One that comes out too large costs a pass through the disk, so these are many.
inline constexpr std::size_t spill_oversampling = 64;
/// A hash bucket's scratch memory: labels, sort entries and slots for each record, and copies of its bytes.
inline constexpr std::size_t scratch_bytes_per_record = 48;
inline constexpr std::size_t scratch_copies = 3;
/// After their first blocks, piles are written to several files: with one, two workers spent a sixth of their time
/// waiting for its lock.
inline constexpr std::size_t unstriped_blocks = 64;
inline constexpr std::size_t max_stripes = 4;
/// Sections of piles, each with a file. Freeing 3 GB all at the end took a tenth of a job's time.
inline constexpr std::size_t max_spill_files = 8;
/// A batch ends with its section, which should cut few of them short.
inline constexpr std::size_t min_section_partitions = 64;
/// Freeing this much of a file takes some milliseconds.
inline constexpr std::size_t freed_file_step_bytes = 32 * MiB;
/// A result's file is mapped in windows that grow between these sizes.
inline constexpr std::size_t min_window_bytes = 16 * MiB;
inline constexpr std::size_t max_window_bytes = 1024 * MiB;
/// Each time its readers have passed this much, it lets go of the last few regions that they were in.
inline constexpr std::size_t resident_result_bytes = 4 * MiB;
inline constexpr std::size_t result_region_bytes = 16 * MiB;
inline constexpr std::size_t recent_result_regions = 8;
/// A fault maps this much around it, so no page of a result counts for less.
inline constexpr std::size_t fault_around_bytes = 64 * KiB;

// Clusters.

/// While a rank waits for the network, it polls after half the time since that last moved, within these bounds. Some
/// transports move a message only while both ends poll.
inline constexpr Duration min_network_pause = 50us;
inline constexpr Duration max_network_pause = 250us;
/// While it keeps up with map. Each poll interrupts a worker.
inline constexpr Duration easy_network_pause = 2ms;
/// The letters that wait to leave take up to this fraction of a job's bound, and so do those that have arrived.
inline constexpr std::size_t outbox_fraction = 16;
/// Records in all ranks' samples together: a few ranks' shares come within some percent of each other.
inline constexpr std::size_t cluster_sample = 4096;
/// A result is gathered in pieces of about this size, which are copied in cache.
inline constexpr std::size_t gathered_piece_bytes = 256 * KiB;
/// Files that are cut between the ranks are all open at once. Beyond four for each rank, within these bounds, they are
/// dealt out whole.
inline constexpr std::size_t min_cut_sources = 32;
inline constexpr std::size_t max_cut_sources = 256;
/// To cut a file, a unit scans as much as this many blocks, so much at a time, and guesses its start from so much.
inline constexpr std::size_t blocks_per_scan = 4;
inline constexpr std::size_t scan_bytes = 128 * KiB;
inline constexpr std::size_t guess_bytes = 4 * KiB;

// Devices. These are judgements: none has been tuned on hardware.

/// One worker cannot copy into pinned memory as fast as the bus takes it.
inline constexpr unsigned streams_per_device = 4;
inline constexpr unsigned max_streams = 64;
/// Enough threads to hide the latency of a table's probes.
inline constexpr unsigned blocks_per_multiprocessor = 4;
/// A batch aims at this length, so that a slow device holds little of a job that the CPU could finish.
inline constexpr Duration batch_time = 4ms;
/// But it has this much for each thread.
inline constexpr std::size_t min_batch_bytes_per_thread = 16;
/// A stream's table, sort arrays and buffers take up to this many times its pool, and half the device is left free.
inline constexpr std::size_t device_bytes_per_pool_byte = 12;
/// A warp's block is at most this, and all of them together an eighth of the pool.
inline constexpr std::size_t max_warp_block_bytes = 4 * KiB;
/// How often the control thread asks whether a device has reached an event.
inline constexpr Duration event_poll_time = 50us;
/// Or it pauses for this fraction of its wait so far, if that is longer: at the full rate it takes a fifth of a core.
inline constexpr int event_poll_fraction = 16;
/// Returned buffers are kept for later jobs; above this much, they are freed as soon as one does not fit.
inline constexpr std::size_t kept_device_bytes = 1024 * MiB;
/// `automatic` times the mapping and the staging of this many stretches.
inline constexpr std::size_t estimator_samples = 5;
/// A work-group of OpenCL's radix sort and running sum: one wavefront on any GPU.
inline constexpr unsigned primitive_group_threads = 64;
/// Of an OpenCL work-group's table. A GPU's compute unit has room for two or more.
inline constexpr std::size_t local_table_bytes = 24 * KiB;
/// A local table is judged once it has been offered this many pairs for each slot, since it starts each launch empty.
inline constexpr std::size_t local_trial_pairs_per_slot = 16;
/// The cost model picks the simplest configuration that it puts within this factor of the best: it is no more exact.
inline constexpr double cost_model_tolerance = 1.1;
/// A thread that has lost a race for a value so often keeps its pair for later. A whole work-group may be in the race.
inline constexpr std::size_t most_atomic_attempts = 256;
/// A device's profile is the best of this many runs of this length for each figure, on a table of this size.
inline constexpr unsigned probe_trials = 5;
inline constexpr Duration probe_time = 2ms;
inline constexpr std::size_t probed_bytes = 16 * MiB;
/// Some hundreds of programs.
inline constexpr std::size_t code_cache_bytes = 256 * MiB;

}  // namespace tuning

enum class MergeOrder { balanced, greedy };

/// The sizes that follow from the machine. Tests shrink them, to reach every path with little data.
struct Tuning {
  /// The caches are one worker's share of each. `local_store` is 0 but in strict emulation.
  static Tuning for_machine(std::size_t private_cache, std::size_t shared_cache, std::size_t local_store);

  /// Shrunk to suit a job that should stay within `memory`.
  [[nodiscard]] Tuning within(std::size_t memory, unsigned workers) const;

  std::size_t local_store = 0;
  std::size_t read_bytes = 0;          ///< One half of a staging area that a file is read into.
  std::size_t table_bytes = 0;         ///< A worker's early table.
  std::size_t skewed_table_bytes = 0;  ///< The same, for skewed keys.
  std::size_t block_bytes = 0;         ///< The map output that one partition unit takes.
  std::size_t bucket_bytes = 0;        ///< What a bucket should hold, to be grouped inside the private cache.
  std::size_t run_bytes = 0;           ///< The most that one quick-sort, merge-sort or reduce unit takes.
  std::size_t fold_bytes = 0;          ///< Uncombined pairs that may pile up in a job that has `combine`.
  MergeOrder merge_order = MergeOrder::balanced;

  /// A job takes one worker for each so much of its bound. With less, its buffers would be too small to pay.
  std::size_t worker_bytes = 4 * MiB;
  std::size_t spill_block_bytes = 0;  ///< What is cut into piles, and written, at a time.
  std::size_t overflow_bytes = 0;     ///< A job that uses more while it maps spills. Grouping may double it.
  std::size_t group_bytes = 0;        ///< Spilled records that are grouped at one time.

  std::size_t device_batch_bytes = 8 * MiB;   ///< Long enough to hide the launch of a copy.
  std::size_t device_pool_bytes = 256 * MiB;  ///< Of one stream, if the device has the room.
  /// `automatic` starts a device for a job that has this much mapping left, since a driver takes about as long.
  Duration device_start_time = std::chrono::milliseconds(500);
  /// And only if mapping takes this many times as long as staging, which a worker still has to do.
  double device_gain = 4;
};

}  // namespace octad::detail
