#include "block.hpp"

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include "support/sanitizer.hpp"

// NOLINTBEGIN(readability-identifier-naming,modernize-avoid-c-arrays): CUDA's names, and the kernels' shared memory.
dim3 threadIdx;
dim3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace octad::detail::simt {
alignas(64) std::byte shared_bytes[simulator::max_shared_bytes];
}
// NOLINTEND(readability-identifier-naming,modernize-avoid-c-arrays)

namespace simulator {
namespace {

namespace context = boost::context;

constexpr std::size_t stack_bytes = std::size_t{256} * 1024;
constexpr unsigned warp_size = 32;
constexpr std::byte shared_poison{0xA5};

struct Stack {
  const void* bottom = nullptr;
  std::size_t size = 0;
};

// AddressSanitizer must be told of each change of stack.
#if __has_feature(address_sanitizer) || defined(__SANITIZE_ADDRESS__)
Stack arrive(void* fake_stack) {
  Stack from;
  __sanitizer_finish_switch_fiber(fake_stack, &from.bottom, &from.size);
  return from;
}
void leave_for(const Stack& stack, void** fake_stack) {
  __sanitizer_start_switch_fiber(fake_stack, stack.bottom, stack.size);
}
#else
Stack arrive(void* /*fake_stack*/) { return {}; }
void leave_for(const Stack& /*stack*/, void** /*fake_stack*/) {}
#endif

Stack switch_to(context::fiber& other, const Stack& stack) {
  void* fake_stack = nullptr;
  leave_for(stack, &fake_stack);
  other = std::move(other).resume();
  return arrive(fake_stack);
}

enum class State { ready, in_warp, at_barrier, ended };

/// A simulated thread. Its fiber runs the kernel of one launch after another, and never ends.
struct Thread {
  context::fiber fiber;
  context::fiber scheduler;
  Stack stack;
  Stack scheduler_stack;
  State state = State::ended;
  bool holds_lock = false;
  const void* place = nullptr;  // Where it waits for others to join it, if it does.
  unsigned mask = 0;            // Those that have joined it, or that it waits for.
  std::uint64_t word = 0;
  std::array<std::uint64_t, warp_size> words{};
};

struct Block {
  std::uint64_t next_random() { return (random = random * 6364136223846793005 + 1442695040888963407) >> 33; }

