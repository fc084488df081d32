#include "compiler/gpu/argument_block.h"

#include "abi/schema.h"
#include "compiler/gpu/signature.h"
#include "compiler/kernel/implicit_values.h"

#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

using QueriesByValue = std::map<ImplicitValue, SmallVector<Instruction *>>;

Function &appendImplicitParameters(Function &kernel, const QueriesByValue &queries) {
  SmallVector<Type *> types;
  for (const auto &[value, calls] : queries) {
    Type *type = calls.front()->getType();
    types.push_back(hasDimension(value) ? ArrayType::get(type, 3) : type);
  }
  const size_t explicitCount = kernel.arg_size();
  Function &changed = appendParameters(kernel, types);

  for (auto [entry, parameter] : zip(queries, drop_begin(changed.args(), explicitCount))) {
    const auto &[value, calls] = entry;
    parameter.setName(schema::names(value)[static_cast<size_t>(value)]);
    for (Instruction *call : calls) {
      Value *answer = &parameter;
      if (hasDimension(value))
        answer = IRBuilder<>(call).CreateExtractValue(answer, asImplicitQuery(*call)->dimension);
      call->replaceAllUsesWith(answer);
      call->eraseFromParent();
    }
  }
  return changed;
}

class BlockCursor {
public:
  explicit BlockCursor(uint32_t firstOffset) : firstOffset_(firstOffset) {}

  /// Sets the offset, size and alignment of `argument`.
  void place(const llvm::Argument &parameter, Argument &argument) {
    const DataLayout &layout = parameter.getParent()->getDataLayout();
    Type *pointee = parameter.getPointeeInMemoryValueType();
    Type *type = pointee ? pointee : parameter.getType();
    const Align alignment =
        layout.getValueOrABITypeAlignment(pointee ? parameter.getParamAlign() : MaybeAlign(), type);
    used_ = alignTo(used_, alignment);
    argument.offset = end();
    argument.size = layout.getTypeAllocSize(type);
    argument.alignment = alignment.value();
    used_ += argument.size;
  }

  uint32_t end() const { return firstOffset_ + used_; }

private:
  uint32_t firstOffset_;
  uint32_t used_ = 0;
};

} // namespace

Function &layOutArgumentBlock(Function &kernel, KernelManifest &manifest, uint32_t firstOffset) {
  QueriesByValue queries;
  for (Instruction &instruction : instructions(kernel))
    if (const auto query = asImplicitQuery(instruction))
      queries[query->value].push_back(&instruction);
  Function &changed = appendImplicitParameters(kernel, queries);

  BlockCursor cursor(firstOffset);
  const llvm::Argument *parameter = changed.arg_begin();
  for (Argument &argument : manifest.arguments)
    cursor.place(*parameter++, argument);
  for (const ImplicitValue value : make_first_range(queries)) {
    Argument placed;
    cursor.place(*parameter++, placed);
    manifest.implicitArguments.push_back(
        {.value = value,
         .offset = placed.offset,
         .elementBytes = hasDimension(value) ? placed.size / 3 : placed.size});
  }
  manifest.argumentBlockBytes = cursor.end();
  return changed;
}

} // namespace lanewise
