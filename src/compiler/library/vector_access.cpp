// vloadN and vstoreN, and their forms for halves: v{load,store}[a]_half[N][_ROUNDING].
#include "compiler/library/conversions.h"
#include "compiler/library/expanders.h"

using namespace llvm;

namespace lanewise {
namespace {

struct VectorAccess {
  bool isStore = false;
  /// The address is a multiple of the vector's size, and three components take the room of four.
  bool isAligned = false;
  bool convertsHalves = false;
  unsigned width = 1;
  Rounding rounding = Rounding::Nearest;

  Value *operator()(const BuiltinCall &call) const {
    IRBuilderBase &builder = call.builder;
    Type *valueType = isStore ? call.operand(0)->getType() : call.resultType();
    Type *element = convertsHalves ? builder.getHalfTy() : valueType->getScalarType();
    Type *memoryType = valueType->getWithNewType(element);

    const unsigned stride = isAligned && width == 3 ? 4 : width;
    Value *offset = call.operand(isStore ? 1 : 0);
    Value *base = call.operand(isStore ? 2 : 1);
    Value *address = builder.CreateInBoundsGEP(ArrayType::get(element, stride), base, offset);
    const Align alignment(element->getScalarSizeInBits() / 8);

    if (isStore)
      return builder.CreateAlignedStore(
          emitFloatToFloat(builder, call.operand(0), memoryType, rounding), address, alignment);
    return builder.CreateFPCast(builder.CreateAlignedLoad(memoryType, address, alignment),
                                valueType);
  }
};

} // namespace

Expander findVectorAccess(const Signature &signature) {
  StringRef name = signature.name;
  VectorAccess access{.isStore = name.consume_front("vstore")};
  if (!access.isStore && !name.consume_front("vload"))
    return nullptr;
  access.isAligned = name.consume_front("a");
  access.convertsHalves = name.consume_front("_half");
  name.consumeInteger(10, access.width);
  access.rounding = consumeRoundingSuffix(name).value_or(Rounding::Nearest);
  if (!name.empty() || signature.parameters.size() != (access.isStore ? 3 : 2) ||
      !signature.parameters.back().isPointer)
    return nullptr;
  return access;
}

} // namespace lanewise
