// Reading the events that the driver appends to the file named by LANEWISE_PROFILE.
#pragma once

#include <string>

namespace lanewise::cli {

/// A table of the time spent in each kernel, in builds and in copies.
std::string summariseProfile(const std::string &eventFile);

/// Writes the events as a Chrome trace, which Perfetto opens.
void writeTrace(const std::string &eventFile, const std::string &traceFile);

} // namespace lanewise::cli
