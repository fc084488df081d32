#pragma once

#include "runtime/arguments.h"
#include "runtime/program.h"

namespace lanewise {

/// A kernel function and the arguments that the host has set for its next launch.
class Kernel : public Object<_cl_kernel, ObjectKind::Kernel, CL_INVALID_KERNEL> {
public:
  /// The function as one device has it.
  struct Instance {
    const Device *device;
    Ref<Executable> executable;
    const KernelManifest *manifest;
  };

  /// Throws if no device has the function, or if they differ in its arguments.
  Kernel(Program &program, std::string_view name);
  Ref<Kernel> clone() const;

  Program &program() const { return use_.program(); }
  /// Null if the program was not built for `device`.
  const Instance *on(const Device &device) const;
  /// For what is the same on all devices.
  const KernelManifest &manifest() const { return arguments_.kernel(); }
  Arguments &arguments() { return arguments_; }
  const Arguments &arguments() const { return arguments_; }

private:
  Program::KernelUse use_;
  std::vector<Instance> instances_;
  Arguments arguments_;
};

} // namespace lanewise
