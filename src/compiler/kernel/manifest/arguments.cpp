#include "compiler/kernel/manifest/arguments.h"

#include "compiler/kernel/address_spaces.h"
#include "compiler/kernel/kernels.h"
#include "compiler/support/failure.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The parameter's entry in one of the kernel's kernel_arg_ lists, or nothing.
StringRef metadataOf(const llvm::Argument &parameter, StringRef list) {
  const MDNode *node = parameter.getParent()->getMetadata(list);
  if (!node || parameter.getArgNo() >= node->getNumOperands())
    return "";
  const auto *text = dyn_cast_or_null<MDString>(node->getOperand(parameter.getArgNo()));
  return text ? text->getString() : "";
}

constexpr StringLiteral kPipeType = "spirv.Pipe";

/// The operands of a SPIR-V image type.
enum ImageOperand : uint8_t { Dimensions, Depth, Arrayed, Multisampled, Sampled, Format, Access };

const TargetExtType *asImageType(const Type *type) {
  const auto *opaque = dyn_cast<TargetExtType>(type);
  return opaque && opaque->getName().ends_with("Image") && opaque->getNumIntParameters() > Access
             ? opaque
             : nullptr;
}

std::string imageTypeName(const TargetExtType &image) {
  constexpr unsigned kBuffer = 5;
  const unsigned dimensions = image.getIntParameter(Dimensions);
  std::string name =
      dimensions == kBuffer ? "image1d_buffer" : "image" + utostr(dimensions + 1) + "d";
  name += image.getIntParameter(Arrayed) != 0 ? "_array" : "";
  name += image.getIntParameter(Multisampled) != 0 ? "_msaa" : "";
  name += image.getIntParameter(Depth) == 1 ? "_depth" : "";
  return name + "_t";
}

/// Clang spells `float4` as `float __attribute__((ext_vector_type(4)))`.
std::string withShortVectorName(StringRef name) {
  const auto [element, rest] = name.split(" __attribute__((ext_vector_type(");
  const auto [length, stars] = rest.split(")))");
  return (element + length + stars).str();
}

/// The type's name with typedefs resolved.
std::string baseTypeName(const llvm::Argument &parameter) {
  Type *type = parameter.getType();
  if (const TargetExtType *image = asImageType(type))
    return imageTypeName(*image);
  if (const auto *opaque = dyn_cast<TargetExtType>(type))
    if (opaque->getName() != kPipeType)
      return StringSwitch<StringRef>(opaque->getName())
          .Case("spirv.Sampler", "sampler_t")
          .Case("spirv.Queue", "queue_t")
          .Default(opaque->getName())
          .str();
  if (const StringRef name = metadataOf(parameter, "kernel_arg_base_type"); !name.empty())
    return withShortVectorName(name);
  if (parameter.hasPointeeInMemoryValueAttr() || type->isAggregateType())
    return "struct";
  return type->isPointerTy() ? "void*" : openClTypeName(*type, /*isSigned=*/true);
}

ImageShape imageShapeOf(StringRef typeName) {
  return StringSwitch<ImageShape>(typeName)
      .Case("image1d_t", ImageShape::Line)
      .Case("image1d_buffer_t", ImageShape::LineBuffer)
      .Case("image1d_array_t", ImageShape::LineArray)
      .Cases({"image2d_t", "image2d_depth_t"}, ImageShape::Plane)
      .Cases({"image2d_array_t", "image2d_array_depth_t"}, ImageShape::PlaneArray)
      .Case("image3d_t", ImageShape::Volume)
      .Default(ImageShape::None);
}

AccessQualifier accessOf(const llvm::Argument &parameter) {
  using enum AccessQualifier;
  if (const TargetExtType *image = asImageType(parameter.getType()))
    return std::array{ReadOnly, WriteOnly, ReadWrite}[std::min(image->getIntParameter(Access), 2U)];
  return StringSwitch<AccessQualifier>(metadataOf(parameter, "kernel_arg_access_qual"))
      .Case("write_only", WriteOnly)
      .Case("read_write", ReadWrite)
      .Default(ReadOnly);
}

