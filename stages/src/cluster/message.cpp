#include "cluster/message.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace octad::detail {
namespace {

struct FixedOutlet final : Outlet {
  bool flush_and_reserve(std::size_t /*bytes*/) override { return false; }
};

}  // namespace

Message::Message(Memory memory, Trailer trailer, std::size_t payload_bytes)
    : buffer_(memory, payload_bytes + sizeof trailer), payload_bytes_(payload_bytes) {
  trailer.address = reinterpret_cast<std::uintptr_t>(buffer_.data());
  std::memcpy(buffer_.data() + payload_bytes, &trailer, sizeof trailer);
}

Message::Message(Memory memory, Trailer trailer, const Chain& records, const RecordType& type)
    : Message(memory, {trailer.kind, records.count, trailer.sequence, trailer.longest_record, trailer.weight},
              records.bytes) {
  FixedOutlet out;
  out.room = {buffer_.data(), buffer_.data() + payload_bytes_};
  for (const Page& page : records.pages) {
    if (type.copy != nullptr) {
      type.copy(page.records(), out);
    } else {
      out.room.records = std::copy_n(page.data(), page.records().count * type.size, out.room.records);
    }
  }
}

Message Message::for_receiving(Memory memory, std::size_t message_bytes) {
  return {memory, {}, message_bytes - sizeof(Trailer)};
}

Message::Trailer Message::trailer() const {
  Trailer trailer;
  std::memcpy(&trailer, buffer_.data() + payload_bytes_, sizeof trailer);
  return trailer;
}

Chain Message::into_records(const RecordType& type) && {
  const Trailer sent = trailer();
  const std::uintptr_t distance = reinterpret_cast<std::uintptr_t>(buffer_.data()) - sent.address;
  if (type.relocate != nullptr) type.relocate(buffer_.data(), sent.count, distance);
  Chain chain{{}, sent.count, payload_bytes_};
  if (sent.count != 0) chain.pages.emplace_back(std::move(buffer_), sent.count);
  return chain;
}

}  // namespace octad::detail
