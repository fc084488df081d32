#include "cli/kernel_choice.h"

#include "cli/command.h"

#include <fmt/format.h>

namespace lanewise::cli {
namespace {

std::string namesOf(const std::vector<KernelManifest> &kernels) {
  std::string names;
  for (const KernelManifest &kernel : kernels)
    names += (names.empty() ? "" : ", ") + kernel.name;
  return names;
}

} // namespace

std::vector<KernelManifest> chooseKernels(const ProgramManifest &program, const std::string &name) {
  std::vector<KernelManifest> kernels = program.kernels;
  std::erase_if(kernels, [](const KernelManifest &kernel) {
    return !kernel.isKernel || kernel.name == kVariableInitialiser;
  });
  if (kernels.empty())
    throw Error("the file defines no kernel");
  if (name.empty())
    return kernels;
  const auto found = std::ranges::find(kernels, name, &KernelManifest::name);
  if (found == kernels.end())
    throw UsageError(
        fmt::format("there is no kernel named '{}'; the file has {}", name, namesOf(kernels)));
  return {*found};
}

KernelManifest chooseKernel(const ProgramManifest &program, const std::string &name) {
  const std::vector<KernelManifest> kernels = chooseKernels(program, name);
  if (kernels.size() > 1)
    throw UsageError(fmt::format("choose one of {} with --kernel", namesOf(kernels)));
  return kernels[0];
}

} // namespace lanewise::cli
