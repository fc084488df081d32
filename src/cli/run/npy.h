// numpy's .npy format, versions 1 to 3.
#pragma once

#include "cli/run/array.h"

namespace lanewise::cli {

bool isNpy(std::string_view bytes);

/// Takes either byte order and either order of axes. Throws Error with what is wrong.
Array decodeNpy(std::string_view bytes);

std::string encodeNpy(const Array &array);

} // namespace lanewise::cli
