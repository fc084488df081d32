// The block reads and writes of cl_intel_subgroups. Component k of a work-item's value lies a whole
// sub-group further on in a buffer, and k rows further down in an image.
#include "compiler/kernel/work_item_functions.h"
#include "compiler/library/expanders.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Reads a component, or writes `value` if there is one.
Value *accessBuffer(const BuiltinCall &call, Type *element, unsigned index, Value *value) {
  IRBuilderBase &builder = call.builder;
  Value *row = builder.CreateNUWMul(emitMaxSubGroupSize(builder), builder.getInt32(index));
  Value *address = call.operand(0);
  for (Value *step : {row, emitSubGroupLocalId(builder)})
    address = builder.CreateGEP(element, address, builder.CreateZExt(step, builder.getInt64Ty()));
  if (value)
    return builder.CreateStore(value, address);
  return builder.CreateLoad(element, address);
}

Value *accessImage(const BuiltinCall &call, Type *element, unsigned index, Value *value) {
  IRBuilderBase &builder = call.builder;
  const unsigned bytes = element->getScalarSizeInBits() / 8;
  Value *x =
      builder.CreateAdd(component(builder, call.operand(1), 0),
                        builder.CreateMul(emitSubGroupLocalId(builder), builder.getInt32(bytes)));
  Value *y = builder.CreateAdd(component(builder, call.operand(1), 1), builder.getInt32(index));
  SmallVector<Value *> arguments{call.operand(0), x, y};
  if (value)
    arguments.push_back(value);
  const LibraryName name{value ? "writeImageBytes" : "readImageBytes", {"htjm"[Log2_32(bytes)]}};
  return emitCall(builder, call.library.declare(name), arguments);
}

Value *expandBlock(const BuiltinCall &call) {
  const bool isImage = !call.parameter(0).isPointer;
  Value *written = call.resultType()->isVoidTy() ? call.operand(call.operandCount() - 1) : nullptr;
  Type *type = written ? written->getType() : call.resultType();
  if (!type->isIntOrIntVectorTy() || type->getScalarSizeInBits() < 8 ||
      type->getScalarSizeInBits() > 64)
    return nullptr;
  SmallVector<Value *> results;
  for (const unsigned index : seq(widthOf(type)))
    results.push_back((isImage ? accessImage : accessBuffer)(
        call, type->getScalarType(), index,
        written ? component(call.builder, written, index) : nullptr));
  return written ? nullptr : fromComponents(call.builder, results);
}

} // namespace

Expander findBlockAccess(const Signature &signature) {
  StringRef name = signature.name;
  if (!name.consume_front("intel_sub_group_block_") || signature.parameters.empty())
    return nullptr;
  const ParameterType &place = signature.parameters[0];
  const size_t count = (place.isPointer ? 1 : 2) + (name.starts_with("write") ? 1 : 0);
  const bool isPlace = place.isPointer || StringRef(place.spelling).starts_with("ocl_image2d");
  return isPlace && signature.parameters.size() == count ? expandBlock : nullptr;
}

} // namespace lanewise
