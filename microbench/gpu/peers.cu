// Times a sum by key on the first GPU, from host memory to host memory: octad, CUB, and a plain copy of the input.
// Usage: octad-gpu-peers [RECORDS]
#include <cstdio>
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

constexpr int trials = 5;

struct SumByKey {
  using Item = Pair<Word, Word>;
  using Key = Word;
  using Value = Word;
  OCTAD_FN static void map(const Item& record, auto& emit) { emit(record.key, record.value); }
  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }
};

using Records = std::vector<SumByKey::Item>;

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
/// are allocated. octad has neither advantage.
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

Timed sum_with_octad(Runtime& runtime, const Records& records, const RunOptions& options) {
  Result<Word, Word> sums;
  Timed timed{least_seconds(trials, [&] { sums = run(runtime, with_cuda(SumByKey{}), records, options); })};
  for (const auto& [key, sum] : sums) timed.checksum += detail::hash_word(key, sum);
  return timed;
}

void compare(Runtime& runtime, std::size_t size, std::size_t keys, bool show_times) {
  std::mt19937_64 random(keys);
  Records records(size);
  for (auto& record : records) record = {detail::hash_word(random() % keys, 0), random() % 1000};
  Peer peer(records);
  const double copy = peer.copy_seconds();
  const Timed cub = peer.sum_with_cub();
  const auto report = [&](const char* name, const Timed& timed) {
    if (timed.checksum != cub.checksum) throw Error(std::string(name) + " and CUB disagree");
    std::printf("%10zu keys  %-18s ", keys, name);
    if (show_times) {
      std::printf("%8.2f ms  %4.0f%% of the copy's speed  %5.2f times CUB's\n", 1e3 * timed.seconds,
                  100 * copy / timed.seconds, cub.seconds / timed.seconds);
    } else {
      std::puts("agrees");
    }
  };
  report("CUB", cub);
  report("octad, cuda, hash", sum_with_octad(runtime, records, {.grouping = Grouping::hash, .backend = Backend::cuda}));
  report("octad, cuda, sort", sum_with_octad(runtime, records, {.grouping = Grouping::sort, .backend = Backend::cuda}));
  report("octad, all", sum_with_octad(runtime, records, {.backend = Backend::all}));
  report("octad, cpu", sum_with_octad(runtime, records, {.backend = Backend::cpu}));
}

}  // namespace
}  // namespace octad::microbench

int main(int count, char** arguments) try {
  const std::size_t records = count > 1 ? std::stoull(arguments[1]) : std::size_t{1} << 26;
  octad::Runtime runtime({.devices = {0}});
  const std::string device = runtime.info().backends.at(1).detail;
  std::printf("%s; %u workers; %zu rows of 16 bytes; the best of %d runs\n", device.c_str(), runtime.workers(), records,
              octad::microbench::trials);
  for (const std::size_t keys : {std::size_t{100}, records / 512 + 1, records / 4 + 1}) {
    octad::microbench::compare(runtime, records, keys, device != "simulated");
  }
  std::puts("Targets: 80% of the copy's speed on the fewest keys, and CUB's speed on the most.");
} catch (const std::exception& error) {
  std::fprintf(stderr, "octad-gpu-peers: %s\n", error.what());
  return 2;
}
