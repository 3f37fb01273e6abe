#include <cstdio>
// jpeglib.h needs <cstdio> first.
#include <jerror.h>
#include <jpeglib.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>

#include "formats/image/image.hpp"
#include "formats/text/memory_bound.hpp"

namespace octad::apps {

namespace {

[[noreturn]] void fail(j_common_ptr state) {
  if (state->err->msg_code == JWRN_JPEG_EOF) refuse_cut_short();
  if (state->err->msg_code == JERR_NO_BACKING_STORE)
    throw std::runtime_error("this progressive JPEG image would take " +
                             beyond_memory(static_cast<std::size_t>(state->mem->max_memory_to_use)));
  std::array<char, JMSG_LENGTH_MAX> message{};
  state->err->format_message(state, message.data());
  throw std::runtime_error(std::string("cannot read the JPEG image: ") + message.data());
}

// libjpeg only warns when it makes up missing pixels, so every warning but a few harmless ones is an error here.
void fail_for_lost_pixels(j_common_ptr state, int level) {
  const int code = state->err->msg_code;
  if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_ADOBE_XFORM &&
      code != JWRN_NOT_SEQUENTIAL)
    fail(state);
}

}  // namespace

void decode_jpeg(std::string_view bytes, PixelSink& pixels) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct state{};
  state.err = jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = fail_for_lost_pixels;
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(&state,
                                                                                          jpeg_destroy_decompress);
  jpeg_create_decompress(&state);
  state.mem->max_memory_to_use = static_cast<long>(pixels.memory() / 2);  // A progressive image is held whole.
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&state, TRUE);
  const bool has_black = state.num_components == 4;
  state.out_color_space = has_black ? JCS_CMYK : JCS_RGB;
  jpeg_start_decompress(&state);

  const auto channels = static_cast<std::size_t>(state.output_components);
  std::vector<std::uint8_t> row(state.output_width * channels);
  for (JSAMPROW start = row.data(); state.output_scanline < state.output_height;) {
    jpeg_read_scanlines(&state, &start, 1);
    for (std::size_t at = 0; at < row.size(); at += channels) {
      // Inks are stored inverted, as Adobe's programs do.
      const auto channel = [&](std::size_t index) {
        return has_black ? as_byte(std::uint64_t{row[at + index]} * row[at + 3], 255 * 255) : row[at + index];
      };
      pixels.put(Pixel{channel(0), channel(1), channel(2)});
    }
  }
  jpeg_finish_decompress(&state);
}

}  // namespace octad::apps
