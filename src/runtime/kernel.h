#pragma once

#include "runtime/cpu/nd_range.h"
#include "runtime/memory.h"
#include "runtime/program.h"

namespace lanewise {

/// A kernel function and the arguments that the host has set for its next launch.
class Kernel : public Object<_cl_kernel, ObjectKind::Kernel, CL_INVALID_KERNEL> {
public:
  /// What an argument has besides its bytes in the block.
  struct Binding {
    bool isSet = false;
    Memory *memory = nullptr;
    std::weak_ptr<const void> memoryLifetime;
    MemoryExtent extent;
    uint64_t localBytes = 0;
  };

  /// What clSetKernelExecInfo has set.
  struct ExecutionInfo {
    std::optional<Extent> stageInOrigin;
    std::optional<Extent> stageInSize;
  };

  /// Throws CL_INVALID_KERNEL_NAME.
  Kernel(Program &program, std::string_view name);
  ~Kernel() override;
  Ref<Kernel> clone() const;

  Program &program() const { return *program_; }
  Executable &executable() const { return *executable_; }
  KernelCode &code() const { return *code_; }
  const KernelManifest &manifest() const { return code_->manifest; }
  std::span<const std::byte> argumentBlock() const { return block_; }
  std::span<const Binding> bindings() const { return bindings_; }
  /// The kernel's own local variables, and the local arguments set so far.
  uint64_t localBytes() const;

  // Each expects an argument of the right kind.
  void setValue(uint32_t index, const void *value);
  void setMemory(uint32_t index, Memory *memory);
  void setSharedPointer(uint32_t index, const void *address);
  void setLocalBytes(uint32_t index, uint64_t bytes);

  ExecutionInfo executionInfo;

private:
  Ref<Program> program_;
  Ref<Executable> executable_;
  KernelCode *code_ = nullptr;
  std::vector<std::byte> block_;
  std::vector<Binding> bindings_;
};

} // namespace lanewise
