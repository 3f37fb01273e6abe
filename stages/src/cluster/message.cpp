#include "cluster/message.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace octad::detail {
namespace {

struct AmpleRoom final : Outlet {
  bool flush_and_reserve(std::size_t /*bytes*/) override { return false; }
};

}  // namespace

Message::Message(Memory memory, Label label, std::size_t bytes) : buffer_(memory, bytes + sizeof label), bytes_(bytes) {
  label.address = reinterpret_cast<std::uintptr_t>(buffer_.data());
  std::memcpy(buffer_.data() + bytes, &label, sizeof label);
}

Message::Message(Memory memory, Label label, const Chain& records, const RecordType& type)
    : Message(memory, {label.kind, records.count, label.sequence, label.longest_record, label.weight}, records.bytes) {
  AmpleRoom out;
  out.room = {buffer_.data(), buffer_.data() + bytes_};
  for (const Page& page : records.pages) {
    if (type.copy != nullptr) {
      type.copy(page.records(), out);
    } else {
      out.room.records = std::copy_n(page.data(), page.records().count * type.size, out.room.records);
    }
  }
}

Message Message::blank(Memory memory, std::size_t message_bytes) { return {memory, {}, message_bytes - sizeof(Label)}; }

Message::Label Message::label() const {
  Label label;
  std::memcpy(&label, buffer_.data() + bytes_, sizeof label);
  return label;
}

Chain Message::open(const RecordType& type) && {
  const Label sent = label();
  const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(buffer_.data()) - sent.address;
  if (type.relocate != nullptr) type.relocate(buffer_.data(), sent.count, distance);
  Chain chain{{}, sent.count, bytes_};
  if (sent.count != 0) chain.pages.emplace_back(std::move(buffer_), sent.count);
  return chain;
}

}  // namespace octad::detail
