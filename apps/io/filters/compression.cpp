#include "io/filters/compression.hpp"

#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formats/text/memory_bound.hpp"
#include "io/filters/filter.hpp"

namespace octad::apps {
namespace {

using namespace std::string_view_literals;

class Gzip final : public Filter {
 public:
  Gzip() {
    constexpr int gzip_header = 16;
    if (inflateInit2(&zlib_, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  }
  ~Gzip() override { inflateEnd(&zlib_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    // A gzip file may hold several members, and a tape archive may pad them with zeros.
    while (between_members_ && !in.empty() && in.front() == 0) in = in.subspan(1);
    if (between_members_ && in.empty()) return;
    if (between_members_ && in.front() != '\x1F')
      throw std::runtime_error("other bytes follow the end of the gzip data; `zcat` leaves them out");
    if (between_members_) inflateReset(&zlib_);
    zlib_.next_in = reinterpret_cast<Bytef*>(in.data());
    zlib_.avail_in = static_cast<uInt>(in.size());
    zlib_.next_out = reinterpret_cast<Bytef*>(out.data());
    zlib_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&zlib_, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      throw std::runtime_error(std::string("the gzip data is damaged: ") +
                               (zlib_.msg != nullptr ? zlib_.msg : zError(result)));
    }
    between_members_ = result == Z_STREAM_END;
    in = in.last(zlib_.avail_in);
    out = out.last(zlib_.avail_out);
  }

  void check_end(std::size_t /*unused*/) const override {
    if (!between_members_) throw std::runtime_error("the gzip data is cut short");
  }

 private:
  z_stream zlib_{};
  bool between_members_ = false;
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

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  int window_bits_;
  bool between_frames_ = false;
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

Reader unpacked(Reader reader, std::size_t memory) {
  const std::string_view head = reader.peek(4);
  if (head.starts_with("\x1F\x8B\x08")) return filtered(std::move(reader), std::make_unique<Gzip>());
  // pzstd starts its files with a skippable frame.
  const bool skippable_frame = head.ends_with("\x2A\x4D\x18") && (head.front() & 0xF0) == 0x50;
  if (head == "\x28\xB5\x2F\xFD" || skippable_frame) return filtered(std::move(reader), std::make_unique<Zstd>(memory));
  return reader;
}

}  // namespace octad::apps
