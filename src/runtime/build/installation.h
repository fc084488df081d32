// Where the compiler program lies, and which build of it that is.
#pragma once

#include <string>

namespace lanewise {

/// The folder of the compiler and the built-in library, found from the file that holds this code.
const std::string &supportDirectory();

/// Changes whenever a file in that folder is rebuilt or replaced.
const std::string &compilerBuildId();

} // namespace lanewise
