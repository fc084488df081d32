#include "cli/commands.h"

int main(int argc, char **argv) {
  using namespace lanewise::cli;
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(makeExecCommand());
  commands.push_back(makeRunCommand());
  commands.push_back(makeExplainCommand());
  commands.push_back(makeInfoCommand());
  commands.push_back(makeRegisterCommand());
  commands.push_back(makeUnregisterCommand());
  commands.push_back(makeCacheCommand());
  commands.push_back(makeCompileCommand());
  commands.push_back(makeInspectCommand());
  return runCommandLine(commands, argc, argv);
}
