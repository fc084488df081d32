// One GPU: its context, its memory, and the stream on which kernels run.
#pragma once

#include "runtime/backend.h"
#include "runtime/cuda/library.h"
#include "runtime/support/function_ref.h"
#include "runtime/support/threads.h"

#include <map>
#include <mutex>

namespace lanewise::nvidia {

/// CUdevice_attribute.
enum class Attribute : uint8_t {
  MaxGroupsX = 5,
  MaxGroupsY,
  MaxGroupsZ,
  Kilohertz = 13,
  Multiprocessors = 16,
  CacheBytes = 38,
  Generation = 75,
};

/// Lives as long as the process.
class Gpu final : public SeparateMemory {
public:
  /// Throws Failure if it is too old.
  explicit Gpu(int number);

  uint32_t attribute(Attribute name) const;
  std::string name() const;
  uint64_t memoryBytes() const;
  const TargetInfo &target() const { return *target_; }
  /// In one launch.
  const Extent &maxGroups() const { return maxGroups_; }

  /// Does `work` in this GPU's context, and leaves the thread's own as it was. The first call makes
  /// the context. A failure is told to `listener`, or else logged, and then thrown on.
  void use(FunctionRef<void()> work, const Context *listener = nullptr);

  // These need the context.
  Handle kernelStream() const { return kernelStream_; }
  /// Has another thread call `then`, also in the context, once the kernels so far have ended.
  void afterKernels(const Context &listener, std::function<void()> then, Completion &completion);

  // These have ended when they return. Each address may be the host's or the GPU's.
  void copy(const Strided &to, const Strided &from, const Extent &size);
  void fill(const Strided &to, const Pattern &pattern, const Extent &size);

  /// Memory for one launch. It is kept for reuse, since freeing waits for all kernels.
  std::shared_ptr<std::byte> borrow(uint64_t bytes);

  std::byte *allocate(uint64_t bytes) override;
  void free(std::byte *start) noexcept override;
  void upload(std::byte *to, const std::byte *fromHost, uint64_t bytes) override;
  void download(std::byte *toHost, const std::byte *from, uint64_t bytes) override;
  std::shared_ptr<std::byte> allocateShared(SharedBlock::Kind kind, uint64_t bytes) override;

private:
  int device_ = 0;
  const TargetInfo *target_;
  Extent maxGroups_{};
  std::mutex mutex_;
  Handle context_ = nullptr;
  Handle kernelStream_ = nullptr;
  /// By size.
  std::multimap<uint64_t, std::byte *> spare_;
  TaskThread &watcher_ = *new TaskThread("lanewise-gpu");
};

} // namespace lanewise::nvidia
