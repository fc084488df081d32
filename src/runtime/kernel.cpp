#include "runtime/kernel.h"

#include "runtime/image.h"
#include "runtime/support/arithmetic.h"
#include "runtime/support/error.h"

#include <cstring>

namespace lanewise {

Kernel::Kernel(Program &program, std::string_view name)
    : program_(program), executable_(program.attachKernel()) {
  const cl_int error = guarded([&] {
    for (KernelCode &code : executable_->kernels())
      if (code.manifest.name == name)
        code_ = &code;
    require(code_ != nullptr, CL_INVALID_KERNEL_NAME);
    block_.resize(manifest().argumentBlockBytes);
    bindings_.resize(manifest().arguments.size());
    code_->chooser->expect();
  });
  if (error != CL_SUCCESS) {
    program.detachKernel();
    fail(error);
  }
}

Kernel::~Kernel() { program_->detachKernel(); }

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = make<Kernel>(*program_, manifest().name);
  copy->block_ = block_;
  copy->bindings_ = bindings_;
  copy->executionInfo = executionInfo;
  return copy;
}

uint64_t Kernel::localBytes() const {
  uint64_t total = manifest().localBytes;
  for (const Binding &binding : bindings_)
    total = saturatingAdd(total, binding.localBytes);
  return total;
}

void Kernel::setValue(uint32_t index, const void *value) {
  const Argument &argument = manifest().arguments[index];
  std::memcpy(block_.data() + argument.offset, value, argument.size);
  bindings_[index] = {.isSet = true};
}

void Kernel::setMemory(uint32_t index, Memory *memory) {
  const void *address = memory ? memory->data() : nullptr;
  if (memory && !memory->isBuffer())
    address = &static_cast<Image *>(memory)->descriptor();
  setValue(index, static_cast<const void *>(&address));
  if (memory)
    bindings_[index] = {.isSet = true,
                        .memory = memory,
                        .memoryLifetime = memory->lifetime(),
                        .extent = {memory->data(), memory->size()}};
}

void Kernel::setSharedPointer(uint32_t index, const void *address) {
  setValue(index, static_cast<const void *>(&address));
  if (!address)
    return;
  const auto allocation = program_->context().findShared(address);
  bindings_[index].extent =
      allocation ? MemoryExtent{allocation->data(), allocation->size()}
                 : MemoryExtent{static_cast<const std::byte *>(address), MemoryExtent::kUnknown};
}

void Kernel::setLocalBytes(uint32_t index, uint64_t bytes) {
  bindings_[index] = {.isSet = true, .localBytes = bytes};
}

} // namespace lanewise
