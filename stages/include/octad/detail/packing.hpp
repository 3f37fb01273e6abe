// How a key or value is kept on disk: with its strings in line, and no pointers. It is never longer than in memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <octad/detail/keys.hpp>
#include <string_view>
#include <type_traits>
#include <utility>

namespace octad::detail {

/// Writes seven bits in each byte, the lowest first. The eighth bit says that more follow.
inline void pack_size(std::size_t size, char*& out) {
  for (; size >= 0x80; size >>= 7) *out++ = static_cast<char>(size | 0x80);
  *out++ = static_cast<char>(size);
}

inline std::size_t unpack_size(const char*& in) {
  std::size_t size = 0;
  for (unsigned shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(*in++);
    size |= std::size_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return size;
  }
}

template <class T>
void pack(const T& tree, char*& out) {
  if constexpr (String<T>) {
    pack_size(view_of(tree).size(), out);
  } else if constexpr (!std::is_empty_v<T>) {
    std::memcpy(std::exchange(out, out + sizeof tree), static_cast<const void*>(&tree), sizeof tree);
  }
  if constexpr (has_strings<T>) {
    for_each_leaf(tree, [&]<class Leaf>(const Leaf& leaf) {
      if constexpr (String<Leaf>) {
        const std::string_view text = view_of(leaf);
        copy_bytes(std::exchange(out, out + text.size()), text.data(), text.size());
      }
    });
  }
}

/// Reads a packed tree into raw memory. Its strings stay where they are, and it points at them.
template <class T>
void unpack(T& tree, const char*& in) {
  [[maybe_unused]] const auto take = [&in](std::size_t size) {
    return std::string_view(std::exchange(in, in + size), size);
  };
  void* const place = const_cast<std::remove_const_t<T>*>(&tree);
  if constexpr (String<std::remove_const_t<T>>) {
    ::new (place) T(take(unpack_size(in)));
  } else if constexpr (!std::is_empty_v<T>) {
    std::memcpy(place, take(sizeof tree).data(), sizeof tree);
    if constexpr (has_strings<T>) {
      for_each_leaf(tree, [&]<class Leaf>(Leaf& leaf) {
        if constexpr (String<std::remove_const_t<Leaf>>) const_cast<std::string_view&>(leaf) = take(leaf.size());
      });
    }
  }
}

}  // namespace octad::detail
