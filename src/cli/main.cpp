#include "cli/commands.h"

int main(int argc, char **argv) {
  using namespace lanewise::cli;
  std::vector<std::unique_ptr<Command>> commands;
  return runCommandLine(commands, argc, argv);
}
