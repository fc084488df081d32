// The subcommands. Each lives in a file or folder of its name, and main.cpp lists them.
#pragma once

#include "cli/command.h"

namespace lanewise::cli {

std::unique_ptr<Command> makeExecCommand();
std::unique_ptr<Command> makeRunCommand();
std::unique_ptr<Command> makeExplainCommand();
std::unique_ptr<Command> makeInfoCommand();
std::unique_ptr<Command> makeRegisterCommand();
std::unique_ptr<Command> makeUnregisterCommand();
std::unique_ptr<Command> makeCacheCommand();
std::unique_ptr<Command> makeCompileCommand();
std::unique_ptr<Command> makeInspectCommand();

} // namespace lanewise::cli
