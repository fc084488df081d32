#include "compiler/kernel/kernels.h"

#include "abi/features.h"
#include "compiler/support/failure.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral kSubGroupSizeAttribute = "intel_reqd_sub_group_size";

/// An entry is the function, then nodes that each hold an attribute's name and its operands.
void adoptListedKernel(const MDNode &entry) {
  auto *kernel = entry.getNumOperands() == 0
                     ? nullptr
                     : mdconst::dyn_extract_or_null<Function>(entry.getOperand(0));
  if (!kernel)
    return;
  kernel->setCallingConv(CallingConv::SPIR_KERNEL);
  for (const MDOperand &operand : drop_begin(entry.operands())) {
    const auto *attribute = dyn_cast_or_null<MDNode>(operand);
    if (!attribute || attribute->getNumOperands() == 0)
      continue;
    if (const auto *name = dyn_cast_or_null<MDString>(attribute->getOperand(0))) {
      const SmallVector<Metadata *> values(attribute->operands().drop_front());
      kernel->setMetadata(name->getString(), MDNode::get(kernel->getContext(), values));
    }
  }
}

Error attributeError(const Function &kernel, StringRef attribute, const Twine &problem) {
  return failure("kernel '" + kernel.getName() + "': " + attribute + " " + problem);
}

Error readGroupSize(const Function &kernel, StringRef attribute, uint32_t maximum,
                    std::optional<GroupSize> &size) {
  const MDNode *node = kernel.getMetadata(attribute);
  if (!node)
    return Error::success();
  if (node->getNumOperands() != 3)
    return attributeError(kernel, attribute,
                          formatv("has {0} sizes, not 3", node->getNumOperands()));
  size.emplace();
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    const auto *value = mdconst::dyn_extract_or_null<ConstantInt>(node->getOperand(dimension));
    if (!value)
      return attributeError(kernel, attribute, "has a size that is not an integer constant");
    if (value->isZero() || value->getValue().ugt(maximum))
      return attributeError(
          kernel, attribute,
          formatv("has the size {0}, outside 1 to {1}", value->getLimitedValue(), maximum));
    (*size)[dimension] = value->getZExtValue();
  }
  return Error::success();
}

/// The node holds a value of the type, then whether it is signed.
Error readVectorTypeHint(const Function &kernel, std::string &name) {
  const MDNode *node = kernel.getMetadata("vec_type_hint");
  if (!node)
    return Error::success();
  const auto operand = [&](unsigned index) {
    return index < node->getNumOperands()
               ? mdconst::dyn_extract_or_null<Constant>(node->getOperand(index))
               : nullptr;
  };
  if (!operand(0))
    return attributeError(kernel, "vec_type_hint", "names no type");
  name = openClTypeName(*operand(0)->getType(), !operand(1) || !operand(1)->isNullValue());
  return Error::success();
}

} // namespace

CallingConv::ID kernelConvention(const Triple &triple) {
  if (triple.isAMDGPU())
    return CallingConv::AMDGPU_KERNEL;
  return triple.isNVPTX() ? CallingConv::PTX_Kernel : CallingConv::SPIR_KERNEL;
}

void normaliseKernels(Module &module) {
  if (NamedMDNode *list = module.getNamedMetadata("opencl.kernels")) {
    for (const MDNode *entry : list->operands())
      adoptListedKernel(*entry);
    list->eraseFromParent();
  }
  // Clang leaves it to the runtime to launch these.
  for (Function *constructor : constructorsOf(module))
    constructor->setCallingConv(CallingConv::SPIR_FUNC);
  for (Function &function : module)
    if (isKernel(function))
      function.setCallingConv(kernelConvention(module.getTargetTriple()));
}

bool isKernel(const Function &function) {
  return is_contained<CallingConv::ID>(
      {CallingConv::SPIR_KERNEL, CallingConv::AMDGPU_KERNEL, CallingConv::PTX_Kernel},
      function.getCallingConv());
}

SmallVector<Function *> kernelsOf(Module &module) {
  SmallVector<Function *> kernels;
  for (Function &function : module)
    if (isKernel(function) && !function.isDeclaration())
      kernels.push_back(&function);
  return kernels;
}

SmallVector<Function *> constructorsOf(Module &module) {
  const GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors");
  if (!list || !list->hasInitializer())
    return {};
  std::multimap<uint64_t, Function *> byPriority;
  for (const Value *operand : list->getInitializer()->operand_values()) {
    const auto *entry = cast<Constant>(operand);
    if (auto *function = dyn_cast<Function>(entry->getAggregateElement(1)->stripPointerCasts()))
      byPriority.emplace(entry->getAggregateElement(0U)->getUniqueInteger().getZExtValue(),
                         function);
  }
  return to_vector(make_second_range(byPriority));
}

Expected<KernelAttributes> readKernelAttributes(const Function &kernel, GroupSizeLimit limit) {
  constexpr StringLiteral kRequired = "reqd_work_group_size";
  KernelAttributes attributes;
  if (Error error =
          readGroupSize(kernel, kRequired, limit.perDimension, attributes.requiredGroupSize))
    return error;
  if (Error error =
          readGroupSize(kernel, "work_group_size_hint", UINT16_MAX, attributes.groupSizeHint))
    return error;
  if (Error error = readVectorTypeHint(kernel, attributes.vectorTypeHint))
    return error;
  if (const std::optional<uint64_t> size = requiredSubGroupSize(kernel)) {
    if (!isPowerOf2_64(*size) || *size > kSubGroupSizes.back())
      return attributeError(
          kernel, kSubGroupSizeAttribute,
          formatv("is {0}, not a power of two up to {1}", *size, kSubGroupSizes.back()));
    attributes.requiredSubGroupSize = *size;
  }
  if (const auto &size = attributes.requiredGroupSize) {
    const uint64_t volume =
        SaturatingMultiply<uint64_t>(uint64_t{(*size)[0]} * (*size)[1], (*size)[2]);
    if (volume > limit.volume)
      return attributeError(
          kernel, kRequired,
          formatv("asks for {0} work-items, over the limit of {1}", volume, limit.volume));
  }
  return attributes;
}

std::optional<uint64_t> requiredSubGroupSize(const Function &kernel) {
  const MDNode *node = kernel.getMetadata(kSubGroupSizeAttribute);
  const auto *size = node && node->getNumOperands() == 1
                         ? mdconst::dyn_extract_or_null<ConstantInt>(node->getOperand(0))
                         : nullptr;
  return size ? std::optional(size->getLimitedValue()) : std::nullopt;
}

std::string openClTypeName(const Type &type, bool isSigned) {
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    return openClTypeName(*vector->getElementType(), isSigned) +
           std::to_string(vector->getNumElements());
  const unsigned bits = type.getScalarSizeInBits();
  if (type.isFloatingPointTy())
    return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  if (!type.isIntegerTy())
    return "void";
  const std::string name = bits <= 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
  return isSigned ? name : "u" + name;
}

} // namespace lanewise
