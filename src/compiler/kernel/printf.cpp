#include "compiler/kernel/printf.h"

#include "abi/cpu_launch.h"
#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/builtin_calls.h"
#include "compiler/kernel/implicit_values.h"
#include "compiler/support/failure.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

constexpr Align kRecordAlignment = Align::Constant<4>();

/// The conversion letter of each specification in a format that takes an operand.
std::string conversionsIn(StringRef format) {
  std::string conversions;
  while (true) {
    format = format.split('%').second;
    const size_t end = format.find_first_of("%diouxXfFeEgGaAcsp");
    if (end == StringRef::npos)
      return conversions;
    if (format[end] != '%')
      conversions += format[end];
    format = format.drop_front(end + 1);
  }
}

std::optional<StringRef> literalAt(const Value *pointer) {
  StringRef text;
  return getConstantStringInfo(pointer, text) ? std::optional(text) : std::nullopt;
}

class PrintfLowering {
public:
  explicit PrintfLowering(Module &module) : module(module) {}

  Value *lower(IRBuilderBase &builder, CallInst &call) {
    const std::optional<StringRef> format = literalAt(call.getArgOperand(0));
    const std::string conversions = conversionsIn(format.value_or(""));
    SmallVector<Value *> fields;
    std::vector<uint32_t> sizes;
    for (const auto [index, operand] : enumerate(drop_begin(call.args()))) {
      const bool isString = format
                                ? index < conversions.size() && conversions[index] == 's'
                                : operand->getType() == pointerType(module, AddressSpace::Constant);
      fields.push_back(isString ? emitId(builder, operand, {}) : operand.get());
      sizes.push_back(sizeOf(*fields.back()));
    }
    fields.insert(fields.begin(), emitId(builder, call.getArgOperand(0), sizes));
    return emitRecord(builder, fields);
  }

  Expected<std::vector<PrintfFormat>> takeTable() {
    if (!clash.empty())
      return failure("the printf string \"" + clash + "\" has the hash of another; change either");
    const auto entries = make_second_range(table);
    return std::vector(entries.begin(), entries.end());
  }

private:
  uint32_t sizeOf(const Value &field) const {
    return module.getDataLayout().getTypeAllocSize(field.getType());
  }

  uint32_t idOf(StringRef text, const std::vector<uint32_t> &sizes) {
    std::string key = text.str();
    for (const uint32_t size : sizes)
      key += '\0' + std::to_string(size);
    const uint32_t id = xxh3_64bits(key) % kPrintfEnd;
    const PrintfFormat &entry = table.try_emplace(id, id, text.str(), sizes).first->second;
    if (entry.text != text || entry.argumentSizes != sizes)
      clash = text;
    return id;
  }

  /// A pointer that is only known at run time is compared with each string of the program.
  Value *emitId(IRBuilderBase &builder, Value *pointer, const std::vector<uint32_t> &sizes) {
    if (const std::optional<StringRef> text = literalAt(pointer))
      return builder.getInt32(idOf(*text, sizes));
    Value *id = builder.getInt32(idOf("(not a string literal)", sizes));
    for (GlobalVariable &variable : module.globals()) {
      const std::optional<StringRef> text = literalAt(&variable);
      if (text && variable.getType() == pointer->getType())
        id = builder.CreateSelect(builder.CreateICmpEQ(pointer, &variable),
                                  builder.getInt32(idOf(*text, sizes)), id);
    }
    return id;
  }

  Value *emitRecord(IRBuilderBase &builder, ArrayRef<Value *> fields) const {
    const BasicBlock::iterator end = builder.GetInsertPoint();
    Type *word = builder.getInt32Ty();
    uint32_t recordBytes = 0;
    for (const Value *field : fields)
      recordBytes += alignTo(sizeOf(*field), kRecordAlignment);

    Value *header = emitImplicitQuery(builder, {ImplicitValue::PrintfBuffer});
    const auto at = [&](Value *base, uint64_t offset) {
      return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
    };
    Value *usedField = at(header, offsetof(PrintfBufferHeader, used));
    Value *capacity = builder.CreateLoad(word, at(header, offsetof(PrintfBufferHeader, capacity)));
    // Nothing is added once the buffer is full, or the count would wrap around in the end.
    LoadInst *used = builder.CreateAlignedLoad(word, usedField, kRecordAlignment);
    used->setAtomic(AtomicOrdering::Monotonic);
    Value *claim = builder.CreateSelect(builder.CreateICmpULE(used, capacity),
                                        builder.getInt32(recordBytes), builder.getInt32(0));
    Value *start = builder.CreateAtomicRMW(AtomicRMWInst::Add, usedField, claim, kRecordAlignment,
                                           AtomicOrdering::Monotonic);
    const auto hasRoomFor = [&](uint32_t bytes) {
      return builder.CreateICmpULE(builder.CreateAdd(start, builder.getInt32(bytes)), capacity);
    };
    Value *fits = hasRoomFor(recordBytes);
    Value *record = builder.CreatePtrAdd(at(header, sizeof(PrintfBufferHeader)),
                                         builder.CreateZExt(start, sizeType(module)));
    Value *id = builder.CreateSelect(fits, fields.front(), builder.getInt32(kPrintfEnd));

    builder.SetInsertPoint(SplitBlockAndInsertIfThen(hasRoomFor(sizeof(uint32_t)), end, false));
    builder.CreateAlignedStore(id, record, kRecordAlignment);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(fits, end, false));
    uint64_t offset = sizeof(uint32_t);
    for (Value *field : fields.drop_front()) {
      builder.CreateAlignedStore(field, at(record, offset), kRecordAlignment);
      offset += alignTo(sizeOf(*field), kRecordAlignment);
    }
    builder.SetInsertPoint(end);
    return builder.CreateSExt(builder.CreateNot(fits), word);
  }

  Module &module;
  std::map<uint32_t, PrintfFormat> table;
  std::string clash;
};

} // namespace

Expected<std::vector<PrintfFormat>> lowerPrintf(Module &module) {
  PrintfLowering lowering(module);
  replaceBuiltinCalls(module, [&](const BuiltinName &builtin) -> CallLowering {
    if (builtin.name != "printf")
      return nullptr;
    return [&](IRBuilderBase &builder, CallInst &call) { return lowering.lower(builder, call); };
  });
  return lowering.takeTable();
}

} // namespace lanewise
