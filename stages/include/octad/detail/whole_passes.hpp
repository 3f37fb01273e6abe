// What an algorithm needs to move a range's elements to spare memory and back, and lose none.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/loops.hpp>
#include <octad/options.hpp>
#include <utility>
#include <vector>

namespace octad::detail {

/// Memory for objects that are yet to be made.
template <class T>
class RawArray {
 public:
  explicit RawArray(std::size_t count)
      : data_(as_library([count] { return std::allocator<T>().allocate(count); })), count_(count) {}
  RawArray(const RawArray&) = delete;
  RawArray& operator=(const RawArray&) = delete;
  ~RawArray() { std::allocator<T>().deallocate(data_, count_); }

  [[nodiscard]] T* data() const { return data_; }

 private:
  T* data_;
  std::size_t count_;
};

/// Parallel passes over blocks of indices, each of which reaches every block, even if it fails or is cancelled.
class WholePasses {
 public:
  WholePasses(Runtime& runtime, std::size_t count, std::size_t block, const SortOptions& options)
      : runtime_(runtime),
        count_(count),
        block_(block),
        options_(options),
        reached_(as_library([&] { return std::vector<char>((count + block - 1) / block); })) {}

  [[nodiscard]] std::size_t blocks() const { return reached_.size(); }
  [[nodiscard]] bool failed() const { return error_ != nullptr; }
  void rethrow_any_error() const { failed() ? std::rethrow_exception(error_) : void(); }

  /// Calls `work(first, size)` for each block. After an error, the blocks that remain get `fallback(first, size)` on
  /// this thread instead, which must not throw.
  void run(auto work, auto fallback) {
    std::ranges::fill(reached_, 0);
    const auto visit = [this](std::size_t index, auto& action) {
      if (std::exchange(reached_[index], 1) == 0) action(index * block_, std::min(block_, count_ - index * block_));
    };
    try {
      const auto one = [&](std::size_t index, std::size_t /*end*/) { visit(index, work); };
      run_loop(runtime_, blocks(), one, {1, options_.priority}, options_.max_workers);
    } catch (...) {
      if (!failed()) error_ = std::current_exception();
      for (std::size_t index = 0; index < blocks(); ++index) visit(index, fallback);
    }
  }

 private:
  Runtime& runtime_;
  std::size_t count_;
  std::size_t block_;
  SortOptions options_;
  std::vector<char> reached_;
  std::exception_ptr error_;
};

}  // namespace octad::detail
