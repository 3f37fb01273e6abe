#include "io/filters/compression.hpp"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "formats/text/memory_bound.hpp"
#include "io/filters/filter.hpp"

namespace octad::apps {
namespace {

using namespace std::string_view_literals;

class Gzip final : public Filter {
 public:
  Gzip() { isal_inflate_init(&state_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    // A gzip file may hold several members, and a tape archive may pad them with zeros.
    while (between_members_ && !in.empty() && in.front() == 0) in = in.subspan(1);
    if (between_members_ && in.empty()) return;
    if (between_members_ && in.front() != '\x1F')
      throw std::runtime_error("other bytes follow the end of the gzip data; `zcat` leaves them out");
    if (between_members_) begin_member();
    state_.next_in = reinterpret_cast<std::uint8_t*>(in.data());
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    // `isal_inflate` can read a header too, but forgets what it has seen of one that is cut between two calls.
    const int result = header_ ? isal_read_gzip_header(&state_, &*header_) : isal_inflate(&state_);
    if (result == ISAL_INCORRECT_CHECKSUM) throw std::runtime_error("the gzip data is damaged: its checksum is wrong");
    if (result < 0) throw std::runtime_error("the gzip data is damaged");
    if (result == ISAL_DECOMP_OK) header_.reset();
    between_members_ = state_.block_state == ISAL_BLOCK_FINISH;
    in = in.last(state_.avail_in);
    out = out.last(state_.avail_out);
  }

  void check_end(std::size_t /*unused*/) const override {
    if (!between_members_) throw std::runtime_error("the gzip data is cut short");
  }

  // Only bgzip says how long a member is: in the first extra field, which it calls "BC".
  static std::size_t frame_size(std::string_view bytes) {
    if (bytes.size() < 18 || !bytes.starts_with("\x1F\x8B\x08\x04") || bytes.substr(12, 4) != "BC\2\0"sv) return 0;
    const std::size_t size = 1U + static_cast<unsigned char>(bytes[16]) + 256U * static_cast<unsigned char>(bytes[17]);
    return size <= bytes.size() ? size : 0;
  }

 private:
  void begin_member() {
    isal_inflate_reset(&state_);
    state_.crc_flag = ISAL_GZIP_NO_HDR_VER;
    isal_gzip_header_init(&header_.emplace());
  }

  inflate_state state_{};
  std::optional<isal_gzip_header> header_;  // While it is being read.
  bool between_members_ = true;
};

class Zstd final : public Filter {
 public:
  // `zstd -19` needs a window of 8 MiB, and `zstd --long` up to 2 GiB.
  explicit Zstd(std::size_t memory) : window_bits_(std::clamp(static_cast<int>(std::bit_width(memory)) - 1, 23, 31)) {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, window_bits_);
  }

  void convert(std::span<char>& in, std::span<char>& out) override {
    if (between_frames_ && in.empty()) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge && window_bits_ < 31)
      throw std::runtime_error("its zstd window would take " + beyond_memory(std::size_t{1} << window_bits_));
    if (ZSTD_isError(result) != 0)
      throw std::runtime_error(std::string("the zstd data is damaged: ") + ZSTD_getErrorName(result));
    between_frames_ = result == 0;
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
  }

  void check_end(std::size_t /*unused*/) const override {
    if (!between_frames_) throw std::runtime_error("the zstd data is cut short");
  }

  [[nodiscard]] std::size_t memory() const override { return ZSTD_sizeof_DCtx(context_.get()); }

  static std::size_t frame_size(std::string_view bytes) {
    const std::size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
    return ZSTD_isError(size) != 0 ? 0 : size;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  int window_bits_;
  bool between_frames_ = true;
};

}  // namespace

void refuse_other_archives(Reader& reader) {
  struct Format {
    std::string_view start;
    std::string_view advice;
  };
  constexpr std::array formats{Format{"\3757zXZ\0"sv, "xz data; pipe it through `xzcat`"},
                               Format{"\x04\x22\x4D\x18"sv, "lz4 data; pipe it through `lz4cat`"},
                               Format{"\x02\x21\x4C\x18"sv, "lz4 data; pipe it through `lz4cat`"},
                               Format{"7z\xBC\xAF\x27\x1C"sv, "a 7-Zip archive; unpack it"},
                               Format{"\x1F\x9D"sv, "the output of `compress`; pipe it through `zcat`"},
                               Format{"PAR1\x15"sv, "a Parquet file; save it as CSV"},
                               Format{"PK\3\4"sv, "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
                               Format{"\xD0\xCF\x11\xE0"sv, "an Office document; save it as CSV or text"}};
  const std::string_view head = reader.peek(10);
  for (const Format& format : formats) {
    if (head.starts_with(format.start)) throw Error(reader.name() + ": this is " + std::string(format.advice));
  }
  if (head.starts_with("BZh") && head.ends_with("1AY&SY"))
    throw Error(reader.name() + ": this is bzip2 data; pipe it through `bzcat`");
}

Source unpacked(Reader reader, std::size_t memory, const FrameWorkers& workers) {
  const std::string_view head = reader.peek(4);
  const bool is_gzip = head.starts_with("\x1F\x8B\x08");
  // pzstd starts its files with a skippable frame.
  const bool skippable_frame = head.ends_with("\x2A\x4D\x18") && (head.front() & 0xF0) == 0x50;
  if (!is_gzip && head != "\x28\xB5\x2F\xFD" && !skippable_frame) return {std::move(reader)};
  const FrameFormat format = is_gzip ? FrameFormat{Gzip::frame_size, [] { return std::make_unique<Gzip>(); }}
                                     : FrameFormat{Zstd::frame_size, [=] { return std::make_unique<Zstd>(memory); }};
  if (workers.count > 1 && (!is_gzip || head.back() == '\x04')) {
    const std::size_t for_frames = memory / 8;
    return {.reader = unpacked_by_frames(std::move(reader), format, workers, for_frames), .memory = memory};
  }
  std::unique_ptr<Filter> filter = format.make_filter();
  const Filter& held = *filter;
  reader = filtered(std::move(reader), std::move(filter));
  reader.peek(1);  // The first frame says how large a window it needs.
  return {.reader = std::move(reader), .memory = held.memory()};
}

}  // namespace octad::apps