  std::array<Thread, max_block_threads> threads;
  std::array<unsigned, max_block_threads> ready{};
  unsigned ready_count = 0;
  const Launch* launch = nullptr;
  Plant plant = Plant::nothing;
  std::uint64_t random = 0;
  std::uint64_t switch_mask = 0;
};

Block& running = *new Block;   // This is never destroyed, since that would unwind the fibers.
constinit Operations counted;  // Static initialisers may start the simulator, and so reset these.

void pause(State state) {
  Thread& thread = running.threads[threadIdx.x];
  thread.state = state;
  thread.scheduler_stack = switch_to(thread.scheduler, thread.scheduler_stack);
}

void create(Thread& thread) {
  context::protected_fixedsize_stack allocator(stack_bytes);
  const context::stack_context stack = allocator.allocate();
  thread.stack = {static_cast<char*>(stack.sp) - stack.size, stack.size};
  thread.fiber = {std::allocator_arg, context::preallocated(stack.sp, stack.size, stack), allocator,
                  [&thread](context::fiber&& scheduler) -> context::fiber {
                    thread.scheduler = std::move(scheduler);
                    thread.scheduler_stack = arrive(nullptr);
                    for (;;) {
                      running.launch->kernel();
                      pause(State::ended);
                    }
                  }};
}

void poison_shared_memory(std::size_t bytes) {
  std::byte* const shared = octad::detail::simt::shared_bytes;
  ASAN_UNPOISON_MEMORY_REGION(shared, max_shared_bytes);
  std::fill_n(shared, bytes, shared_poison);
  ASAN_POISON_MEMORY_REGION(shared + bytes, max_shared_bytes - bytes);
}

void make_ready(unsigned thread) {
  running.threads[thread].state = State::ready;
  running.ready[running.ready_count++] = thread;
}

// Runs the threads until each has ended or waits.
void run_in_random_order() {
  while (running.ready_count != 0) {
    unsigned& chosen = running.ready[running.next_random() * running.ready_count >> 31];
    Thread& thread = running.threads[chosen];
    if (!thread.fiber) create(thread);
    threadIdx = chosen;
    switch_to(thread.fiber, thread.stack);
    if (thread.state != State::ready) chosen = running.ready[--running.ready_count];
  }
}

std::span<Thread> own_warp() {
  return std::span(running.threads).subspan(threadIdx.x / warp_size * warp_size, warp_size);
}

}  // namespace

bool run_block(const Launch& launch, unsigned block, std::uint64_t seed, Plant plant) {
  gridDim = launch.blocks;
  blockDim = launch.threads;
  blockIdx = block;
  running.launch = &launch;
  running.plant = plant;
  running.random = seed;
  // Some blocks switch threads at every chance, and in others one thread gets far ahead.
  running.switch_mask = (1U << running.next_random() % 5) - 1;
  poison_shared_memory(launch.shared_bytes);
  std::ranges::fill(launch.static_shared, shared_poison);

  for (unsigned thread = 0; thread < launch.threads; ++thread) make_ready(thread);
  bool waits_matched = true;
  while (running.ready_count != 0) {
    run_in_random_order();
    const auto is_stuck = [](const Thread& thread) { return thread.state == State::in_warp; };
    const bool stuck = std::ranges::any_of(std::span(running.threads).first(launch.threads), is_stuck);
    for (unsigned thread = 0; thread < launch.threads; ++thread) {
      if (running.threads[thread].state == (stuck ? State::in_warp : State::at_barrier)) make_ready(thread);
    }
    waits_matched = waits_matched && !stuck && running.ready_count % launch.threads == 0;
  }
  return waits_matched;
}

// A thread gives the others a chance to come, and the first to go on takes all those with it that have.
unsigned threads_at(const void* place) {
  Thread& own = running.threads[threadIdx.x];
  own.place = place;
  for (std::uint64_t chance = running.next_random() % 4; chance != 0 && own.place != nullptr; --chance)
    pause(State::ready);
  if (own.place == nullptr) return own.mask;
  unsigned mask = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) mask |= own_warp()[lane].place == place ? 1U << lane : 0;
  for (Thread& thread : own_warp()) {
    if (thread.place != place) continue;
    thread.place = nullptr;
    thread.mask = mask;
  }
  return mask;
}

std::array<std::uint64_t, warp_size> exchange_in_warp(unsigned mask, std::uint64_t word) {
  Thread& own = running.threads[threadIdx.x];
  ++counted.warp_waits;
  if (own.holds_lock) ++counted.warp_waits_under_lock;
  own.mask = mask;
  own.word = word;
  const std::span warp = own_warp();
  const unsigned others = mask & ~(1U << threadIdx.x % warp_size);
  std::array<std::uint64_t, warp_size> words;
  words.fill(0xA5A5'A5A5'A5A5'A5A5);
  for (unsigned rest = others; rest != 0; rest &= rest - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(rest));
    if (warp[lane].state != State::in_warp || warp[lane].mask != mask) return pause(State::in_warp), own.words;
    words[lane] = warp[lane].word;
  }
  words[threadIdx.x % warp_size] = word;
  for (unsigned rest = others; rest != 0; rest &= rest - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(rest));
    warp[lane].words = words;
    make_ready(threadIdx.x / warp_size * warp_size + lane);
  }
  return words;
}

Operations& operations() { return counted; }

void note_lock(bool held) { running.threads[threadIdx.x].holds_lock = held; }

void barrier() {
  if (!planted(Plant::missing_barrier)) pause(State::at_barrier);
}

void switch_point() {
  if ((running.next_random() & running.switch_mask) == 0) pause(State::ready);
}

bool planted(Plant plant) { return running.plant == plant; }

}  // namespace simulator
