// Times a sum by key on the first GPU with octad and with CUB: from host memory to host memory, beside a plain copy of
// the input, and from the GPU's memory to the GPU's memory.
// Usage: octad-gpu-peers [RECORDS]
#include <cmath>
#include <cstdio>
#include <cstring>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <octad/cuda.cuh>
#include <random>
#include <vector>

#include "cuda/calls.hpp"
#include "timing/stopwatch.hpp"

namespace octad::microbench {
namespace {

using detail::check_cuda;
using Word = std::uint64_t;

constexpr int trials = 3;

struct SumByKey {
  using Item = Pair<Word, Word>;
  using Key = Word;
  using Value = Word;
  OCTAD_FN static void map(const Item& record, auto& emit) { emit(record.key, record.value); }
  static constexpr auto combine = native::sum;
};

using Row = SumByKey::Item;
using Rows = std::span<const Row>;
using Records = std::vector<Row>;

struct Timed {
  double seconds = 0;
  Word checksum = 0;
};

template <bool pinned>
std::shared_ptr<Word> allocate(std::size_t words) {
  void* memory = nullptr;
  const std::size_t bytes = words * sizeof(Word);
  check_cuda(pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes), "allocate memory");
  return {static_cast<Word*>(memory), pinned ? cudaFreeHost : cudaFree};
}

/// The sum written with CUB. Before the clock starts, its input is split into columns in pinned memory and its buffers
/// are allocated.
class Peer {
 public:
  explicit Peer(const Records& records) : size_(records.size()) {
    check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
    for (std::size_t i = 0; i < size_; ++i) {
      input_.get()[i] = records[i].key;
      input_.get()[size_ + i] = records[i].value;
    }
    std::size_t to_reduce = 0;
    sort(nullptr, scratch_bytes_);
    reduce(nullptr, to_reduce);
    scratch_bytes_ = std::max(scratch_bytes_, to_reduce);
    scratch_ = allocate<false>(scratch_bytes_ / sizeof(Word) + 1);
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { detail::ignore_cuda(cudaStreamDestroy(stream_)); }

  double copy_seconds() {
    return least_seconds(trials, [&] { copy(column(0), input_.get(), 2 * size_, cudaMemcpyHostToDevice); });
  }

  Timed sum_with_cub() {
    Word* const out = output_.get();
    const Word& groups = out[2 * size_];
    Timed timed{least_seconds(trials, [&] {
      copy(column(0), input_.get(), 2 * size_, cudaMemcpyHostToDevice);
      sort(scratch_.get(), scratch_bytes_);
      reduce(scratch_.get(), scratch_bytes_);
      copy(out + 2 * size_, column(4), 1, cudaMemcpyDeviceToHost);
      copy(out, column(0), groups, cudaMemcpyDeviceToHost);
      copy(out + size_, column(1), groups, cudaMemcpyDeviceToHost);
    })};
    for (std::size_t i = 0; i < groups; ++i) timed.checksum += detail::hash_word(out[i], out[size_ + i]);
    return timed;
  }

  /// The sums go where the input was, so it is sent again before each trial.
  double resident_seconds() {
    double least = HUGE_VAL;
    for (int trial = 0; trial < trials; ++trial) {
      copy(column(0), input_.get(), 2 * size_, cudaMemcpyHostToDevice);
      least = std::min(least, least_seconds(1, [&] {
                         sort(scratch_.get(), scratch_bytes_);
                         reduce(scratch_.get(), scratch_bytes_);
                         copy(output_.get(), column(4), 1, cudaMemcpyDeviceToHost);
                       }));
    }
    return least;
  }

  /// Overwrites the peer's own input with `records` as they are, in pinned memory and on the device.
  void hold(const Records& records) {
    std::memcpy(input_.get(), records.data(), size_ * sizeof records[0]);
    copy(column(0), input_.get(), 2 * size_, cudaMemcpyHostToDevice);
  }
  [[nodiscard]] Rows pinned() const { return {reinterpret_cast<const Row*>(input_.get()), size_}; }
  [[nodiscard]] Rows resident() const { return {reinterpret_cast<const Row*>(column(0)), size_}; }

 private:
  [[nodiscard]] Word* column(std::size_t index) const { return columns_.get() + index * size_; }

  void copy(Word* to, const Word* from, std::size_t words, cudaMemcpyKind kind) {
    check_cuda(cudaMemcpyAsync(to, from, words * sizeof(Word), kind, stream_), "copy");
    check_cuda(cudaStreamSynchronize(stream_), "finish a stream");
  }

  void sort(void* scratch, std::size_t& bytes) {
    check_cuda(cub::DeviceRadixSort::SortPairs(scratch, bytes, column(0), column(2), column(1), column(3), size_, 0, 64,
                                               stream_),
               "sort");
  }

  void reduce(void* scratch, std::size_t& bytes) {
    check_cuda(cub::DeviceReduce::ReduceByKey(scratch, bytes, column(2), column(0), column(3), column(1), column(4),
                                              std::plus<>{}, size_, stream_),
               "reduce");
  }

  std::size_t size_;
  cudaStream_t stream_ = nullptr;
  std::shared_ptr<Word> input_ = allocate<true>(2 * size_);
  std::shared_ptr<Word> output_ = allocate<true>(2 * size_ + 1);
  std::shared_ptr<Word> columns_ = allocate<false>(4 * size_ + 1);
  std::shared_ptr<Word> scratch_;
  std::size_t scratch_bytes_ = 0;
};

Word checksum_of(const Result<Word, Word>& sums) {
  Word checksum = 0;
  for (const auto& [key, sum] : sums) checksum += detail::hash_word(key, sum);
  return checksum;
}

Timed sum_with_octad(Runtime& runtime, Rows rows, const RunOptions& options) {
  Result<Word, Word> sums;
  const double seconds = least_seconds(trials, [&] { sums = run(runtime, with_cuda(SumByKey{}), rows, options); });
  return {seconds, checksum_of(sums)};
}

Timed sum_on_device(Runtime& runtime, Rows rows) {
  DeviceResult<Word, Word> sums;
  const double seconds =
      least_seconds(trials, [&] { sums = run_on_device(runtime, with_cuda(SumByKey{}), device_range(rows)); });
  return {seconds, checksum_of(run(runtime, with_cuda(SumByKey{}), sums))};
}

/// With `zipf`, the key of rank r has a share near 1 / r.
Records records_of(std::size_t size, std::size_t keys, bool zipf) {
  std::mt19937_64 random(keys);
  std::uniform_real_distribution<double> logarithm(0, std::log(static_cast<double>(keys + 1)));
  Records records(size);
  for (Row& record : records) {
    const Word rank = zipf ? static_cast<Word>(std::exp(logarithm(random))) : random() % keys;
    record = {detail::hash_word(rank, 0), random() % 1000};
  }
  return records;
}

void compare(Runtime& runtime, const Records& records, bool show_times) {
  Peer peer(records);
  const double copy = peer.copy_seconds();
  const Timed cub = peer.sum_with_cub();
  const Timed resident_cub{peer.resident_seconds(), cub.checksum};
  const auto report = [&](const char* name, const Timed& timed, const Timed& rival) {
    if (timed.checksum != rival.checksum) throw Error(std::string(name) + " and CUB disagree");
    std::printf("  %-18s ", name);
    if (show_times) {
      std::printf("%8.2f ms  %5.0f%% of the copy's speed  %5.2f times CUB's\n", 1e3 * timed.seconds,
                  100 * copy / timed.seconds, rival.seconds / timed.seconds);
    } else {
      std::puts("agrees");
    }
  };
  constexpr RunOptions by_hash{.grouping = Grouping::hash, .backend = Backend::cuda};
  peer.hold(records);
  report("CUB", cub, cub);
  report("octad, cuda, hash", sum_with_octad(runtime, records, by_hash), cub);
  report("octad, pinned", sum_with_octad(runtime, peer.pinned(), by_hash), cub);
  report("octad, cuda, sort", sum_with_octad(runtime, records, {.grouping = Grouping::sort, .backend = Backend::cuda}),
         cub);
  report("octad, all", sum_with_octad(runtime, records, {.backend = Backend::all}), cub);
  report("octad, cpu", sum_with_octad(runtime, records, {.backend = Backend::cpu}), cub);
  report("CUB, resident", resident_cub, resident_cub);
  report("octad, resident", sum_on_device(runtime, peer.resident()), resident_cub);
}

}  // namespace
}  // namespace octad::microbench

int main(int count, char** arguments) try {
  const std::size_t records = count > 1 ? std::stoull(arguments[1]) : std::size_t{1} << 26;
  octad::Runtime runtime({.devices = {0}});
  const std::string device = runtime.info().backends.at(1).detail;
  std::printf("%s; %u workers; %zu rows of 16 bytes; the best of %d runs\n", device.c_str(), runtime.workers(), records,
              octad::microbench::trials);
  std::puts("Targets: 80% of the copy's speed; when resident, 3 times CUB's on few keys, and level with it on many.");
  for (const bool zipf : {false, true}) {
    for (const std::size_t keys : {std::size_t{100}, records / 4096 + 1, records / 64 + 1, records / 4 + 1}) {
      std::printf("%zu keys, %s\n", keys, zipf ? "Zipf" : "uniform");
      octad::microbench::compare(runtime, octad::microbench::records_of(records, keys, zipf), device != "simulated");
      std::fflush(stdout);  // The kit may stop this program.
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "octad-gpu-peers: %s\n", error.what());
  return 2;
}
