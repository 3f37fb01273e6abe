// How each kind of input is laid out in a batch. `stage` writes the input on the host, and `visit` calls map for one
// item of it in a kernel.
#pragma once

#include <algorithm>
#include <cstring>
#include <octad/detail/access.hpp>
#include <octad/detail/chunk_items.hpp>
#include <octad/detail/device/layout.hpp>
#include <octad/detail/device/program.hpp>
#include <octad/detail/fields.hpp>
#include <octad/pair.hpp>

namespace octad::detail {

/// Points each string inside `tree` at the address that `moved(string)` returns.
template <class T>
OCTAD_FN void move_strings(T& tree, [[maybe_unused]] auto moved) {
  if constexpr (std::is_same_v<T, Text>) {
    if (tree.is_long()) tree.point_at(std::bit_cast<const char*>(moved(tree.long_view())));
  } else if constexpr (has_strings<T>) {
    for_each_leaf(tree, [&]<class Leaf>(Leaf& leaf) {
      if constexpr (!IsNoString<std::remove_const_t<Leaf>>::value) {
        const_cast<std::string_view&>(leaf) = {std::bit_cast<const char*>(moved(leaf)), leaf.size()};
      }
    });
  }
}

template <class Key, class Value>
OCTAD_FN void move_strings(Pair<Key, Value>& pair, auto moved) {
  move_strings(pair.key, moved);
  move_strings(pair.value, moved);
}

template <class T>
OCTAD_FN void shift_strings(T& tree, std::uintptr_t distance) {
  move_strings(tree,
               [distance](std::string_view text) { return std::bit_cast<std::uintptr_t>(text.data()) + distance; });
}

template <class T>
inline constexpr bool is_plain_item = is_value<T> && !has_strings<T>;
template <class Key, class Value>
inline constexpr bool is_plain_item<Pair<Key, Value>> = is_plain_item<std::pair<Key, Value>>;
template <class T>
inline constexpr bool is_device_item = is_value<T>;
template <class Key, class Value>
inline constexpr bool is_device_item<Pair<Key, Value>> = is_value<Value>;

inline void stage_bytes(std::string_view bytes, BatchWriter& batch) {
  if (!bytes.empty()) std::memcpy(batch.extend(bytes.size()), bytes.data(), bytes.size());
}

/// An array of items. Their strings follow the array, and until a kernel reads an item, its pointers are offsets into
/// those.
template <class T>
struct ElementItems {
  static_assert(is_device_item<T>, "octad: a device needs items that could be a Value, or the pairs of a Result");

  static void stage(std::string_view bytes, BatchWriter& batch) {
    batch.item_bytes = sizeof(T);
    if constexpr (is_plain_item<T>) {
      stage_bytes(bytes, batch);
    } else {
      auto* staged = reinterpret_cast<T*>(batch.extend(bytes.size()));
      for (const T& item : std::span(reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T))) {
        move_strings(*::new (staged++) T(item),
                     [&](std::string_view text) { return batch.strings.append(text).size() - text.size(); });
      }
    }
  }

  OCTAD_FN static void visit(const DeviceArguments& batch, std::size_t index, auto map) {
    require_same_layout<T>(batch.input);
    const T* const items = reinterpret_cast<const T*>(batch.input);
    if constexpr (std::is_same_v<T, std::size_t>) {
      map(items != nullptr ? items[index] : batch.first_index + index);
    } else if constexpr (is_plain_item<T>) {
      map(items[index]);
    } else {
      T whole = items[index];
      shift_strings(whole, batch.strings);
      map(whole);
    }
  }
};

/// An array of plain elements, in which each item is a span of `elements_per_item`.
template <class T>
struct BlockItems {
  static_assert(is_plain_item<T>, "octad: a device needs blocks of trivially copyable elements without strings");

  OCTAD_FN static void visit(const DeviceArguments& batch, std::size_t index, auto map) {
    const std::size_t first = index * batch.elements_per_item;
    const std::size_t size = std::min<std::size_t>(batch.elements_per_item, batch.input_bytes / sizeof(T) - first);
    require_same_layout<T>(batch.input);
    map(std::span(reinterpret_cast<const T*>(batch.input) + first, size));
  }
};

