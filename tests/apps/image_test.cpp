#include "formats/image/image.hpp"

#include <doctest/doctest.h>
#include <png.h>
// jpeglib.h needs <stdio.h>, which png.h includes.
#include <jpeglib.h>

#include <map>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

using namespace std::string_literals;
using Colours = std::map<unsigned, int>;

Colours colours_of(std::string_view file) {
  Colours colours;
  apps::PixelSink pixels(SIZE_MAX, [&](const apps::Pixels& batch) {
    for (const apps::Pixel pixel : batch)
      ++colours[unsigned{pixel.red} << 16 | unsigned{pixel.green} << 8 | pixel.blue];
  });
  apps::decode_image(file, pixels);
  pixels.flush();
  return colours;
}

/// Builds a BMP file with a 40-byte header. It has a palette of red and blue, unless it has masks.
std::string bitmap(int width, int height, int bits, int method, const std::string& data) {
  const std::string table = method == 3 ? "\0\xF8\0\0\xE0\7\0\0\x1F\0\0\0"s : "\0\0\xFF\0\xFF\0\0\0"s;
  const std::array<int, 13> fields{0,     0, 54 + static_cast<int>(table.size()), 40, width, height, 1 | bits << 16,
                                   method};
  return "BM" + std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields) + table + data;
}

std::string png_of(std::string_view rgba) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = 3;
  image.height = 1;
  image.format = PNG_FORMAT_RGBA;
  std::string file(1000, ' ');
  std::size_t size = file.size();
  REQUIRE(png_image_write_to_memory(&image, file.data(), &size, 0, rgba.data(), 0, nullptr) != 0);
  return file.substr(0, size);
}

std::string grey_jpeg() {
  jpeg_error_mgr errors{};
  jpeg_compress_struct state{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  std::string file(4000, ' ');
  auto* start = reinterpret_cast<unsigned char*>(file.data());
  unsigned long size = file.size();
  jpeg_mem_dest(&state, &start, &size);
  state.image_width = state.image_height = 16;
  state.input_components = 1;
  state.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&state);
  jpeg_start_compress(&state, TRUE);
  std::vector<unsigned char> row(16, 0x40);
  for (JSAMPROW line = row.data(); state.next_scanline < 16;) jpeg_write_scanlines(&state, &line, 1);
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  return file.substr(0, size);
}

void check_image(const std::string& file, const Colours& expected) {
  CHECK((colours_of(file) == expected));
  for (std::size_t size = 0; size < file.size(); ++size) {
    CAPTURE(size);
    REQUIRE_THROWS_AS(colours_of(file.substr(0, size)), std::runtime_error);
  }
}

TEST_CASE("each format gives its pixels, and is refused wherever it is cut") {
  const Colours one_red_two_blue{{0xFF0000, 1}, {0x0000FF, 2}};
  check_image(bitmap(3, 1, 1, 0, {0b0110'0000}), one_red_two_blue);
  check_image(bitmap(1, -3, 4, 0, "\x10...\0...\x10"s), one_red_two_blue);
  check_image(bitmap(3, 1, 8, 1, "\1\0\2\1\0\1"s), one_red_two_blue);
  check_image(bitmap(3, 1, 4, 2, "\0\3\x10\x10\0\1"s), one_red_two_blue);
  check_image(bitmap(3, 1, 16, 3, "\0\xF8\x1F\0\x1F\0"s), one_red_two_blue);
  check_image(bitmap(3, 1, 24, 0, "\0\0\xFF\xFF\0\0\xFF\0\0"s), one_red_two_blue);
  check_image("P6 3 1 255\n\xFF\0\0\0\0\xFF\0\0\xFF"s, one_red_two_blue);
  check_image("P3\n# a comment\n1 3\n7\n7 0 0\n0 0 7\n0 0 7", one_red_two_blue);
  check_image("P5 1 1 65535\n\x80\x80", {{0x808080, 1}});
  check_image(png_of("\xFF\0\0\0\0\0\xFF\x80\0\0\xFF\xFF"s), one_red_two_blue);
  check_image(grey_jpeg(), {{0x404040, 256}});
}

TEST_CASE("a PNG may be wider than libpng allows by default") {
  constexpr png_uint_32 width = 1'000'001;
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep bytes, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<const char*>(bytes), size);
  };
  png_set_write_fn(png, &file, append, nullptr);
  png_set_user_limits(png, width, 1);
  png_set_IHDR(png, info, width, 1, 8, PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, 0, 0);
  png_write_info(png, info);
  png_write_row(png, std::vector<png_byte>(width, 0x40).data());
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  CHECK((colours_of(file) == Colours{{0x404040, width}}));
}

TEST_CASE("runs may skip pixels, but a few bytes cannot claim gigabytes of them") {
  CHECK((colours_of(bitmap(300, 200, 8, 1, "\2\1\0\1"s)) == Colours{{0xFF0000, 59'998}, {0x0000FF, 2}}));
  CHECK_THROWS_WITH(colours_of(bitmap(66, 27'312'673, 8, 1, "\2\1\0\1"s)), doctest::Contains("far more pixels"));
}

TEST_CASE("histogram counts each channel's values") {
  const Shell shell;
  std::string file = "P6 1001 99 255\n";
  std::array<int, 768> counts{};
  for (std::size_t sample = 0; sample < 3 * 1001 * 99; ++sample) {
    file += static_cast<char>(sample * sample % 251);
    ++counts.at(sample % 3 * 256 + sample * sample % 251);
  }
  std::string expected;
  for (std::size_t key = 0; key < counts.size(); ++key) {
    expected += "rgb"[key / 256] + ('\t' + std::to_string(key % 256)) + '\t' + std::to_string(counts.at(key)) + '\n';
  }
  shell.write("image", file);
  CHECK(shell.output_of("octad histogram image") == expected);
  CHECK(shell.output_of("octad histogram image --grouping sort --local-store 64K") == expected);
  check_refusals(shell, {{"head -c 999 image >cut; octad histogram cut", "cut: the image is cut short"},
                         {"echo 'P6 4000000000 4000000000 255' | octad histogram", "cut short"},
                         {"echo GIF89a | octad histogram", "not a BMP"}});
}

}  // namespace
}  // namespace octad::test
