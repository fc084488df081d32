// Whole files, read and written with errors that name the file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

/// In either case: "A.PNG" has the extension ".png".
bool hasExtension(const std::string &path, const char *extension);

/// Throws Error. The path "-" is standard input.
std::vector<uint8_t> readFile(const std::string &path);

/// Throws Error, and then leaves an earlier file at `path` whole. A file keeps its mode, owner and
/// links. The path "-" is standard output.
void writeFile(const std::string &path, std::span<const uint8_t> bytes);
void writeFile(const std::string &path, std::string_view text);

/// Throws Error if writeFile() is sure to fail, so that long work is not done in vain.
void requireWritable(const std::string &path);

/// Throws UsageError if writing `output` would destroy `input`.
void requireDistinct(const std::string &output, const std::string &input);

} // namespace lanewise::cli
