// read_image*, write_image* and get_image_*. Every overload becomes a call of one of a few library
// functions, with the image's shape as constant arguments and coordinates padded to four.
#include "abi/image_descriptor.h"
#include "compiler/library/expanders.h"

#include <llvm/ADT/StringSwitch.h>

#include <cstddef>

using namespace llvm;

namespace lanewise {
namespace {

struct Shape {
  unsigned dimensions;
  bool isArray;
};

std::optional<Shape> parseShape(StringRef spelling) {
  if (!spelling.consume_front("ocl_image") || spelling.contains("msaa"))
    return std::nullopt;
  Shape shape{.isArray = spelling.contains("array")};
  if (spelling.consumeInteger(10, shape.dimensions))
    return std::nullopt;
  return shape;
}

Value *loadField(const BuiltinCall &call, size_t offset) {
  IRBuilderBase &builder = call.builder;
  LoadInst *load = builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), call.operand(0), offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Expander fieldQuery(size_t offset) {
  return [offset](const BuiltinCall &call) {
    return call.builder.CreateZExt(loadField(call, offset), call.resultType());
  };
}

Value *expandChannelOrder(const BuiltinCall &call) {
  return call.builder.CreateLShr(loadField(call, offsetof(ImageDescriptor, format)), 16);
}

Value *expandChannelType(const BuiltinCall &call) {
  return call.builder.CreateAnd(loadField(call, offsetof(ImageDescriptor, format)), 0xffff);
}

Value *expandDimensions(const BuiltinCall &call) {
  SmallVector<Value *, 4> sizes{loadField(call, offsetof(ImageDescriptor, width)),
                                loadField(call, offsetof(ImageDescriptor, height))};
  if (widthOf(call.resultType()) == 4)
    sizes.append({loadField(call, offsetof(ImageDescriptor, depth)), call.builder.getInt32(0)});
  return fromComponents(call.builder, sizes);
}

/// Puts x, y and z in the first components, and an array's layer in the place of z.
Value *padCoordinates(IRBuilderBase &builder, Value *given, Shape shape) {
  SmallVector<Value *, 4> padded(4, Constant::getNullValue(given->getType()->getScalarType()));
  for (unsigned axis : seq(shape.dimensions))
    padded[axis] = component(builder, given, axis);
  if (shape.isArray)
    padded[2] = component(builder, given, shape.dimensions);
  return fromComponents(builder, padded);
}

Value *callLibrary(const BuiltinCall &call, Shape shape, StringRef function, const Type *colour,
                   ArrayRef<Value *> rest) {
  IRBuilderBase &builder = call.builder;
  SmallVector<Value *, 5> arguments{call.operand(0), builder.getInt32(shape.dimensions),
                                    builder.getInt1(shape.isArray)};
  append_range(arguments, rest);
  // The format says whether integers are signed.
  const LibraryName name{function.str(), colour->isFPOrFPVectorTy() ? "Dv4_f" : "Dv4_j"};
  return emitCall(builder, call.library.declare(name), arguments);
}

Expander reading(Shape shape) {
  return [shape](const BuiltinCall &call) {
    IRBuilderBase &builder = call.builder;
    // Without a sampler, no CLK_ bit is set: plain coordinates, no addressing mode and no filter.
    Value *sampler = call.operandCount() == 3
                         ? builder.CreatePtrToInt(call.operand(1), builder.getInt32Ty())
                         : builder.getInt32(0);
    Value *position = padCoordinates(builder, call.operand(call.operandCount() - 1), shape);
    const StringRef function =
        position->getType()->isFPOrFPVectorTy() ? "sampleImage" : "readImage";
    Value *colour = callLibrary(call, shape, function, call.resultType(), {sampler, position});
    // A depth image gives one number.
    if (!call.resultType()->isVectorTy())
      colour = component(builder, colour, 0);
    return builder.CreateFPCast(colour, call.resultType());
  };
}

Expander writing(Shape shape) {
  return [shape](const BuiltinCall &call) {
    IRBuilderBase &builder = call.builder;
    Value *colour = call.operand(2);
    if (!colour->getType()->isVectorTy())
      colour = builder.CreateVectorSplat(4, colour);
    if (colour->getType()->isFPOrFPVectorTy())
      colour = builder.CreateFPCast(colour, withWidth(builder.getFloatTy(), 4));
    return callLibrary(call, shape, "writeImage", colour->getType(),
                       {padCoordinates(builder, call.operand(1), shape), colour});
  };
}

} // namespace

Expander findImageFunction(const Signature &signature) {
  const size_t count = signature.parameters.size();
  const std::optional<Shape> shape =
      count ? parseShape(signature.parameters[0].spelling) : std::nullopt;
  if (!shape)
    return nullptr;

  StringSwitch<Expander> byName(signature.name);
  if (count == 1)
    return byName.Case("get_image_width", fieldQuery(offsetof(ImageDescriptor, width)))
        .Case("get_image_height", fieldQuery(offsetof(ImageDescriptor, height)))
        .Case("get_image_depth", fieldQuery(offsetof(ImageDescriptor, depth)))
        .Case("get_image_array_size", fieldQuery(offsetof(ImageDescriptor, layers)))
        .Case("get_image_channel_order", expandChannelOrder)
        .Case("get_image_channel_data_type", expandChannelType)
        .Case("get_image_dim", expandDimensions)
        .Default(nullptr);
  if (count == 3)
    byName.Cases({"write_imagef", "write_imageh", "write_imagei", "write_imageui"},
                 writing(*shape));
  if (count <= 3)
    byName.Cases({"read_imagef", "read_imageh", "read_imagei", "read_imageui"}, reading(*shape));
  return byName.Default(nullptr);
}

} // namespace lanewise
