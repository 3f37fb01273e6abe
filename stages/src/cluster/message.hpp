#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// One message between ranks: a page of rows as it lies in memory, and a label after it. So the receiver has only
///  to point the rows at their strings.
class Message {
 public:
  enum class Kind : std::uint64_t {
    rows,
    sample,
    urgent_sample,  ///< Its sender maps no more until it has everyone's.
    mapped,         ///< No more rows will follow.
    done,           ///< Nothing will.
    failed,         ///< Likewise.
  };

  struct Label {
    Kind kind = Kind::rows;
    std::size_t rows = 0;
    Sequence sequence{};
    std::size_t longest_record = 0;  ///< That the sender has met.
    double weight = 0;               ///< Of a sample: the rows that it stands for.
    std::uintptr_t address = 0;      ///< Of the page, at the sender.
  };

  /// With room for `bytes` of rows and strings.
  Message(Memory memory, Label label, std::size_t bytes = 0);
  /// With a copy of `rows`.
  Message(Memory memory, Label label, const Chain& rows, const RowType& type);
  /// To be received into.
  static Message blank(Memory memory, std::size_t message_bytes);

  [[nodiscard]] Label label() const;
  [[nodiscard]] std::span<std::byte> message() const { return {buffer_.data(), bytes_ + sizeof(Label)}; }
  /// What it takes of its job's memory.
  [[nodiscard]] std::size_t footprint() const { return buffer_.size(); }

  Chain open(const RowType& type) &&;

 private:
  Buffer buffer_;
  std::size_t bytes_;
};

}  // namespace octad::detail
