#pragma once

#include "cli/explain/report.h"

namespace lanewise::cli {

/// A report on each of the kernels that took most of a command's time, in the variant that its
/// costliest launches ended on. `requestFolder` is what LANEWISE_REQUEST_DIR named.
std::vector<Report> explainHotKernels(const std::string &eventFile,
                                      const std::string &requestFolder);

} // namespace lanewise::cli
