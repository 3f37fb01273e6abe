#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "job/sequence.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// One message between ranks: a page of records exactly as it lies in memory, followed by a trailer. So the receiver
/// only has to point the records at their strings.
class Message {
 public:
  enum class Kind : std::uint64_t {
    records,
    sample,
    urgent_sample,  ///< A sample whose sender maps no more until it has every rank's.
    map_ended,      ///< The sender has no more records.
    done,           ///< The sender's last message, after success.
    failed,         ///< The sender's last message, after a failure.
  };

  struct Trailer {
    Kind kind = Kind::records;
    std::size_t count = 0;
    Sequence sequence{};
    std::size_t longest_record = 0;  ///< The size of the longest record that the sender has met.
    double weight = 0;               ///< The number of records that a sample stands for.
    std::uintptr_t address = 0;      ///< The page's address in the sender's memory.
  };

  /// Makes a message with room for `payload_bytes` of records and strings.
  Message(Memory memory, Trailer trailer, std::size_t payload_bytes = 0);
  /// Makes a message that holds a copy of `records`.
  Message(Memory memory, Trailer trailer, const Chain& records, const RecordType& type);
  /// Makes an empty message to receive `message_bytes` into, including the trailer.
  static Message for_receiving(Memory memory, std::size_t message_bytes);

  [[nodiscard]] Trailer trailer() const;
  [[nodiscard]] std::span<std::byte> bytes() const { return {buffer_.data(), payload_bytes_ + sizeof(Trailer)}; }
  /// The bytes that the message takes of its job's memory.
  [[nodiscard]] std::size_t footprint() const { return buffer_.size(); }

  Chain into_records(const RecordType& type) &&;

 private:
  Buffer buffer_;
  std::size_t payload_bytes_;
};

}  // namespace octad::detail
