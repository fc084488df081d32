#include "runtime/memory.h"

#include "runtime/support/arithmetic.h"
#include "runtime/support/locks.h"

namespace lanewise {
namespace {

bool isVirtual(const std::optional<SharedBlock> &block) {
  return block && block->kind == SharedBlock::Kind::Virtual;
}

} // namespace

Memory::Memory(Context &context, cl_mem_object_type type, MemoryRequest request, size_t bytes)
    : context_(context), type_(type), request_(std::move(request)),
      pinned_((flags() & CL_MEM_ALLOC_HOST_PTR) != 0
                  ? context.allocateVisible(SharedBlock::Kind::UnifiedHost, nullptr, bytes)
                  : nullptr),
      allocation_(usesHostPointer() || pinned_ ? Allocation() : context.allocate(bytes)),
      data_(usesHostPointer() ? static_cast<std::byte *>(request_.hostPointer)
            : pinned_         ? pinned_.get()
                              : allocation_.data()),
      size_(bytes),
      usesSharedMemory_(usesHostPointer() && isVirtual(context.shared().find(data_))) {
  if (context.hasSeparateMemory())
    residency_ =
        std::make_shared<Residency>(std::span(data_, bytes), request_.hostPointer != nullptr);
  if (request_.isAddressed && allocation_.data())
    context.shared().add(
        {.kind = SharedBlock::Kind::Buffer, .bytes = {data_, bytes}, .buffer = this});
}

Memory::Memory(Memory &parent, cl_mem_object_type type, MemoryRequest request, size_t offset,
               size_t bytes)
    : context_(parent.context_), parent_(parent), type_(type), request_(std::move(request)),
      data_(parent.data_ + offset), residency_(parent.residency_),
      rootOffset_(parent.rootOffset_ + offset), offset_(offset), size_(bytes),
      usesSharedMemory_(parent.usesSharedMemory_) {}

Memory::~Memory() {
  if (request_.isAddressed && allocation_.data())
    context_->shared().remove(data_);
  destructorCallbacks_.run();
}

bool Memory::isCurrent(SeparateMemory *space, const Window &window) const {
  const uint64_t begin = rootOffset_ + window.offset;
  return volume(window.size) == 0 ||
         residency_->isCurrent(space, begin, begin + window.pitches.reach(window.size));
}

void Memory::acquire(SeparateMemory *space, const Window &window, Use use) {
  const Extent shape = window.pitches.merged(window.size);
  for (uint64_t row = 0; shape[0] != 0 && row < shape[1] * shape[2]; ++row) {
    const uint64_t begin = rootOffset_ + window.offset + window.pitches.offsetOfRow(shape, row);
    residency_->acquire(space, begin, begin + shape[0], use);
  }
}

void Memory::addMapping(const Mapping &mapping) {
  const Guard guard = hold(Lock::Objects);
  mappings_.emplace(data_ + mapping.window.offset, mapping);
}

std::optional<Mapping> Memory::removeMapping(const void *address) {
  const Guard guard = hold(Lock::Objects);
  const auto found = mappings_.find(address);
  return found == mappings_.end() ? std::nullopt : std::optional(mappings_.extract(found).mapped());
}

size_t Memory::mappingCount() const {
  const Guard guard = hold(Lock::Objects);
  return mappings_.size();
}

} // namespace lanewise
