// A context's memory that kernels and the host know by its address.
#pragma once

#include "runtime/support/opencl.h"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lanewise {

class Device;
class Memory;

struct SharedBlock {
  enum class Kind : uint8_t {
    Virtual,
    UnifiedHost,
    UnifiedDevice,
    UnifiedShared,
    /// The storage of a buffer whose address the host may ask for.
    Buffer,
  };

  Kind kind;
  std::span<std::byte> bytes;
  // What the host named for unified memory.
  Device *device = nullptr;
  cl_bitfield flags = 0;
  Memory *buffer = nullptr;

  bool isUnified() const { return kind != Kind::Virtual && kind != Kind::Buffer; }
};

class SharedMemory {
public:
  /// Keeps `storage`, if there is any, until the block is removed.
  void add(const SharedBlock &block, std::shared_ptr<std::byte> storage = {});
  void remove(const void *start);
  /// The block that holds `address`.
  std::optional<SharedBlock> find(const void *address) const;
  /// In order of address.
  std::vector<std::span<std::byte>> all() const;

private:
  struct Entry {
    SharedBlock block;
    std::shared_ptr<std::byte> storage;
  };

  std::map<const void *, Entry> entries_;
};

} // namespace lanewise
