// The subcommands. Each lives in a file or folder of its name, and main.cpp lists them.
#pragma once

#include "cli/command.h"

namespace lanewise::cli {

// std::unique_ptr<Command> makeNameCommand();

} // namespace lanewise::cli
