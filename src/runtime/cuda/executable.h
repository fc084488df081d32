// A built program as a GPU runs it: PTX for each kernel and each kind of launch, made on first use.
#pragma once

#include "runtime/cuda/gpu.h"

#include <list>

namespace lanewise::nvidia {

struct Variant {
  const KernelManifest *source;
  VariantKey key;
  /// Of its one kernel, with the parameters as the PTX takes them.
  ProgramManifest manifest;
  Handle module = nullptr;
  Handle function = nullptr;

  const KernelManifest &kernel() const { return manifest.kernels.front(); }
};

class GpuExecutable final : public Executable {
public:
  GpuExecutable(Gpu &gpu, const std::shared_ptr<const ProgramCode> &code)
      : Executable(code), gpu_(gpu), code_(*code) {}
  ~GpuExecutable() override;

  Gpu &gpu() const { return gpu_; }
  /// If the build fails, tells `context` why and throws.
  const Variant &variantOf(const KernelManifest &kernel, const VariantKey &key,
                           const Context &context);
  /// The initialised block of program-scope variables, in the GPU's memory; null if there are none.
  std::byte *variablesOnGpu(const Context &context);

private:
  void load(Variant &variant, const Bytes &ptx);

  Gpu &gpu_;
  const ProgramCode &code_;
  std::recursive_mutex mutex_;
  std::list<Variant> variants_;
  std::shared_ptr<std::byte> variables_;
};

} // namespace lanewise::nvidia
