#include "formats/image/image.hpp"

#include <stdexcept>

namespace octad::apps {

void decode_image(std::string_view bytes, PixelSink& pixels) {
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes, pixels);
  if (bytes.starts_with("\xFF\xD8\xFF")) return decode_jpeg(bytes, pixels);
  if (bytes.starts_with("BM")) return decode_bmp(bytes, pixels);
  if (bytes.size() >= 2 && bytes[0] == 'P' && std::string_view("2356").find(bytes[1]) != std::string_view::npos)
    return decode_pnm(bytes, pixels);
  throw std::runtime_error("this is not a BMP, PNG, PPM or JPEG image");
}

void refuse_cut_short() { throw std::runtime_error("the image is cut short"); }

}  // namespace octad::apps
