#include "cli/run/png.h"

#include "cli/command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lanewise::cli {
namespace {

constexpr uint64_t kMaxPixels = uint64_t{1} << 30;

[[noreturn]] void fail(png_structp, const char *message) {
  throw Error(fmt::format("libpng reports: {}", message));
}

void ignore(png_structp, const char *) {}

struct Reader {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
};

struct Writer {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
  ~Writer() { png_destroy_write_struct(&png, &info); }
};

void takeBytes(png_structp png, png_bytep target, size_t count) {
  auto &rest = *static_cast<std::string_view *>(png_get_io_ptr(png));
  if (count > rest.size())
    throw Error("it is cut short");
  rest.remove_prefix(rest.copy(reinterpret_cast<char *>(target), count));
}

void appendBytes(png_structp png, png_bytep source, size_t count) {
  static_cast<std::string *>(png_get_io_ptr(png))->append(source, source + count);
}

std::vector<png_bytep> rowsOf(Array &picture) {
  std::vector<png_bytep> rows(picture.shape[0]);
  for (size_t row = 0; row < rows.size(); ++row)
    rows[row] = &picture.data[picture.data.size() / rows.size() * row];
  return rows;
}

Array toSamples(const Array &array) {
  if (array.type.kind == 'u' && array.type.bytes <= 2)
    return array;
  Array samples = zeros({'u', 1}, array.shape);
  const double scale = array.type.kind == 'f' ? 255 : 1;
  for (uint64_t index = 0; index < array.size(); ++index)
    samples.setNumber(index, std::fmin(std::fmax(std::rint(array.number(index) * scale), 0), 255));
  return samples;
}

} // namespace

bool isPng(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

Array decodePng(std::string_view bytes, bool asRgba) {
  const Reader reader;
  const auto &[png, info] = reader;
  png_set_read_fn(png, &bytes, takeBytes);
  png_read_info(png, info);
  png_set_expand(png);
  png_set_swap(png);
  png_set_interlace_handling(png);
  if (asRgba) {
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
  }
  png_read_update_info(png, info);

  const Shape shape{png_get_image_height(png, info), png_get_image_width(png, info),
                    png_get_channels(png, info)};
  if (shape[0] * shape[1] > kMaxPixels)
    throw Error(fmt::format("it has more than {} pixels", kMaxPixels));
  Array picture = zeros({'u', png_get_bit_depth(png, info) / 8u}, shape);
  png_read_image(png, rowsOf(picture).data());
  return picture;
}

void requirePictureShape(const Shape &shape) {
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] > 4))
    throw Error(fmt::format("a PNG needs the shape (height, width) or (height, width, channels), "
                            "as zeros:480,640 gives, but the shape is ({})",
                            fmt::join(shape, ", ")));
}

bool isTransparent(const Array &picture) {
  const uint64_t channels = picture.shape.size() == 3 ? picture.shape[2] : 1;
  for (uint64_t alpha = channels - 1; alpha < picture.size(); alpha += channels)
    if (picture.number(alpha) > 0)
      return false;
  return channels % 2 == 0;
}

std::string encodePng(const Array &array) {
  constexpr std::array kColourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                    PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  requirePictureShape(array.shape);
  Array picture = toSamples(array);
  std::vector<png_bytep> rows = rowsOf(picture);
  const Shape &shape = picture.shape;

  std::string bytes;
  const Writer writer;
  const auto &[png, info] = writer;
  png_set_write_fn(png, &bytes, appendBytes, [](png_structp) {});
  png_set_IHDR(png, info, shape[1], shape[0], picture.type.bytes == 1 ? 8 : 16,
               kColourTypes[shape.size() == 2 ? 0 : shape[2] - 1], PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_rows(png, info, rows.data());
  png_write_png(png, info, PNG_TRANSFORM_SWAP_ENDIAN, nullptr);
  return bytes;
}

} // namespace lanewise::cli
