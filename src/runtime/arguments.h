#pragma once

#include "runtime/memory.h"

namespace lanewise {

/// Whether no argument that the kernel writes through overlaps another. Each has one extent.
bool areDisjoint(const KernelManifest &kernel, std::span<const MemoryExtent> extents);

/// What the host has set for a kernel's launches. It keeps no memory object alive.
class Arguments {
public:
  /// What an argument has besides its bytes in the block.
  struct Binding {
    bool isSet = false;
    Memory *memory = nullptr;
    std::weak_ptr<const void> memoryLifetime;
    /// What a pointer to shared virtual memory reaches.
    MemoryExtent shared;
    uint64_t localBytes = 0;
  };

  /// What clSetKernelExecInfo has set.
  struct ExecutionInfo {
    std::optional<Extent> stageInOrigin;
    std::optional<Extent> stageInSize;
    /// Those that the kernel finds by addresses in memory.
    std::vector<Binding> addressedBuffers;
  };

  Arguments(const Context &context, const KernelManifest &kernel)
      : context_(&context), kernel_(&kernel), block_(kernel.argumentBlockBytes),
        bindings_(kernel.arguments.size()) {}

  const Context &context() const { return *context_; }
  const KernelManifest &kernel() const { return *kernel_; }
  /// Laid out as the manifest says. A memory object's place holds the offset into it, since its
  /// address depends on the device.
  std::span<const std::byte> block() const { return block_; }
  std::span<const Binding> bindings() const { return bindings_; }
  bool areAllSet() const;
  /// Of the local arguments set so far.
  uint64_t localBytes() const;

  // Each expects an argument of the right kind.
  void setValue(uint32_t index, const void *value);
  void setMemory(uint32_t index, Memory *memory, uint64_t offset = 0);
  void setSharedPointer(uint32_t index, const void *address);
  void setLocalBytes(uint32_t index, uint64_t bytes);

  ExecutionInfo executionInfo;

private:
  const Context *context_;
  const KernelManifest *kernel_;
  std::vector<std::byte> block_;
  std::vector<Binding> bindings_;
};

} // namespace lanewise
