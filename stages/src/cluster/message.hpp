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
    mapped,         ///< No more records will follow.
    done,           ///< Nothing will.
    failed,         ///< Likewise.
  };

  struct Label {
    Kind kind = Kind::records;
    std::size_t count = 0;
    Sequence sequence{};
    std::size_t longest_record = 0;  ///< That the sender has met.
    double weight = 0;               ///< Of a sample: the records that it stands for.
    std::uintptr_t address = 0;      ///< Of the page, at the sender.
  };

  /// With room for `bytes` of records and strings.
  Message(Memory memory, Label label, std::size_t bytes = 0);
  /// With a copy of `records`.
  Message(Memory memory, Label label, const Chain& records, const RecordType& type);
  /// To be received into.
  static Message blank(Memory memory, std::size_t message_bytes);

  [[nodiscard]] Label label() const;
  [[nodiscard]] std::span<std::byte> message() const { return {buffer_.data(), bytes_ + sizeof(Label)}; }
  /// What it takes of its job's memory.
  [[nodiscard]] std::size_t footprint() const { return buffer_.size(); }

  Chain open(const RecordType& type) &&;

 private:
  Buffer buffer_;
  std::size_t bytes_;
};

}  // namespace octad::detail
