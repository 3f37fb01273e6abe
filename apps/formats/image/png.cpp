#include <png.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "formats/image/image.hpp"
#include "formats/text/memory_bound.hpp"

namespace octad::apps {

namespace {

struct PngReader {
  PngReader() = default;
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  // libpng expects its error handler to longjmp, and an exception serves as well.
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, png_const_charp message) {
        throw std::runtime_error(std::string("the PNG image is damaged: ") + message);
      },
      [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
};

}  // namespace

void decode_png(std::string_view bytes, PixelSink& pixels) {
  const PngReader reader;
  if (reader.info == nullptr) throw std::bad_alloc();
  png_set_read_fn(reader.png, &bytes, [](png_structp png, png_bytep to, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (rest.copy(reinterpret_cast<char*>(to), size) != size) refuse_cut_short();
    rest.remove_prefix(size);
  });
  png_set_user_limits(reader.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(reader.png, reader.info);
  // libpng keeps two rows, of up to 8 bytes a pixel, and there are two more here.
  constexpr std::size_t bytes_per_column = 2 * 8 + 2 * sizeof(Pixel);
  if (png_get_image_width(reader.png, reader.info) > pixels.memory() / 2 / bytes_per_column)
    throw std::runtime_error("a row of the image would take " + beyond_memory(pixels.memory() / 2));
  png_set_expand(reader.png);
  png_set_scale_16(reader.png);
  png_set_strip_alpha(reader.png);
  png_set_gray_to_rgb(reader.png);
  png_read_update_info(reader.png, reader.info);

  // An interlaced image is read as the seven small ones that it consists of.
  const bool interlaced = png_get_interlace_type(reader.png, reader.info) != PNG_INTERLACE_NONE;
  const std::int64_t width = png_get_image_width(reader.png, reader.info);
  const std::int64_t height = png_get_image_height(reader.png, reader.info);
  Pixels row(static_cast<std::size_t>(width));
  for (int pass = 0; pass < (interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); ++pass) {
    const std::int64_t columns = interlaced ? PNG_PASS_COLS(width, pass) : width;
    for (std::int64_t left = interlaced ? PNG_PASS_ROWS(height, pass) : height; left != 0 && columns != 0; --left) {
      png_read_row(reader.png, reinterpret_cast<png_bytep>(row.data()), nullptr);
      pixels.put(std::span(row).first(static_cast<std::size_t>(columns)));
    }
  }
  png_read_end(reader.png, nullptr);
}

}  // namespace octad::apps
