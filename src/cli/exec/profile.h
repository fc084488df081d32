// Reading the events that the driver appends to the file named by LANEWISE_PROFILE.
#pragma once

#include "cli/json_output.h"

#include <functional>
#include <string>

namespace lanewise::cli {

/// Skips a line that a killed process left unfinished.
void forEachEvent(const std::string &file, const std::function<void(const Json &)> &use);

/// The sizes of a launch's event, as in "1024 x 768 / 16 x 16".
std::string shapeOf(const Json &launch);

/// A table of the time spent in each kernel at each size, in builds and in copies.
std::string summariseProfile(const std::string &eventFile);

/// Writes the events as a Chrome trace, which Perfetto opens.
void writeTrace(const std::string &eventFile, const std::string &traceFile);

} // namespace lanewise::cli
