#include <algorithm>
#include <atomic>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>
#include <octad/tasks.hpp>
#include <utility>

#include "runtime/engine.hpp"

namespace octad::detail {
namespace {

/// A call of one unit. Its dependencies and its body follow it in the same allocation.
class Task final : public Call {
 public:
  Task(Scheduler& scheduler, int priority, Kind kind) : Call(scheduler, priority, 0, kind) {}
  ~Task() override { destroy_body(); }

  void fill(std::span<Dependency> dependencies, TaskBody* body) {
    dependencies_ = dependencies.data();
    dependency_count_ = static_cast<unsigned>(dependencies.size());
    body_ = body;
  }

  bool run_unit(const Worker& /*worker*/) override {
    taken_.store(true, std::memory_order_relaxed);
    const std::unique_ptr<Task, decltype([](Task* task) { task->destroy_body(); })> afterwards(this);
    as_user([this] { body_->run(); });
    return false;
  }

  [[nodiscard]] std::size_t ready_units() const override { return taken_.load(std::memory_order_relaxed) ? 0 : 1; }
  [[nodiscard]] std::size_t most_visitors() const override { return 1; }
  [[nodiscard]] std::span<Dependency> dependencies() override { return {dependencies_, dependency_count_}; }

 private:
  void destroy_body() {
    if (body_ != nullptr) std::destroy_at(std::exchange(body_, nullptr));
  }

  TaskBody* body_ = nullptr;
  Dependency* dependencies_ = nullptr;
  unsigned dependency_count_ = 0;
  std::atomic<bool> taken_ = false;
};

/// Has `std::allocate_shared` take its memory from a pool, with a tail of more bytes after the object.
template <class T>
struct TailAllocator {
  using value_type = T;

  TailAllocator(TaskPool& source, std::size_t more_bytes, void*& found_at)
      : pool(&source), tail_bytes(more_bytes), tail(&found_at) {}
  template <class Other>
  explicit TailAllocator(const TailAllocator<Other>& other)
      : pool(other.pool), tail_bytes(other.tail_bytes), tail(other.tail) {}

  T* allocate(std::size_t count) {
    auto* const memory = static_cast<T*>(pool->allocate(count * sizeof(T) + tail_bytes));
    *tail = memory + count;
    return memory;
  }
  void deallocate(T* memory, std::size_t count) { pool->release(memory, count * sizeof(T) + tail_bytes); }
  bool operator==(const TailAllocator&) const = default;

  TaskPool* pool;
  std::size_t tail_bytes;
  void** tail;
};

// An event that has happened needs no dependency, which spares a graph that is built as it runs most of them.
bool succeeded(const Call* call) { return call == nullptr || (call->done() && !call->error()); }

}  // namespace

std::shared_ptr<Call> submit_task(Runtime& runtime, const TaskRecipe& recipe) {
  Engine& engine = engine_of(runtime);
  Scheduler& scheduler = *engine.scheduler();
  scheduler.fork_guard().require_parent();
  std::size_t pending = 0;
  int priority = recipe.priority;
  for (const Event& event : recipe.after) {
    const Call* const call = call_of(event);
    if (call != nullptr && !call->belongs_to(scheduler))
      throw Error("a task can only come after work of its own runtime");
    if (recipe.continues) priority = std::max(priority, call->priority());
    pending += std::size_t{!succeeded(call)};
  }
  std::size_t body_room = recipe.body_size + (recipe.body_alignment > alignof(Task) ? recipe.body_alignment : 0);
  void* tail = nullptr;
  const TailAllocator<Task> allocator(engine.task_pool(), pending * sizeof(Dependency) + body_room, tail);
  auto task = std::allocate_shared<Task>(allocator, scheduler, priority,
                                         recipe.continues ? Call::Kind::continuation : Call::Kind::task);

  auto* const dependencies = static_cast<Dependency*>(tail);
  void* body = dependencies + pending;
  std::size_t used = 0;
  for (const Event& event : recipe.after) {
    if (!succeeded(call_of(event))) std::construct_at(dependencies + used++, Dependency{call_of(event), task.get()});
  }
  task->fill({dependencies, used},
             recipe.make_body(std::align(recipe.body_alignment, recipe.body_size, body, body_room)));
  std::shared_ptr<Call> call = std::move(task);
  scheduler.submit(call);
  return call;
}

}  // namespace octad::detail
