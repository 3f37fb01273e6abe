#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "job/sequence.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// One message between ranks: a page of records as it lies in memory, and a label after it. So the receiver has only
///  to point the records at their strings.
class Message {
 public:
  enum class Kind : std::uint64_t {
    records,
    sample,
    urgent_sample,  ///< Its sender maps no more until it has everyone's.
    map_ended,      ///< No more records will follow.
    done,           ///< Nothing will.
    failed,         ///< Likewise.
  };

  struct Trailer {
    Kind kind = Kind::records;
    std::size_t count = 0;
    Sequence sequence{};
    std::size_t longest_record = 0;  ///< That the sender has met.
    double weight = 0;               ///< Of a sample: the records that it stands for.
    std::uintptr_t address = 0;      ///< Of the page, at the sender.
  };

  /// With room for `payload_bytes` of records and strings.
  Message(Memory memory, Trailer trailer, std::size_t payload_bytes = 0);
  /// With a copy of `records`.
  Message(Memory memory, Trailer trailer, const Chain& records, const RecordType& type);
  /// To be received into.
  static Message for_receiving(Memory memory, std::size_t message_bytes);

  [[nodiscard]] Trailer trailer() const;
  [[nodiscard]] std::span<std::byte> bytes() const { return {buffer_.data(), payload_bytes_ + sizeof(Trailer)}; }
  /// What it takes of its job's memory.
  [[nodiscard]] std::size_t footprint() const { return buffer_.size(); }

  Chain into_records(const RecordType& type) &&;

 private:
  Buffer buffer_;
  std::size_t payload_bytes_;
};

}  // namespace octad::detail
