// PNG files as arrays shaped (height, width, channels), with their samples as stored: no gamma.
#pragma once

#include "cli/run/array.h"

namespace lanewise::cli {

bool isPng(std::string_view bytes);

/// Gives uint8 or uint16. With `asRgba` there are four channels, and else the file's own number.
/// Throws Error with what is wrong.
Array decodePng(std::string_view bytes, bool asRgba);

/// Throws Error unless the shape is (height, width), or that and one to four channels.
void requirePictureShape(const Shape &shape);

/// Whether the picture has an alpha channel, which is zero everywhere.
bool isTransparent(const Array &picture);

/// Floats run from 0 to 1. uint16 gives 16 bits, and other integers are clamped to 8.
std::string encodePng(const Array &array);

} // namespace lanewise::cli