/// Plain text. The host only copies it, and the kernel finds the lines. An item here is a fixed number of bytes, and
/// stands for all the lines that start in them.
struct LineItems {
  static void stage(std::string_view text, BatchWriter& batch) {
    batch.item_bytes = line_share_bytes;
    stage_bytes(text, batch);
    batch.closed = !text.empty() && text.back() != '\n';
  }

  OCTAD_FN static void visit(const DeviceArguments& batch, std::size_t index, auto map) {
    const auto* const text = reinterpret_cast<const char*>(batch.input);
    const std::size_t size = batch.input_bytes;
    const std::size_t share_end = std::min(size, (index + 1) * line_share_bytes);
    std::size_t start = index * line_share_bytes;
    while (start != 0 && start < share_end && text[start - 1] != '\n') ++start;
    for (std::size_t end = start; start < share_end; start = ++end) {
      while (end < size && text[end] != '\n') ++end;
      const bool crlf = end < size && end > start && text[end - 1] == '\r';
      map(std::string_view(text + start, end - start - (crlf ? 1 : 0)));
    }
  }
};

template <class Item>
ElementItems<Item> items_like(const Item&);
template <class T>
BlockItems<T> items_like(std::span<const T>);
LineItems items_like(std::string_view);

/// The layout in a batch for a job that declares `using Item`.
template <class Job>
using ItemsOf = decltype(items_like(std::declval<typename Job::Item>()));

template <class Access>
inline constexpr FeedItems feed_items = std::is_same_v<Access, IndexAccess> ? FeedItems::indices : FeedItems::staged;
template <class T>
inline constexpr FeedItems feed_items<ElementAccess<T>> = is_plain_item<T> ? FeedItems::plain : FeedItems::staged;
template <class T>
inline constexpr FeedItems feed_items<BlockAccess<T>> = FeedItems::plain;

// Each overload of `stage_feed` stages one kind of input. Its return type tells the kernel how to read that input.

inline ElementItems<std::size_t> stage_feed(IndexAccess, const auto& /*job*/, const InputRange& range,
                                            BatchWriter& batch) {
  batch.item_bytes = sizeof(std::size_t);
  auto* const indices = reinterpret_cast<std::size_t*>(batch.extend(range.count * sizeof(std::size_t)));
  for (std::size_t i = 0; i < range.count; ++i) indices[i] = range.first + i;
  return {};
}

template <class T>
ElementItems<T> stage_feed(ElementAccess<T>, const auto& /*job*/, const InputRange& range, BatchWriter& batch) {
  ElementItems<T>::stage({text_of(range).data(), range.count * sizeof(T)}, batch);
  return {};
}

template <class Iterator, class Item = std::iter_value_t<Iterator>>
ElementItems<Item> stage_feed(IteratorAccess<Iterator>, const auto& /*job*/, const InputRange& range,
                              BatchWriter& batch) {
  IteratorAccess<Iterator>::for_each(range, std::atomic<bool>(), [&](const Item& item) {
    ElementItems<Item>::stage({reinterpret_cast<const char*>(&item), sizeof item}, batch);
  });
  return {};
}

// Only a feed's last block can be short, and that block also ends its batch. So a kernel finds any block by its index.
template <class T>
BlockItems<T> stage_feed(BlockAccess<T>, const auto& /*job*/, const InputRange& range, BatchWriter& batch) {
  batch.elements_per_item = std::min(range.elements_per_item, SIZE_MAX / sizeof(T));
  batch.item_bytes = batch.elements_per_item * sizeof(T);
  stage_bytes({text_of(range).data(), range.count * sizeof(T)}, batch);
  return {};
}

inline LineItems stage_feed(LineAccess, const auto& /*job*/, const InputRange& range, BatchWriter& batch) {
  LineItems::stage(text_of(range), batch);
  return {};
}

template <HasItem Job>
ItemsOf<Job> stage_feed(ChunkAccess, const Job& job, const InputRange& range, BatchWriter& batch) {
  std::string storage;
  ItemsOf<Job>::stage(prepared(job, {text_of(range), range.source, range.first, range.line}, storage), batch);
  return {};
}

}  // namespace octad::detail