/// Sets the kind and what goes with it. False if no host could set such an argument.
bool classify(const llvm::Argument &parameter, Argument &argument) {
  Type *type = parameter.getType();
  const std::string &baseType = argument.baseTypeName;
  argument.imageShape = imageShapeOf(baseType);
  if (argument.imageShape != ImageShape::None) {
    argument.kind = ArgumentKind::Image;
    argument.addressSpace = AddressSpace::Global;
    argument.access = accessOf(parameter);
  } else if (metadataOf(parameter, "kernel_arg_type_qual").contains("pipe") ||
             (type->isTargetExtTy() && type->getTargetExtName() == kPipeType)) {
    argument.kind = ArgumentKind::Pipe;
    argument.addressSpace = AddressSpace::Global;
    argument.access = accessOf(parameter);
  } else if (baseType == "queue_t") {
    argument.kind = ArgumentKind::Queue;
  } else if (baseType == "sampler_t") {
    argument.kind = ArgumentKind::Sampler;
  } else if (parameter.hasPointeeInMemoryValueAttr() || type->isAggregateType()) {
    argument.kind = ArgumentKind::Struct;
  } else if (type->isPointerTy()) {
    argument.addressSpace =
        addressSpaceOf(*parameter.getParent()->getParent(), type->getPointerAddressSpace());
    argument.kind = argument.addressSpace == AddressSpace::Local ? ArgumentKind::LocalPointer
                                                                 : ArgumentKind::Pointer;
  }
  return type->isSized() && (argument.kind != ArgumentKind::Value || !type->isTargetExtTy());
}

Expected<Argument> describe(const llvm::Argument &parameter) {
  const Function &kernel = *parameter.getParent();
  const auto metadataOr = [&](StringRef list, StringRef otherwise) {
    const StringRef text = metadataOf(parameter, list);
    return (text.empty() ? otherwise : text).str();
  };
  const StringRef qualifiers = metadataOf(parameter, "kernel_arg_type_qual");
  Argument argument{.name = metadataOr("kernel_arg_name", parameter.getName()),
                    .typeName = metadataOr("kernel_arg_type", baseTypeName(parameter)),
                    .baseTypeName = baseTypeName(parameter),
                    .isConst = qualifiers.contains("const"),
                    .isRestrict = qualifiers.contains("restrict"),
                    .isVolatile = qualifiers.contains("volatile")};
  if (!classify(parameter, argument))
    return failure("kernel '" + kernel.getName() + "': the type of argument '" + argument.name +
                   "', " + argument.baseTypeName + ", is not supported");

  const DataLayout &layout = kernel.getDataLayout();
  Type *inMemory = parameter.getPointeeInMemoryValueType();
  Type *stored = inMemory ? inMemory : parameter.getType();
  const MaybeAlign declared = inMemory ? parameter.getParamAlign() : std::nullopt;
  argument.size = std::min<uint64_t>(layout.getTypeAllocSize(stored), UINT32_MAX);
  argument.alignment = declared.value_or(layout.getABITypeAlign(stored)).value();
  return argument;
}

} // namespace

Error describeArguments(const Function &kernel, KernelManifest &manifest) {
  constexpr uint64_t kMaxBlockBytes = 1 << 20;
  uint32_t buffers = 0;
  uint32_t readImages = 0;
  uint32_t writtenImages = 0;
  for (const llvm::Argument &parameter : kernel.args()) {
    Expected<Argument> argument = describe(parameter);
    if (!argument)
      return argument.takeError();
    const uint64_t offset = alignTo(uint64_t{manifest.argumentBlockBytes}, argument->alignment);
    if (offset + argument->size > kMaxBlockBytes)
      return failure("kernel '" + kernel.getName() +
                     "': its arguments are over the limit of 1 MiB");
    argument->offset = offset;
    manifest.argumentBlockBytes = offset + argument->size;
    if (argument->kind == ArgumentKind::Pointer)
      argument->resourceId = buffers++;
    if (argument->kind == ArgumentKind::Image)
      argument->resourceId =
          argument->access == AccessQualifier::ReadOnly ? readImages++ : writtenImages++;
    manifest.arguments.push_back(std::move(*argument));
  }
  return Error::success();
}

} // namespace lanewise
