// What a job returns.
//
//     const auto result = octad::run(runtime, job, input, {.sorted = true});
//     for (const auto& [key, value] : result) use(key, value);
//     const auto next = octad::run(runtime, next_job, result);  // A result is an input too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <octad/detail/key_search.hpp>
#include <octad/pair.hpp>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

/// Says that a reader has come to a page on disk. That reads it in, and evicts pages that were read a while ago.
void turn_to(const ResultPage& page);

struct ResultData {
  /// The data of a `Result` that was default-constructed or moved from.
  static const ResultData& none();
  /// Throws if there is no such partition.
  [[nodiscard]] std::span<const ResultPage> pages_of(std::size_t partition) const;

  /// The pages, in the order of their partitions.
  [[nodiscard]] std::span<const ResultPage> pages() const {
    return std::span(pages_and_end).first(pages_and_end.size() - 1);
  }

  std::vector<ResultPage> pages_and_end =
      std::vector<ResultPage>(1);  // The empty last one is for iterators to look at.
  std::size_t size = 0;
  bool sorted = false;  ///< Whether all pairs are in the order of their keys.
  mutable KeyIndex index;
  Stats stats;
  std::uint64_t owned_records = 0;  ///< On a cluster, the number of records that this rank grouped.
  Trace trace;
  std::shared_ptr<void> memory;
};

/// Takes the front of a result before its job has ended.
using PieceConsumer = std::function<void(std::shared_ptr<const ResultData>)>;

template <class Element>
class PairIterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = std::remove_const_t<Element>;
  using difference_type = std::ptrdiff_t;
  using pointer = Element*;
  using reference = Element&;

  PairIterator() = default;
  explicit PairIterator(const ResultPage* page, std::size_t index = 0) : page_(page), index_(index) {}
  template <std::same_as<const Element> Constant>
    requires(!std::is_const_v<Element>)
  operator PairIterator<Constant>() const {  // NOLINT(google-explicit-constructor)
    return PairIterator<Constant>(page_, index_);
  }

  /// Returns an iterator at the first pair of a page, which is read in if it is on disk.
  static PairIterator entering(const ResultPage* page) {
    if (page->file != nullptr) turn_to(*page);
    return PairIterator(page);
  }

  pointer operator->() const { return reinterpret_cast<pointer>(page_->data) + index_; }
  reference operator*() const { return *operator->(); }

  PairIterator& operator++() {
    if (index_ + 1 == page_->count) return *this = entering(page_ + 1);
    ++index_;
    return *this;
  }
  PairIterator operator++(int) {
    const PairIterator before = *this;
    ++*this;
    return before;
  }
  bool operator==(const PairIterator&) const = default;

  /// Moves on by up to `most` pairs in constant time, but not past `last`, and returns by how many.
  std::size_t skip(std::size_t most, const PairIterator& last) {
    const std::size_t count = std::min(most, (page_ == last.page_ ? last.index_ : page_->count) - index_);
    index_ += count;
    if (count != 0 && index_ == page_->count) *this = entering(page_ + 1);
    return count;
  }

 private:
  const ResultPage* page_ = nullptr;
  std::size_t index_ = 0;
};

/// One partition of a result, which it keeps alive.
template <class Element>
class PairRange {
 public:
  PairRange(std::shared_ptr<const ResultData> data, std::span<const ResultPage> pages)
      : data_(std::move(data)), pages_(pages) {}

  [[nodiscard]] PairIterator<Element> begin() const { return PairIterator<Element>::entering(pages_.data()); }
  [[nodiscard]] PairIterator<Element> end() const { return PairIterator<Element>(pages_.data() + pages_.size()); }
  [[nodiscard]] bool empty() const { return pages_.empty(); }
  [[nodiscard]] std::size_t size() const {
    std::size_t size = 0;
    for (const ResultPage& page : pages_) size += page.count;
    return size;
  }

 private:
  std::shared_ptr<const ResultData> data_;
  std::span<const ResultPage> pages_;
};

}  // namespace detail

/// A job's output: a forward range of pairs. It owns its bytes, and may outlive the input and the runtime.
template <class Key, class Value>
class Result {
 public:
  using value_type = Pair<Key, Value>;
  using iterator = detail::PairIterator<value_type>;
  using const_iterator = detail::PairIterator<const value_type>;

  Result() = default;
  explicit Result(std::shared_ptr<const detail::ResultData> data) : data_(std::move(data)) {}
  Result(Result&&) noexcept = default;
  Result& operator=(Result&&) noexcept = default;
  ~Result() = default;

  [[nodiscard]] iterator begin() { return iterator::entering(data().pages().data()); }
  [[nodiscard]] iterator end() { return iterator(&data().pages_and_end.back()); }
  [[nodiscard]] const_iterator begin() const { return const_iterator::entering(data().pages().data()); }
  [[nodiscard]] const_iterator end() const { return const_iterator(&data().pages_and_end.back()); }
  [[nodiscard]] std::size_t size() const { return data().size; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Returns the first pair of `key`, or `end()`. Many threads may call it at once. Unless the result is sorted, the
  /// first call builds an index, after which no key may be changed.
  [[nodiscard]] iterator find(const Key& key) { return find_as<iterator>(key); }
  [[nodiscard]] const_iterator find(const Key& key) const { return find_as<const_iterator>(key); }

  [[nodiscard]] std::size_t partitions() const { return stats().partitions; }
  [[nodiscard]] detail::PairRange<const value_type> partition(std::size_t index) const {
    return {data_, data().pages_of(index)};
  }

  [[nodiscard]] const Stats& stats() const { return data().stats; }
  [[nodiscard]] const Trace& trace() const { return data().trace; }

 private:
  friend const std::shared_ptr<const detail::ResultData>& shared_data_of(const Result& result) { return result.data_; }

  template <class Iterator>
  [[nodiscard]] Iterator find_as(const Key& key) const {
    const detail::KeySearch<value_type> search{data().pages()};
    const auto [page, index] = data().sorted ? search.in_order(key) : search.by_index(key, data().index);
    return Iterator(&data().pages_and_end[page], index);
  }

  [[nodiscard]] const detail::ResultData& data() const { return data_ ? *data_ : detail::ResultData::none(); }

  std::shared_ptr<const detail::ResultData> data_;
};

}  // namespace octad
