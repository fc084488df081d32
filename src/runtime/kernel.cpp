#include "runtime/kernel.h"

#include "runtime/support/error.h"

#include <algorithm>

namespace lanewise {
namespace {

bool takeSameArguments(const KernelManifest &a, const KernelManifest &b) {
  return std::ranges::equal(a.arguments, b.arguments, [](const Argument &x, const Argument &y) {
    return x.kind == y.kind && x.imageShape == y.imageShape && x.offset == y.offset &&
           x.size == y.size;
  });
}

std::vector<Kernel::Instance> findInstances(const Program &program, std::string_view name) {
  std::vector<Kernel::Instance> instances;
  for (const Ref<Device> &device : program.devices()) {
    const Ref<Executable> executable = program.executableFor(*device);
    if (!executable)
      continue;
    const std::vector<KernelManifest> &kernels = executable->manifest().kernels;
    const auto found = std::ranges::find(kernels, name, &KernelManifest::name);
    if (found == kernels.end() || !found->isVisible())
      continue;
    instances.push_back({device.get(), executable, &*found});
    require(takeSameArguments(*instances[0].manifest, *found), CL_INVALID_KERNEL_DEFINITION);
  }
  require(!instances.empty(), CL_INVALID_KERNEL_NAME);
  return instances;
}

} // namespace

Kernel::Kernel(Program &program, std::string_view name)
    : use_(program), instances_(findInstances(program, name)),
      arguments_(program.context(), *instances_[0].manifest) {
  for (const Instance &instance : instances_)
    instance.executable->expectLaunch(*instance.manifest);
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make<Kernel>(program(), manifest().name);
  copy->arguments_ = arguments_;
  return copy;
}

const Kernel::Instance *Kernel::on(const Device &device) const {
  const auto found = std::ranges::find(instances_, &device, &Instance::device);
  return found == instances_.end() ? nullptr : &*found;
}

} // namespace lanewise
